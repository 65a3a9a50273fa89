//! Blowfish in plain Rust. It indexes its S-boxes by secrets.

use zeroize::Zeroize;

use super::BLOCK_LEN;
use crate::batch::in_batches;

/// The fractional part of pi, computed by the build script.
static PI: [u32; 18 + 4 * 256] = include!(concat!(env!("OUT_DIR"), "/pi_fraction.rs"));

pub(super) struct Schedule {
    subkeys: [u32; 18],
    sboxes: [[u32; 256]; 4],
}

impl Schedule {
    pub(super) fn new(key: &[u8]) -> Box<Schedule> {
        let mut schedule = Box::new(Schedule { subkeys: [0; _], sboxes: [[0; _]; _] });
        let mut key = key.iter().cycle();
        for (subkey, pi) in schedule.subkeys.iter_mut().zip(&PI) {
            *subkey = pi ^ key.by_ref().take(4).fold(0, |word, &byte| word << 8 | u32::from(byte));
        }
        schedule.sboxes.as_flattened_mut().copy_from_slice(&PI[18..]);
        let mut block = [0; 2];
        for i in (0..18).step_by(2) {
            block = schedule.crypt::<false>(block);
            schedule.subkeys[i..i + 2].copy_from_slice(&block);
        }
        for i in (0..1024).step_by(2) {
            block = schedule.crypt::<false>(block);
            schedule.sboxes.as_flattened_mut()[i..i + 2].copy_from_slice(&block);
        }
        schedule
    }

    pub(super) fn ecb<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        assert!(input.len().is_multiple_of(BLOCK_LEN), "input is not a whole number of blocks");
        in_batches::<BLOCK_LEN>(input, output, |input, output| {
            let block = u64::from_be_bytes(*input);
            let [left, right] = self.crypt::<DECRYPT>([(block >> 32) as u32, block as u32]);
            *output = (u64::from(left) << 32 | u64::from(right)).to_be_bytes();
        });
    }

    fn crypt<const DECRYPT: bool>(&self, [mut left, mut right]: [u32; 2]) -> [u32; 2] {
        let subkey = |i: usize| self.subkeys[if DECRYPT { 17 - i } else { i }];
        left ^= subkey(0);
        for round in 1..=16 {
            (left, right) = (right ^ subkey(round) ^ self.f(left), left);
        }
        [right ^ subkey(17), left]
    }

    fn f(&self, half: u32) -> u32 {
        let sbox = |i: usize| self.sboxes[i][usize::from(half.to_be_bytes()[i])];
        (sbox(0).wrapping_add(sbox(1)) ^ sbox(2)).wrapping_add(sbox(3))
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.subkeys.zeroize();
        self.sboxes.zeroize();
    }
}
