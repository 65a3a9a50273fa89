//! The first two rounds of a run of 256 counters, at a fraction of their cost.
//!
//! The counters differ only in the top byte of their fourth word. Round 1 does not read that word:
//! it rotates it left by a bit and XORs in a value that all share. So in round 2 a counter's low
//! seven bits reach S-box 0, its eighth bit S-box 1, and the other six lookups are shared again.

use std::arch::x86_64::*;

use super::round::{Batch, mix, times};
use super::{BATCH_BLOCKS, GROUP_BATCHES, Sliced};
use crate::sliced::{LANES, each, interleave, load, splat, xor, xor3};
use crate::twofish::portable::Scalar;
use crate::twofish::tables::{MDS_POLYNOMIAL, multiply};

pub(super) struct RunStart {
    /// The first counter's block after round 1.
    words: [u32; 4],
    /// Round 2's g of the third word.
    g0: u32,
    /// Round 2's g of the fourth word without S-box 0, for either value of the eighth bit.
    shared_g1: [u32; 2],
    /// What S-box 0 adds to that for each value of the low seven bits.
    own_g1: [[__m512i; 4]; 2],
}

impl RunStart {
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
    pub(super) fn new(cipher: &Sliced, counter: u128) -> RunStart {
        let (before, subkeys, _) = cipher.subkeys.in_order::<false>();
        let block = counter.swap_bytes();
        let [a, b, c, d] = each!(i in 0..4 => (block >> (32 * i)) as u32 ^ before[i]);
        let (c, d) = cipher.round::<false>((a, b), (c, d), &subkeys[0]);
        let top_byte = (d >> 24) as u8;
        RunStart {
            words: [a, b, c, d],
            g0: cipher.g(c, 0),
            shared_g1: [0, 1].map(|bit| cipher.g(d ^ bit, 1) ^ cipher.column(0, top_byte)),
            own_g1: each!(i in 0..2 => {
                let indices = xor(load(&ROTATED_COUNTERS[i]), _mm512_set1_epi8(top_byte as i8));
                first_column(cipher.sboxes[0].look_up::<false>(indices))
            }),
        }
    }

    /// The first or second `group` of 128 blocks, given round 2's subkeys.
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(super) fn after_two_rounds(
        &self,
        group: usize,
        subkeys: &[u32; 2],
    ) -> [Batch; GROUP_BATCHES] {
        let [a, b, c, d] = self.words;
        let (d, shared_g1) = (splat(d ^ group as u32), splat(self.shared_g1[group]));
        // Which of a register's 16 blocks each word belongs to, where round 1 has left that number.
        let in_register = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
        let in_register = _mm512_slli_epi32::<25>(in_register);
        each!(batch in 0..4 => {
            let g1 = each!(i in 0..2 => xor(shared_g1, self.own_g1.as_flattened()[2 * batch + i]));
            let mut left = [[splat(a); 2], [splat(b); 2]];
            mix::<false>([[splat(self.g0); 2], g1], subkeys, &mut left);
            let first = each!(i in 0..2 => (BATCH_BLOCKS * batch + 16 * i) as u32);
            [left, [[splat(c); 2], each!(i in 0..2 => xor3(d, splat(first[i] << 25), in_register))]]
        })
    }
}

/// The first column of the MDS matrix times each of 64 scaled S-box entries, as words.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,gfni")]
fn first_column(scaled: __m512i) -> [__m512i; 4] {
    let by_01 = times::<2>(scaled);
    let by_5b = times::<{ multiply(0x5b, 2, MDS_POLYNOMIAL) }>(scaled);
    let by_ef = times::<{ multiply(0xef, 2, MDS_POLYNOMIAL) }>(scaled);
    interleave(interleave([by_01, by_5b, by_ef, by_ef]))
}

/// The first 128 counters shifted left by a bit, in the order that [`first_column`] turns into that
/// of a batch.
const ROTATED_COUNTERS: [[u8; LANES]; 2] = {
    let (mut counters, mut i) = ([[0; LANES]; 2], 0);
    while i < 2 * LANES {
        let (plane, lane) = (i / LANES, i % LANES);
        counters[plane][lane] = 2 * (LANES * plane + lane % 16 * 4 + lane / 16) as u8;
        i += 1;
    }
    counters
};
