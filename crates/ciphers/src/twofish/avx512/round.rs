//! The round function on a batch of 32 blocks.
//!
//! Additions and rotations want whole words, S-boxes want planes. Changing form twice a round costs
//! less than adding in planes would. A round applies g to two words of each block, so 32 blocks
//! fill the planes.

use std::arch::x86_64::*;
use std::hint::black_box;

use crate::sliced::{Planes, Table, each, splat, xor, xor3};
use crate::twofish::tables::{MDS_POLYNOMIAL, multiply};

/// The same word of 32 blocks.
type Words = [__m512i; 2];
pub(super) type Half = [Words; 2];
pub(super) type Batch = [Half; 2];

/// 1/x in the field of the MDS matrix. The S-boxes are stored times this: see [`mds`].
pub(super) const SBOX_SCALE: u8 = 0xb4;

/// Runs one round for each pair of subkeys over three or more batches.
///
/// On Intel the start of a round and its end load different ports. To keep both busy, each step
/// slices one batch, applies g to the one before, and ends the round of the one before that.
#[inline(never)]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")]
pub(super) fn rounds<const BY_HALVES: bool, const DECRYPT: bool>(
    sboxes: &[Table; 4],
    subkeys: &[[u32; 2]],
    batches: &mut [Batch],
) {
    let shuffles = Shuffles::new();
    // A round reads the even halves and changes the odd ones, or the other way round. Hiding their
    // number keeps the compiler from reshaping the loop.
    let halves = black_box(batches.as_flattened_mut());
    let len = halves.len();
    let g = |planes: Planes| {
        shuffles.unslice(mds(each!(i in 0..4 => sboxes[i].look_up::<BY_HALVES>(planes[i]))))
    };

    let mut to_mix =
        Pending { value: g(shuffles.slice(halves[0])), subkeys: &subkeys[0], target: 1 };
    let mut to_g = Pending { value: shuffles.slice(halves[2]), subkeys: &subkeys[0], target: 3 };
    let mut source = 4;
    for (round, subkeys) in subkeys.iter().enumerate() {
        while source < len {
            let planes = shuffles.slice(halves[source]);
            let after_g = g(to_g.value);
            mix::<DECRYPT>(to_mix.value, to_mix.subkeys, &mut halves[to_mix.target]);
            to_mix = Pending { value: after_g, subkeys: to_g.subkeys, target: to_g.target };
            to_g = Pending { value: planes, subkeys, target: source ^ 1 };
            source += 2;
        }
        source = 1 - round % 2;
    }
    mix::<DECRYPT>(to_mix.value, to_mix.subkeys, &mut halves[to_mix.target]);
    mix::<DECRYPT>(g(to_g.value), to_g.subkeys, &mut halves[to_g.target]);
}

/// A batch partway through a round.
struct Pending<'a, T> {
    value: T,
    subkeys: &'a [u32; 2],
    /// The half that the round changes.
    target: usize,
}

/// Ends a round, given g of both source words.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn mix<const DECRYPT: bool>([g0, g1]: Half, subkeys: &[u32; 2], [c, d]: &mut Half) {
    for i in 0..2 {
        let sum = _mm512_add_epi32(g0[i], g1[i]);
        let f0 = _mm512_add_epi32(sum, splat(subkeys[0]));
        let f1 = _mm512_add_epi32(sum, _mm512_add_epi32(g1[i], splat(subkeys[1])));
        (c[i], d[i]) = if DECRYPT {
            (xor(_mm512_rol_epi32::<1>(c[i]), f0), _mm512_ror_epi32::<1>(xor(d[i], f1)))
        } else {
            (_mm512_ror_epi32::<1>(xor(c[i], f0)), xor(_mm512_rol_epi32::<1>(d[i]), f1))
        };
    }
}

/// Multiplies `y` by the MDS matrix, given `u = y / x`.
///
/// The matrix's entries are 1, 5B = 1 + 1/x^2 and EF = 5B + 1/x. Taking 5B times the sum of `y` out
/// of every row leaves one 1/x^2 and at most two 1/x in each.
#[inline]
#[target_feature(enable = "avx512f,gfni")]
fn mds(u: Planes) -> Planes {
    let v = each!(i in 0..4 => times::<SBOX_SCALE>(u[i]));
    let u1_u2 = xor(u[1], u[2]);
    let common = times::<{ 0x5b << 1 }>(xor3(u[0], u1_u2, u[3]));
    let common_u0 = xor(common, u[0]);
    [
        xor3(common, u[1], v[0]),
        xor3(common, u1_u2, v[3]),
        xor3(common_u0, u[3], v[2]),
        xor3(common_u0, u[2], v[1]),
    ]
}

/// Multiplies each byte in the field of the MDS matrix.
#[inline]
#[target_feature(enable = "avx512f,gfni")]
pub(super) fn times<const FACTOR: u8>(bytes: __m512i) -> __m512i {
    let bit_matrix = const {
        let (mut matrix, mut i) = (0, 0);
        while i < 64 {
            let (row, column) = (7 - i / 8, i % 8);
            matrix |= ((multiply(FACTOR, 1 << column, MDS_POLYNOMIAL) >> row & 1) as i64) << i;
            i += 1;
        }
        matrix
    };
    _mm512_gf2p8affine_epi64_epi8::<0>(bytes, _mm512_set1_epi64(bit_matrix))
}

/// The constants that transpose between words and planes.
///
/// Bytes keep their place among a register's 16 words. At each place a plane holds a byte of
/// `a[0]`, `b[0]`, `a[1]` and `b[1]`, where `a` and `b` are the two [`Words`] of a half.
#[derive(Clone, Copy)]
struct Shuffles {
    swap_bytes: __m512i,
    swap_pairs: __m512i,
    /// The even bytes, then the odd.
    bytes: [__mmask64; 2],
    /// The even pairs of bytes, then the odd.
    pairs: [__mmask64; 2],
}

impl Shuffles {
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn new() -> Shuffles {
        // The compiler would rewrite a masked shuffle whose constants it knows as a slower one.
        let identity = _mm512_set4_epi32(0x0f0e_0d0c, 0x0b0a_0908, 0x0706_0504, 0x0302_0100);
        let flip = |bits| black_box(xor(identity, _mm512_set1_epi8(bits)));
        let mask = |byte| black_box(u64::from_ne_bytes([byte; 8]));
        Shuffles {
            swap_bytes: flip(1),
            swap_pairs: flip(2),
            bytes: [mask(0x55), mask(0xaa)],
            pairs: [mask(0x33), mask(0xcc)],
        }
    }

    /// Makes planes of the first words, and of the second words rotated left by a byte.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi2")]
    fn slice(self, [a, b]: Half) -> Planes {
        let even = each!(i in 0..2 => {
            _mm512_mask_shuffle_epi8(a[i], self.bytes[1], b[i], self.swap_pairs)
        });
        let odd = each!(i in 0..2 => _mm512_shldi_epi16::<8>(b[i], a[i]));
        let ([p0, p2], [p1, p3]) = (self.exchange_pairs(even), self.exchange_pairs(odd));
        [p0, p1, p2, p3]
    }

    /// Makes words of planes: the inverse of [`slice`](Self::slice), but for the rotation.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    fn unslice(self, [p0, p1, p2, p3]: Planes) -> Half {
        let (even, odd) = (self.exchange_pairs([p0, p2]), self.exchange_pairs([p1, p3]));
        each!(word in 0..2 => each!(i in 0..2 => {
            let v = [even[i], odd[i]];
            _mm512_mask_shuffle_epi8(v[word], self.bytes[1 - word], v[1 - word], self.swap_bytes)
        }))
    }

    /// Exchanges the odd pairs of the first register with the even pairs of the second.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    fn exchange_pairs(self, v: [__m512i; 2]) -> [__m512i; 2] {
        each!(i in 0..2 => {
            _mm512_mask_shuffle_epi8(v[i], self.pairs[1 - i], v[1 - i], self.swap_pairs)
        })
    }
}
