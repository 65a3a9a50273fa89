//! Twofish with byte-sliced S-boxes and the MDS matrix in GFNI.
//!
//! The vector code uses no secret address. A short tail, and what a run of counters has in common,
//! go through the scalar code, which does.

mod counters;
mod round;

use std::arch::x86_64::*;

use zeroize::Zeroize;

use super::BLOCK_LEN;
use super::key::{Key, Subkeys};
use super::portable::Scalar;
use super::tables::{Q, Q_BEFORE_KEY, Q_LAST, mds_columns};
use crate::cpu::Avx512;
use crate::ctr::{RUN_BLOCKS, ctr_by_runs};
use crate::sliced::{LANES, Lookup, Table, each, in_batches_or_scalar, load, store, xor, xor3};
use counters::RunStart;
use round::{Batch, SBOX_SCALE, rounds, times};

const BATCH_BLOCKS: usize = 32;

/// Batches that go through the rounds together: fewer would wait on each other's results.
const GROUP_BATCHES: usize = 4;
const GROUP_LEN: usize = GROUP_BATCHES * BATCH_BLOCKS * BLOCK_LEN;
const RUN_LEN: usize = RUN_BLOCKS * BLOCK_LEN;

/// Up to this many bytes, scalar code is faster than a padded group.
const SCALAR_LEN: usize = 16 * BLOCK_LEN;

/// The columns of the MDS matrix, times x to undo [`SBOX_SCALE`].
static UNSCALING_COLUMNS: [[u32; 256]; 4] = mds_columns(2);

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
        let group = |input: &_, output: &mut _| {
            // SAFETY: `new` took the token that proves that the CPU has the features.
            unsafe { self.ecb_group::<DECRYPT>(input, output) }
        };
        let scalar = |input: &_, output: &mut _| Scalar::ecb::<DECRYPT>(self, input, output);
        in_batches_or_scalar(input, output, SCALAR_LEN, group, scalar);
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

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn ecb_group<const DECRYPT: bool>(
        &self,
        input: &[u8; GROUP_LEN],
        output: &mut [u8; GROUP_LEN],
    ) {
        let (before, subkeys, after) = self.subkeys.in_order::<DECRYPT>();
        let (before, after) = (splat_block(before), splat_block(after));
        let (input, output) = (input.as_chunks().0, output.as_chunks_mut().0);
        let mut batches = each!(batch in 0..4 => {
            from_blocks(each!(i in 0..8 => xor(load(&input[8 * batch + i]), before)))
        });
        self.rounds::<DECRYPT>(subkeys, &mut batches);
        for (batch, &[left, right]) in batches.iter().enumerate() {
            for (i, blocks) in (8 * batch..).zip(to_blocks([right, left])) {
                store(&mut output[i], xor(blocks, after));
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn ctr_run(&self, counter: u128, input: &[u8; RUN_LEN], output: &mut [u8; RUN_LEN]) {
        let (_, subkeys, after) = self.subkeys.in_order::<false>();
        let after = splat_block(after);
        let start = RunStart::new(self, counter);
        let input = input.as_chunks::<GROUP_LEN>().0;
        let output = output.as_chunks_mut::<GROUP_LEN>().0;
        for (group, (input, output)) in input.iter().zip(output).enumerate() {
            let (input, output) = (input.as_chunks().0, output.as_chunks_mut().0);
            let mut batches = start.after_two_rounds(group, &subkeys[1]);
            self.rounds::<false>(&subkeys[2..], &mut batches);
            for (batch, &[left, right]) in batches.iter().enumerate() {
                for (i, keystream) in (8 * batch..).zip(to_blocks([right, left])) {
                    store(&mut output[i], xor3(load(&input[i]), keystream, after));
                }
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
    fn rounds<const DECRYPT: bool>(
        &self,
        subkeys: &[[u32; 2]],
        batches: &mut [Batch; GROUP_BATCHES],
    ) {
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
        UNSCALING_COLUMNS[column][usize::from(scaled)]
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
