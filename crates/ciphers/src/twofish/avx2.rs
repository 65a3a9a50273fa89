//! Byte-sliced Twofish with AVX2, 32 blocks at a time.
//!
//! The vector code uses no secret address. A short tail goes through the scalar code, which does.

use std::arch::x86_64::*;

use zeroize::Zeroize;

use super::BLOCK_LEN;
use super::key::Key;
use super::portable::{Scalar, Schedule};
use super::tables::{MDS_POLYNOMIAL, multiply};
use crate::cpu::Avx2;
use crate::sliced::{each, in_batches_or_scalar};

const BATCH_LEN: usize = 32 * BLOCK_LEN;

/// Up to this many bytes, scalar code is faster than a batch.
const SCALAR_LEN: usize = 12 * BLOCK_LEN;

/// The same word of 32 blocks.
type Words = [__m256i; 4];

/// 32 words: one register for each byte, least significant first.
type Planes = [__m256i; 4];

/// An S-box as four quarters of four rows. Each row is stored XOR the next in its quarter.
type Sbox = [[[u8; 16]; 4]; 4];

/// 1/x^2 in the field of the MDS matrix. The S-boxes are stored times this: see [`mds`].
const SBOX_SCALE: u8 = 0x5a;

pub(super) struct Sliced {
    sboxes: [Sbox; 4],
    scalar: Box<Schedule>,
}

impl Sliced {
    pub(super) fn new(_: Avx2, key: &Key) -> Box<Sliced> {
        let mut sliced =
            Box::new(Sliced { sboxes: Default::default(), scalar: Schedule::new(key) });
        for (column, quarters) in sliced.sboxes.iter_mut().enumerate() {
            // The row where this column of the MDS matrix is 1 holds the bare S-box.
            let row = [0, 3, 2, 1][column];
            let entries = quarters.as_flattened_mut().as_flattened_mut();
            for (x, entry) in entries.iter_mut().enumerate() {
                let bare = sliced.scalar.column(column, x as u8).to_le_bytes()[row];
                *entry = multiply(bare, SBOX_SCALE, MDS_POLYNOMIAL);
            }
            for quarter in quarters {
                let quarter = quarter.as_flattened_mut();
                for i in 0..48 {
                    quarter[i] ^= quarter[i + 16];
                }
            }
        }
        sliced
    }

    pub(super) fn ecb<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        // SAFETY: `new` took the token that proves that the CPU has AVX2.
        let batch = |input: &_, output: &mut _| unsafe { self.ecb_batch::<DECRYPT>(input, output) };
        let scalar = |input: &_, output: &mut _| self.scalar.ecb::<DECRYPT>(input, output);
        in_batches_or_scalar(input, output, SCALAR_LEN, batch, scalar);
    }

    #[target_feature(enable = "avx2")]
    fn ecb_batch<const DECRYPT: bool>(
        &self,
        input: &[u8; BATCH_LEN],
        output: &mut [u8; BATCH_LEN],
    ) {
        let (before, rounds, after) = self.scalar.subkeys().in_order::<DECRYPT>();
        let (input, output) = (input.as_chunks().0, output.as_chunks_mut().0);
        let rows =
            each!(i in 0..4 => transpose_words(each!(row in 0..4 => load(&input[4 * i + row]))));
        let mut words =
            each!(word in 0..4 => each!(i in 0..4 => xor(rows[i][word], splat(before[word]))));
        for (round, subkeys) in rounds.iter().enumerate() {
            let (source, target) = (round % 2 * 2, 2 - round % 2 * 2);
            let (g0, g1) = (self.g(&words[source], 0), self.g(&words[source + 1], 1));
            for i in 0..4 {
                let sum = _mm256_add_epi32(g0[i], g1[i]);
                let f0 = _mm256_add_epi32(sum, splat(subkeys[0]));
                let f1 = _mm256_add_epi32(sum, _mm256_add_epi32(g1[i], splat(subkeys[1])));
                let (c, d) = (words[target][i], words[target + 1][i]);
                (words[target][i], words[target + 1][i]) = if DECRYPT {
                    (xor(rotate_left(c), f0), rotate_right(xor(d, f1)))
                } else {
                    (rotate_right(xor(c, f0)), xor(rotate_left(d), f1))
                };
            }
        }
        for (i, output) in output.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let rows = each!(word in 0..4 => xor(words[(word + 2) % 4][i], splat(after[word])));
            for (output, blocks) in output.iter_mut().zip(transpose_words(rows)) {
                store(output, blocks);
            }
        }
    }

    /// The function g of each word rotated left by `rotation` bytes.
    // Not inlined, so that the compiler cannot hoist the 64 rows out of the rounds and spill them.
    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn g(&self, words: &Words, rotation: usize) -> Words {
        let by_byte = broadcast(&BY_BYTE[rotation]);
        let planes = transpose_words(each!(i in 0..4 => _mm256_shuffle_epi8(words[i], by_byte)));
        interleave(interleave(mds(each!(i in 0..4 => look_up(&self.sboxes[i], planes[i])))))
    }
}

impl Drop for Sliced {
    fn drop(&mut self) {
        self.sboxes.zeroize();
    }
}

/// Shuffles that group the bytes of four words by significance: as they are, and rotated left.
static BY_BYTE: [[u8; 16]; 2] = [
    [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
    [3, 7, 11, 15, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14],
];

#[inline]
#[target_feature(enable = "avx2")]
fn look_up(sbox: &Sbox, indices: __m256i) -> __m256i {
    // `vpshufb` gives zero where an index has its top bit set. These offsets set it in the rows
    // before an index's own, and the XOR of the remaining rows collapses to that one.
    let in_quarter = _mm256_and_si256(indices, _mm256_set1_epi8(0x3f));
    let by_row = each!(row in 0..4 => match row {
        3 => in_quarter,
        _ => _mm256_add_epi8(in_quarter, _mm256_set1_epi8(0x70 - 0x10 * row as i8)),
    });
    let [a, b, c, d] = each!(quarter in 0..4 => {
        let rows = each!(row in 0..4 => broadcast(&sbox[quarter][row]));
        let rows = each!(row in 0..4 => _mm256_shuffle_epi8(rows[row], by_row[row]));
        xor(xor(rows[0], rows[1]), xor(rows[2], rows[3]))
    });
    let bit_6 = _mm256_add_epi8(indices, indices);
    _mm256_blendv_epi8(_mm256_blendv_epi8(a, b, bit_6), _mm256_blendv_epi8(c, d, bit_6), indices)
}

/// Multiplies `y` by the MDS matrix, given `t = y / x^2`.
///
/// The matrix's entries are 1, 5B = 1 + 1/x^2 and EF = 5B + 1/x. Taking 5B times the sum of `y` out
/// of every row leaves one 1/x^2 and at most two 1/x in each.
#[inline]
#[target_feature(enable = "avx2")]
fn mds(t: Planes) -> Planes {
    let u = each!(i in 0..4 => times_x(t[i]));
    let (u1_u2, u0_u3) = (xor(u[1], u[2]), xor(u[0], u[3]));
    let common = xor(times_x(xor(u1_u2, u0_u3)), xor(xor(t[0], t[1]), xor(t[2], t[3])));
    let rest = [xor(u[1], t[0]), xor(u1_u2, t[3]), xor(u0_u3, t[2]), xor(xor(u[0], u[2]), t[1])];
    each!(i in 0..4 => xor(common, rest[i]))
}

#[inline]
#[target_feature(enable = "avx2")]
fn times_x(bytes: __m256i) -> __m256i {
    let overflows = _mm256_cmpgt_epi8(_mm256_setzero_si256(), bytes);
    let reduction = _mm256_and_si256(overflows, _mm256_set1_epi8(MDS_POLYNOMIAL as i8));
    xor(_mm256_add_epi8(bytes, bytes), reduction)
}

/// A perfect shuffle of the bytes in each 128 bits. Two of them turn planes into words.
#[inline]
#[target_feature(enable = "avx2")]
fn interleave([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (low, high) = (_mm256_unpacklo_epi8, _mm256_unpackhi_epi8);
    [low(a, c), high(a, c), low(b, d), high(b, d)]
}

/// Transposes the four by four words in each 128 bits.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose_words([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (low, high) = (_mm256_unpacklo_epi32, _mm256_unpackhi_epi32);
    let [a, b, c, d] = [low(a, c), high(a, c), low(b, d), high(b, d)];
    [low(a, c), high(a, c), low(b, d), high(b, d)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn rotate_left(words: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_slli_epi32::<1>(words), _mm256_srli_epi32::<31>(words))
}

#[inline]
#[target_feature(enable = "avx2")]
fn rotate_right(words: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_srli_epi32::<1>(words), _mm256_slli_epi32::<31>(words))
}

#[inline]
#[target_feature(enable = "avx2")]
fn xor(a: __m256i, b: __m256i) -> __m256i {
    _mm256_xor_si256(a, b)
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(word: u32) -> __m256i {
    _mm256_set1_epi32(word as i32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn broadcast(bytes: &[u8; 16]) -> __m256i {
    // SAFETY: the reference covers the 16 bytes read, and the load needs no alignment.
    _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(bytes: &[u8; 32]) -> __m256i {
    // SAFETY: the reference covers the 32 bytes read, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(bytes: &mut [u8; 32], value: __m256i) {
    // SAFETY: the reference covers the 32 bytes written, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(bytes.as_mut_ptr().cast(), value) }
}
