//! Twofish in plain Rust. It indexes its tables by secrets.

use std::array;

use zeroize::Zeroize;

use super::tables::{MDS_COLUMNS, Q, Q_BEFORE_KEY, Q_LAST};
use super::{BLOCK_LEN, Key};
use crate::batch::in_batches;

pub(super) struct Schedule {
    /// Eight words of whitening, then two for each round.
    subkeys: [u32; 40],
    /// Each S-box times its column of the MDS matrix.
    sboxes: [[u32; 256]; 4],
}

impl Schedule {
    pub(super) fn new(key: &Key) -> Box<Schedule> {
        let mut schedule = Box::new(Schedule { subkeys: [0; _], sboxes: [[0; _]; _] });
        let h = |x, words| (0..4).fold(0, |sum, column| sum ^ h_column(column, x, words));
        for (i, pair) in (0..).zip(schedule.subkeys.as_chunks_mut().0) {
            let (a, b) = pht(h(2 * i, key.even()), h(2 * i + 1, key.odd()).rotate_left(8));
            *pair = [a, b.rotate_left(9)];
        }
        for (column, sbox) in schedule.sboxes.iter_mut().enumerate() {
            for (x, entry) in sbox.iter_mut().enumerate() {
                *entry = h_column(column, x as u8, key.sbox());
            }
        }
        schedule
    }

    pub(super) fn encrypt(&self, input: &[u8], output: &mut [u8]) {
        each_block(input, output, |block| {
            let [mut a, mut b, mut c, mut d] = self.whiten(block, 0);
            for round in 0..16 {
                let (f0, f1) = self.f(a, b, round);
                [a, b, c, d] = [(c ^ f0).rotate_right(1), d.rotate_left(1) ^ f1, a, b];
            }
            self.whiten([c, d, a, b], 4)
        });
    }

    pub(super) fn decrypt(&self, input: &[u8], output: &mut [u8]) {
        each_block(input, output, |block| {
            let [mut a, mut b, mut c, mut d] = self.whiten(block, 4);
            for round in (0..16).rev() {
                let (f0, f1) = self.f(a, b, round);
                [a, b, c, d] = [c.rotate_left(1) ^ f0, (d ^ f1).rotate_right(1), a, b];
            }
            self.whiten([c, d, a, b], 0)
        });
    }

    fn whiten(&self, block: [u32; 4], first_subkey: usize) -> [u32; 4] {
        array::from_fn(|i| block[i] ^ self.subkeys[first_subkey + i])
    }

    fn f(&self, a: u32, b: u32, round: usize) -> (u32, u32) {
        let (f0, f1) = pht(self.g(a), self.g(b.rotate_left(8)));
        (f0.wrapping_add(self.subkeys[8 + 2 * round]), f1.wrapping_add(self.subkeys[9 + 2 * round]))
    }

    fn g(&self, word: u32) -> u32 {
        (0..4).fold(0, |sum, i| sum ^ self.sboxes[i][usize::from(word.to_le_bytes()[i])])
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.subkeys.zeroize();
        self.sboxes.zeroize();
    }
}

/// What byte `column` of its input contributes to the function h.
fn h_column(column: usize, mut x: u8, key: &[[u8; 4]]) -> u32 {
    for (word, q) in key.iter().zip(Q_BEFORE_KEY[column]).rev() {
        x = Q[q][usize::from(x)] ^ word[column];
    }
    MDS_COLUMNS[column][usize::from(Q[Q_LAST[column]][usize::from(x)])]
}

/// The pseudo-Hadamard transform.
fn pht(a: u32, b: u32) -> (u32, u32) {
    let sum = a.wrapping_add(b);
    (sum, sum.wrapping_add(b))
}

fn each_block(input: &[u8], output: &mut [u8], crypt: impl Fn([u32; 4]) -> [u32; 4]) {
    assert!(input.len().is_multiple_of(BLOCK_LEN), "input is not a whole number of blocks");
    in_batches::<BLOCK_LEN>(input, output, |input, output| {
        let block = crypt(array::from_fn(|i| u32::from_le_bytes(input.as_chunks().0[i])));
        output.copy_from_slice(block.map(u32::to_le_bytes).as_flattened());
    });
}
