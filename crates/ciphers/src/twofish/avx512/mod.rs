//! Twofish with byte-sliced S-boxes and the MDS matrix in GFNI.
//!
//! The vector code uses no secret address. Short inputs, and what a run of counters has in common,
//! go through the scalar code, which does.

mod round;

use std::arch::x86_64::*;

use zeroize::Zeroize;

use super::BLOCK_LEN;
use super::key::{Key, Subkeys};
use super::portable::Scalar;
use super::tables::{MDS_COLUMNS, MDS_POLYNOMIAL, Q, Q_BEFORE_KEY, Q_LAST, multiply};
use crate::cpu::Avx512;
use crate::ctr::{RUN_BLOCKS, ctr_by_runs};
use crate::sliced::{
    LANES, Lookup, Table, each, in_batches_or_scalar, interleave, load, splat, store, xor, xor3,
};
use round::{Batch, SBOX_SCALE, mds, mix, rounds, times};

const BATCH_LEN: usize = 32 * BLOCK_LEN;
const RUN_LEN: usize = RUN_BLOCKS * BLOCK_LEN;
const RUN_BATCHES: usize = RUN_LEN / BATCH_LEN;

/// The rounds take at least two batches.
const PAIR_LEN: usize = 2 * BATCH_LEN;

/// Up to this many bytes, scalar code is faster than a pair of batches.
const SCALAR_LEN: usize = 5 * BLOCK_LEN;

pub(super) struct Sliced {
    /// Each times [`SBOX_SCALE`].
    sboxes: [Table; 4],
    subkeys: Subkeys,
    lookup: Lookup,
}

impl Sliced {
    pub(super) fn new(_: Avx512, lookup: Lookup, key: &Key) -> Box<Sliced> {
        let mut sliced =
            Box::new(Sliced { sboxes: [Table::ZERO; _], subkeys: Subkeys::default(), lookup });
        sliced.subkeys.expand(key);
        // SAFETY: the token proves that the CPU has the features.
        unsafe { sliced.expand_sboxes(key) };
        sliced
    }

    pub(super) fn ecb<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        let wide = |input: &[u8], output: &mut [u8]| {
            // SAFETY: `new` took the token that proves that the CPU has the features.
            unsafe { self.ecb_batches::<DECRYPT>(input, output) }
        };
        let whole_len = input.len() - input.len() % PAIR_LEN;
        if whole_len > 0 {
            wide(&input[..whole_len], &mut output[..whole_len]);
        }
        in_batches_or_scalar::<PAIR_LEN>(
            &input[whole_len..],
            &mut output[whole_len..],
            SCALAR_LEN,
            |input, output| wide(input, output),
            |input, output| Scalar::ecb::<DECRYPT>(self, input, output),
        );
    }

    pub(super) fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]) {
        let run = |counter, input: &_, output: &mut _| {
            // SAFETY: `new` took the token that proves that the CPU has the features.
            unsafe { self.ctr_run(counter, input, output) }
        };
        let encrypt = |input: &_, output: &mut _| self.ecb::<false>(input, output);
        ctr_by_runs::<BLOCK_LEN, RUN_LEN>(counter, input, output, run, encrypt);
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
    fn expand_sboxes(&mut self, key: &Key) {
        let q = Q.each_ref().map(Table::from_bytes);
        for (column, sbox) in self.sboxes.iter_mut().enumerate() {
            for (quarter, inputs) in sbox.0.iter_mut().zip(&IDENTITY.0) {
                let mut x = load(inputs);
                for (word, &i) in key.sbox_words().iter().zip(&Q_BEFORE_KEY[column]).rev() {
                    x = xor(q[i].look_up::<false>(x), _mm512_set1_epi8(word[column] as i8));
                }
                store(quarter, times::<SBOX_SCALE>(q[Q_LAST[column]].look_up::<false>(x)));
            }
        }
    }

    /// ECB on whole pairs of batches.
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn ecb_batches<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        let (before, subkeys, after) = self.subkeys.in_order::<DECRYPT>();
        let (before, after) = (splat_block(before), splat_block(after));
        let mut batches = [[[[_mm512_setzero_si512(); _]; _]; _]; RUN_BATCHES];
        for (input, output) in input.chunks(RUN_LEN).zip(output.chunks_mut(RUN_LEN)) {
            let (input, output) = (registers(input), registers_mut(output));
            let batches = &mut batches[..input.len()];
            for (batch, input) in batches.iter_mut().zip(input) {
                *batch = from_blocks(each!(i in 0..8 => xor(load(&input[i]), before)));
            }
            self.rounds::<DECRYPT>(subkeys, batches);
            for (&[left, right], output) in batches.iter().zip(output) {
                for (output, blocks) in output.iter_mut().zip(to_blocks([right, left])) {
                    store(output, xor(blocks, after));
                }
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn ctr_run(&self, counter: u128, input: &[u8; RUN_LEN], output: &mut [u8; RUN_LEN]) {
        let (_, subkeys, after) = self.subkeys.in_order::<false>();
        let mut batches = self.first_two_rounds(counter);
        self.rounds::<false>(&subkeys[2..], &mut batches);
        let after = splat_block(after);
        let (input, output) = (registers(input), registers_mut(output));
        for ((&[left, right], input), output) in batches.iter().zip(input).zip(output) {
            for (i, keystream) in to_blocks([right, left]).into_iter().enumerate() {
                store(&mut output[i], xor3(load(&input[i]), keystream, after));
            }
        }
    }

    /// The counter's lowest byte is the top byte of the fourth word. Round 1 only rotates it: its
    /// low seven bits reach S-box 0 in round 2, and its top bit S-box 1. All else is common.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,gfni")]
    fn first_two_rounds(&self, counter: u128) -> [Batch; RUN_BATCHES] {
        let (before, subkeys, _) = self.subkeys.in_order::<false>();
        let [a, b, c, d] =
            each!(i in 0..4 => (counter.swap_bytes() >> (32 * i)) as u32 ^ before[i]);
        let (c, d) = self.round::<false>((a, b), (c, d), &subkeys[0]);
        let top_byte = (d >> 24) as u8;
        let g0 = splat(self.g(c, 0));
        let common_g1 = each!(top_bit in 0..2 => {
            splat(self.g(d ^ top_bit as u32, 1) ^ self.column(0, top_byte))
        });

        let zero = _mm512_setzero_si512();
        let varying_g1 = each!(i in 0..2 => {
            let indices = xor(load(&ROTATED_COUNTERS[i]), _mm512_set1_epi8(top_byte as i8));
            interleave(interleave(mds([self.sboxes[0].look_up::<false>(indices), zero, zero, zero])))
        });
        each!(batch in 0..8 => {
            let g1 = each!(i in 0..2 => {
                xor(common_g1[batch / 4], varying_g1.as_flattened()[batch % 4 * 2 + i])
            });
            let mut left = [[splat(a); 2], [splat(b); 2]];
            mix::<false>([[g0; 2], g1], &subkeys[1], &mut left);
            let d = each!(i in 0..2 => {
                let first = (32 * batch + 16 * i) as u32;
                xor3(splat(d), splat(first.rotate_right(7)), _mm512_slli_epi32::<25>(block_in_lane()))
            });
            [left, [[splat(c); 2], d]]
        })
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn rounds<const DECRYPT: bool>(&self, subkeys: &[[u32; 2]], batches: &mut [Batch]) {
        match self.lookup {
            Lookup::ByQuarters => rounds::<false, DECRYPT>(&self.sboxes, subkeys, batches),
            Lookup::ByHalves => rounds::<true, DECRYPT>(&self.sboxes, subkeys, batches),
        }
    }
}

impl Scalar for Sliced {
    #[inline(always)]
    fn subkeys(&self) -> &Subkeys {
        &self.subkeys
    }

    #[inline(always)]
    fn column(&self, column: usize, x: u8) -> u32 {
        let scaled = self.sboxes[column].0.as_flattened()[usize::from(x)];
        MDS_COLUMNS[column][usize::from(multiply(scaled, 2, MDS_POLYNOMIAL))]
    }
}

impl Drop for Sliced {
    fn drop(&mut self) {
        self.sboxes.zeroize();
    }
}

const IDENTITY: Table = {
    let (mut table, mut i) = (Table::ZERO, 0);
    while i < 256 {
        table.0[i / LANES][i % LANES] = i as u8;
        i += 1;
    }
    table
};

/// The first 128 counters shifted left by a bit, in the order that interleaving twice turns into
/// that of [`block_in_lane`].
const ROTATED_COUNTERS: [[u8; LANES]; 2] = {
    let (mut counters, mut i) = ([[0; LANES]; 2], 0);
    while i < 2 * LANES {
        let (plane, lane) = (i / LANES, i % LANES);
        counters[plane][lane] = 2 * (LANES * plane + lane % 16 * 4 + lane / 16) as u8;
        i += 1;
    }
    counters
};

/// Which of a register's 16 blocks each word comes from.
#[inline]
#[target_feature(enable = "avx512f")]
fn block_in_lane() -> __m512i {
    _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15)
}

fn registers(bytes: &[u8]) -> &[[[u8; LANES]; BATCH_LEN / LANES]] {
    bytes.as_chunks().0.as_chunks().0
}

fn registers_mut(bytes: &mut [u8]) -> &mut [[[u8; LANES]; BATCH_LEN / LANES]] {
    bytes.as_chunks_mut().0.as_chunks_mut().0
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat_block(words: &[u32; 4]) -> __m512i {
    let [a, b, c, d] = each!(i in 0..4 => words[i] as i32);
    _mm512_setr4_epi32(a, b, c, d)
}

#[inline]
#[target_feature(enable = "avx512f")]
fn from_blocks(blocks: [__m512i; 8]) -> Batch {
    let words = each!(i in 0..2 => transpose(each!(row in 0..4 => blocks[4 * i + row])));
    each!(half in 0..2 => each!(word in 0..2 => each!(i in 0..2 => words[i][2 * half + word])))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn to_blocks(batch: Batch) -> [__m512i; 8] {
    let blocks = each!(i in 0..2 => transpose(each!(word in 0..4 => batch[word / 2][word % 2][i])));
    each!(i in 0..8 => blocks[i / 4][i % 4])
}

/// Transposes the four by four words in each 128 bits.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose(mut rows: [__m512i; 4]) -> [__m512i; 4] {
    for _ in 0..2 {
        let [a, b, c, d] = rows;
        rows = [
            _mm512_unpacklo_epi32(a, c),
            _mm512_unpackhi_epi32(a, c),
            _mm512_unpacklo_epi32(b, d),
            _mm512_unpackhi_epi32(b, d),
        ];
    }
    rows
}
