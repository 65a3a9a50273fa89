//! 256 blocks at a time, with gates of two inputs.

use std::arch::x86_64::*;

use zeroize::Zeroize;

use super::gates::{BinaryGates, Registers, even_fields};
use super::{Keys, batch, binary_circuits, worth_slicing};
use crate::batch::in_batches;
use crate::cpu::Avx2;

const BATCH_LEN: usize = 64 * 32;

/// Does CTR from `counter`, or else ECB, and returns how many bytes it did.
pub(crate) fn crypt(
    cpu: Avx2,
    keys: &Keys,
    counter: Option<u64>,
    input: &[u8],
    output: &mut [u8],
) -> usize {
    let len = worth_slicing(input.len(), BATCH_LEN);
    if len > 0 {
        // SAFETY: the token proves that the CPU has the features.
        unsafe { batches(cpu, keys, counter, &input[..len], &mut output[..len]) };
    }
    len
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn batches(cpu: Avx2, keys: &Keys, mut counter: Option<u64>, input: &[u8], output: &mut [u8]) {
    let mut planes = [[cpu.splat(0); 32]; 2];
    in_batches::<BATCH_LEN>(input, output, |input, output| {
        batch(cpu, keys, &mut counter, &mut planes, input, output);
    });
    planes.zeroize();
}

impl BinaryGates<__m256i> for Avx2 {
    #[inline(always)]
    fn and(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_and_si256(a, b) }
    }

    #[inline(always)]
    fn or(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_or_si256(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_xor_si256(a, b) }
    }

    #[inline(always)]
    fn and_not(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_andnot_si256(b, a) }
    }
}

impl Registers for Avx2 {
    type Word = __m256i;
    type Pattern = __m256i;

    const LANES: usize = 4;
    const HELD_PLANES: usize = 0;

    #[inline(always)]
    fn load(self, bytes: &[u8], index: usize) -> __m256i {
        // SAFETY: `self` proves AVX2, the chunk is a register long, and any alignment will do.
        unsafe { _mm256_loadu_si256(bytes.as_chunks::<32>().0[index].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8], index: usize, word: __m256i) {
        // SAFETY: `self` proves AVX2, the chunk is a register long, and any alignment will do.
        unsafe {
            _mm256_storeu_si256(bytes.as_chunks_mut::<32>().0[index].as_mut_ptr().cast(), word)
        }
    }

    #[inline(always)]
    fn splat(self, lane: u64) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_set1_epi64x(lane.cast_signed()) }
    }

    #[inline(always)]
    fn splat_mask(self, mask: u32) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_set1_epi32(mask.cast_signed()) }
    }

    #[inline(always)]
    fn and(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_and_si256(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_xor_si256(a, b) }
    }

    #[inline(always)]
    fn xor3(self, a: __m256i, b: __m256i, c: __m256i) -> __m256i {
        Registers::xor(self, a, Registers::xor(self, b, c))
    }

    #[inline(always)]
    fn exchange_pattern(self, width: usize) -> __m256i {
        self.splat(even_fields(width))
    }

    #[inline(always)]
    fn exchange(self, width: usize, even: __m256i, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let by = self.splat(width as u64);
            let difference = _mm256_and_si256(_mm256_xor_si256(_mm256_srlv_epi64(a, by), b), even);
            [
                _mm256_xor_si256(a, _mm256_sllv_epi64(difference, by)),
                _mm256_xor_si256(b, difference),
            ]
        }
    }

    #[inline(always)]
    fn substitute<const S_BOX: usize>(self, x: [__m256i; 6]) -> [__m256i; 4] {
        binary_circuits::substitute::<S_BOX, _>(self, x)
    }
}
