//! Byte-slicing: one register holds the same byte of many words.
//!
//! In that form a byte permutation looks up all of them in an S-box, and no address depends on
//! them. The vector code here is AVX-512, with 64 words to a register.

use std::arch::x86_64::*;
use std::hint::black_box;

use zeroize::{Zeroize, optimization_barrier};

use crate::batch::in_batches;
use crate::cpu::Avx512;

/// Bytes in a register.
pub(crate) const LANES: usize = 64;

/// 64 words of 32 bits: one register for each byte, least significant first.
pub(crate) type Planes = [__m512i; 4];

/// The array of `$value` at each index. `array::from_fn` lacks the kernels' target features, so it
/// cannot be relied on to inline its closure.
macro_rules! each {
    ($i:ident in 0..2 => $value:expr) => { each!($i in [0, 1] => $value) };
    ($i:ident in 0..4 => $value:expr) => { each!($i in [0, 1, 2, 3] => $value) };
    ($i:ident in 0..8 => $value:expr) => { each!($i in [0, 1, 2, 3, 4, 5, 6, 7] => $value) };
    ($i:ident in [$($n:literal),+] => $value:expr) => { [$({ let $i: usize = $n; $value }),+] };
}
pub(crate) use each;

/// [`in_batches`], except that a tail of at most `scalar_len` bytes goes to `scalar`.
#[inline(always)]
pub(crate) fn in_batches_or_scalar<const N: usize>(
    input: &[u8],
    output: &mut [u8],
    scalar_len: usize,
    batch: impl FnMut(&[u8; N], &mut [u8; N]),
    scalar: impl FnOnce(&[u8], &mut [u8]),
) {
    let tail_len = input.len() % N;
    let split = if tail_len <= scalar_len { input.len() - tail_len } else { input.len() };
    in_batches(&input[..split], &mut output[..split], batch);
    scalar(&input[split..], &mut output[split..]);
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn load(bytes: &[u8; LANES]) -> __m512i {
    // SAFETY: the reference covers the 64 bytes read, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn store(bytes: &mut [u8; LANES], value: __m512i) {
    // SAFETY: the reference covers the 64 bytes written, and the store needs no alignment.
    unsafe { _mm512_storeu_si512(bytes.as_mut_ptr().cast(), value) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn splat(word: u32) -> __m512i {
    _mm512_set1_epi32(word as i32)
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn xor(a: __m512i, b: __m512i) -> __m512i {
    _mm512_xor_si512(a, b)
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn xor3(a: __m512i, b: __m512i, c: __m512i) -> __m512i {
    _mm512_ternarylogic_epi32::<0x96>(a, b, c)
}

/// Interleaves the bytes of each register in the first half of `v` with its peer in the second,
/// within each 128 bits. Repeating this perfect shuffle transposes.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub(crate) fn interleave<const N: usize>(v: [__m512i; N]) -> [__m512i; N] {
    let mut interleaved = v;
    for i in 0..N / 2 {
        interleaved[2 * i] = _mm512_unpacklo_epi8(v[i], v[i + N / 2]);
        interleaved[2 * i + 1] = _mm512_unpackhi_epi8(v[i], v[i + N / 2]);
    }
    interleaved
}

/// How to look up a [`Table`], which is too large for one permutation. Kernels are compiled for
/// both, with the parameter `BY_HALVES`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookup {
    /// Four `vpermb`.
    ByQuarters,
    /// Two `vpermi2b`.
    ByHalves,
}

impl Lookup {
    pub(crate) fn best(cpu: Avx512) -> Lookup {
        if cpu.has_fast_vpermi2b() { Lookup::ByHalves } else { Lookup::ByQuarters }
    }
}

/// A table of 256 bytes, a quarter to a register.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Table(pub(crate) [[u8; LANES]; 4]);

impl Table {
    pub(crate) const ZERO: Table = Table([[0; _]; _]);

    pub(crate) fn from_bytes(bytes: &[u8; 256]) -> Table {
        Table(each!(i in 0..4 => bytes.as_chunks().0[i]))
    }

    /// Looks up the low six bits of each index in one quarter.
    #[inline]
    #[target_feature(enable = "avx512f,avx512vbmi")]
    pub(crate) fn in_quarter(&self, quarter: usize, indices: __m512i) -> __m512i {
        _mm512_permutexvar_epi8(indices, load(&self.0[quarter]))
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
    pub(crate) fn look_up<const BY_HALVES: bool>(&self, indices: __m512i) -> __m512i {
        let bit_7 = _mm512_movepi8_mask(indices);
        if BY_HALVES {
            // The lanes that the first permutation skips keep their indices for the second.
            let [a, b, c, d] = each!(i in 0..4 => load(&self.0[i]));
            let low = _mm512_mask2_permutex2var_epi8(a, indices, !bit_7, b);
            return _mm512_mask2_permutex2var_epi8(c, low, bit_7, d);
        }
        let bit_6 = _mm512_test_epi8_mask(indices, _mm512_set1_epi8(0x40));
        let [a, b, c, d] = each!(i in 0..4 => self.in_quarter(i, indices));
        let low = _mm512_mask_mov_epi8(a, bit_6, b);
        let high = _mm512_mask_mov_epi8(c, bit_6, d);
        _mm512_mask_mov_epi8(low, bit_7, high)
    }
}

impl Zeroize for Table {
    fn zeroize(&mut self) {
        // One volatile store for each byte would show in the cost of a key.
        *self = Table::ZERO;
        optimization_barrier(self);
    }
}

/// Two ways to find the indices in a table's last quarter, for a kernel to balance Intel's ports.
#[derive(Clone, Copy)]
pub(crate) enum LastQuarter {
    /// One operation, on the port that also permutes.
    ByComparison,
    /// Two operations, which the other port can run.
    BySignBits,
}

/// Looks up a table of words, given as one table for each plane.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
pub(crate) fn look_up_words<const BY_HALVES: bool>(
    planes: &[Table; 4],
    indices: __m512i,
    last_quarter: LastQuarter,
) -> Planes {
    if BY_HALVES {
        return each!(i in 0..4 => planes[i].look_up::<true>(indices));
    }
    // With a third mask every blend merges into a permutation.
    let bit_6 = _mm512_movepi8_mask(_mm512_slli_epi16::<1>(indices));
    let bit_7 = _mm512_movepi8_mask(indices);
    let both = match last_quarter {
        LastQuarter::ByComparison => {
            _mm512_cmpge_epu8_mask(indices, _mm512_set1_epi8(0xc0u8 as i8))
        }
        LastQuarter::BySignBits => bit_6 & bit_7,
    };
    each!(i in 0..4 => {
        let [a, b, c, d] = each!(quarter in 0..4 => planes[i].in_quarter(quarter, indices));
        let found = _mm512_mask_mov_epi8(a, bit_6, b);
        let found = _mm512_mask_mov_epi8(found, bit_7, c);
        _mm512_mask_mov_epi8(found, both, d)
    })
}

/// Adds planes as words, modulo 2^32.
#[derive(Clone, Copy)]
pub(crate) struct Adder {
    one: __m512i,
}

impl Adder {
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(crate) fn new() -> Adder {
        // The compiler would rewrite the masked addition of a known 1 as two operations.
        Adder { one: black_box(_mm512_set1_epi8(1)) }
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    pub(crate) fn add(self, a: Planes, b: Planes) -> Planes {
        let (mut sum, mut carry) = (a, 0);
        for i in 0..4 {
            sum[i] = _mm512_add_epi8(a[i], b[i]);
            sum[i] = _mm512_mask_add_epi8(sum[i], carry, sum[i], self.one);
            // A byte carries if most of a, b and !sum have their top bit set. A comparison would
            // take a turn from the permutations.
            carry = _mm512_movepi8_mask(_mm512_ternarylogic_epi32::<0xd4>(a[i], b[i], sum[i]));
        }
        sum
    }
}

/// The public interface only reaches this CPU's best lookup, so each cipher's module tests both.
#[cfg(test)]
pub(crate) fn check_both_lookups<C: crate::BlockCipher>(new: impl Fn(Avx512, Lookup, &[u8]) -> C) {
    use std::io::{Write, stderr};

    use crate::{Kernel, cpu::Cpu};

    let Cpu::Avx512(cpu) = Cpu::detect(Kernel::Avx512) else {
        return writeln!(stderr(), "SKIPPED: this CPU cannot run the avx512 kernel").unwrap();
    };
    let input: Vec<u8> = (0..20_000).map(|i| (i % 251) as u8).collect();
    let results = |cipher: C| {
        let mut outputs = [(); 3].map(|()| vec![0; input.len()]);
        cipher.encrypt(&input, &mut outputs[0]);
        cipher.decrypt(&input, &mut outputs[1]);
        cipher.ctr(100, &input, &mut outputs[2]);
        outputs
    };
    for key in input.chunks(32).take(4) {
        let expected = results(C::new(key, Kernel::Portable).unwrap());
        for lookup in [Lookup::ByQuarters, Lookup::ByHalves] {
            assert!(results(new(cpu, lookup, key)) == expected, "{lookup:?}");
        }
    }
}
