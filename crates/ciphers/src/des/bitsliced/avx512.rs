//! 512 blocks at a time. Each gate is one `vpternlog`.

use std::arch::x86_64::*;
use std::hint::black_box;

use zeroize::Zeroize;

use super::gates::{Registers, TernaryGates, even_fields};
use super::{Keys, batch, ternary_circuits, worth_slicing};
use crate::batch::in_batches;
use crate::cpu::Avx512;

const BATCH_LEN: usize = 64 * 64;

/// Does CTR from `counter`, or else ECB, and returns how many bytes it did.
pub(crate) fn crypt(
    cpu: Avx512,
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

#[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2")]
fn batches(cpu: Avx512, keys: &Keys, mut counter: Option<u64>, input: &[u8], output: &mut [u8]) {
    let mut planes = [[cpu.splat(0); 32]; 2];
    in_batches::<BATCH_LEN>(input, output, |input, output| {
        batch(cpu, keys, &mut counter, &mut planes, input, output);
    });
    planes.zeroize();
}

/// By a width in bytes: the shuffle that swaps neighbouring fields.
static SWAPS: [[u8; 64]; 5] = {
    let (mut swaps, mut i) = ([[0; 64]; 5], 0);
    while i < 5 * 64 {
        swaps[i / 64][i % 64] = ((i / 64) ^ (i % 64)) as u8;
        i += 1;
    }
    swaps
};

const XOR3: i32 = 0x96;
/// `b` where `c` is set, and `a` elsewhere.
const SELECT: i32 = 0xd8;

impl TernaryGates<__m512i> for Avx512 {
    #[inline(always)]
    fn lut<const TABLE: i32>(self, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_ternarylogic_epi32::<TABLE>(a, b, c) }
    }
}

impl Registers for Avx512 {
    type Word = __m512i;
    /// A selection of bits, or a shuffle with its masks for the even and the odd fields.
    type Pattern = (__m512i, [__mmask64; 2]);

    const LANES: usize = 8;
    const HELD_PLANES: usize = 7;

    #[inline(always)]
    fn load(self, bytes: &[u8], index: usize) -> __m512i {
        // SAFETY: `self` proves AVX-512, the chunk is a register long, and any alignment will do.
        unsafe { _mm512_loadu_si512(bytes.as_chunks::<64>().0[index].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8], index: usize, word: __m512i) {
        // SAFETY: `self` proves AVX-512, the chunk is a register long, and any alignment will do.
        unsafe {
            _mm512_storeu_si512(bytes.as_chunks_mut::<64>().0[index].as_mut_ptr().cast(), word)
        }
    }

    #[inline(always)]
    fn splat(self, lane: u64) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_set1_epi64(lane.cast_signed()) }
    }

    #[inline(always)]
    fn splat_mask(self, mask: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_set1_epi32(mask.cast_signed()) }
    }

    #[inline(always)]
    fn and(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_and_si512(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_xor_epi32(a, b) }
    }

    #[inline(always)]
    fn xor3(self, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        self.lut::<XOR3>(a, b, c)
    }

    #[inline(always)]
    fn exchange_pattern(self, width: usize) -> Self::Pattern {
        if width < 8 {
            return (self.splat(even_fields(width)), [0; 2]);
        }
        let even = even_fields(width / 8);
        // If the compiler can see a masked shuffle's constants, it picks slower instructions.
        (self.load(black_box(&SWAPS[width / 8]), 0), black_box([even, !even]))
    }

    #[inline(always)]
    fn exchange(
        self,
        width: usize,
        (pattern, [even, odd]): Self::Pattern,
        a: __m512i,
        b: __m512i,
    ) -> [__m512i; 2] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            if width < 8 {
                let by = self.splat(width as u64);
                let (up, down) = (_mm512_sllv_epi64(b, by), _mm512_srlv_epi64(a, by));
                [self.lut::<SELECT>(up, a, pattern), self.lut::<SELECT>(b, down, pattern)]
            } else {
                [
                    _mm512_mask_shuffle_epi8(a, odd, b, pattern),
                    _mm512_mask_shuffle_epi8(b, even, a, pattern),
                ]
            }
        }
    }

    #[inline(always)]
    fn substitute<const S_BOX: usize>(self, x: [__m512i; 6]) -> [__m512i; 4] {
        ternary_circuits::substitute::<S_BOX, _>(self, x)
    }
}
