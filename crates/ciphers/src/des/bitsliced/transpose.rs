//! Turns blocks into planes and back, by transposing the 64 by 64 bits in each lane.
//!
//! That takes six steps, each of which swaps one bit of the row number with the same bit of the
//! column number. They commute, so they are done in two sweeps of three, on eight rows at a time.

use super::Planes;
use super::gates::Registers;
use crate::sliced::each;

// The steps' widths. Each sweep mixes shifts with byte shuffles, which run on different ports.
const NEAR_BLOCKS: [usize; 3] = [1, 2, 32];
const NEAR_PLANES: [usize; 3] = [4, 8, 16];

/// Fills `planes` with the blocks of `input`, each XOR `key`.
#[inline(always)]
pub(super) fn slice<R: Registers>(cpu: R, input: &[u8], key: u64, planes: &mut Planes<R>) {
    let (sweep, rows) = (Sweep::new(cpu, NEAR_BLOCKS), offsets(NEAR_BLOCKS));
    for group in 0..8 {
        let input = &input[4 * group * size_of::<R::Word>()..];
        let blocks = each!(i in 0..8 => cpu.xor(cpu.load(input, rows[i]), cpu.splat(key)));
        let words = sweep.apply(blocks);
        each!(i in 0..8 => planes[rows[i] % 2][2 * group..][rows[i] / 2] = words[i]);
    }
    sweep_near_planes(cpu, planes);
}

/// Writes the blocks in `planes` with their halves swapped, each XOR `key` and any `data`.
#[inline(always)]
pub(super) fn unslice<R: Registers>(
    cpu: R,
    planes: &mut Planes<R>,
    key: u64,
    data: Option<&[u8]>,
    output: &mut [u8],
) {
    sweep_near_planes(cpu, planes);
    let (sweep, rows) = (Sweep::new(cpu, NEAR_BLOCKS), offsets(NEAR_BLOCKS));
    for group in 0..8 {
        let start = 4 * group * size_of::<R::Word>();
        let words =
            sweep.apply(each!(i in 0..8 => planes[1 - rows[i] % 2][2 * group..][rows[i] / 2]));
        let blocks = each!(i in 0..8 => match data {
            Some(data) => cpu.xor3(words[i], cpu.splat(key), cpu.load(&data[start..], rows[i])),
            None => cpu.xor(words[i], cpu.splat(key)),
        });
        each!(i in 0..8 => cpu.store(&mut output[start..], rows[i], blocks[i]));
    }
}

#[inline(always)]
fn sweep_near_planes<R: Registers>(cpu: R, planes: &mut Planes<R>) {
    let (sweep, rows) = (Sweep::new(cpu, NEAR_PLANES), offsets(NEAR_PLANES));
    for quarter in planes.as_flattened_mut().as_chunks_mut::<16>().0 {
        for first in 0..2 {
            let words = sweep.apply(each!(i in 0..8 => quarter[first + rows[i] / 2]));
            each!(i in 0..8 => quarter[first + rows[i] / 2] = words[i]);
        }
    }
}

/// The rows that steps of these widths mix with row 0.
#[inline(always)]
fn offsets([a, b, c]: [usize; 3]) -> [usize; 8] {
    [0, a, b, a + b, c, a + c, b + c, a + b + c]
}

/// Three of the six steps.
struct Sweep<R: Registers> {
    cpu: R,
    widths: [usize; 3],
    patterns: [R::Pattern; 3],
}

impl<R: Registers> Sweep<R> {
    #[inline(always)]
    fn new(cpu: R, widths: [usize; 3]) -> Self {
        Sweep { cpu, widths, patterns: each!(i in [0, 1, 2] => cpu.exchange_pattern(widths[i])) }
    }

    #[inline(always)]
    fn apply(&self, mut words: [R::Word; 8]) -> [R::Word; 8] {
        each!(step in [0, 1, 2] => each!(pair in 0..4 => {
            let a = [[0, 2, 4, 6], [0, 1, 4, 5], [0, 1, 2, 3]][step][pair];
            let b = a + (1 << step);
            let (width, pattern) = (self.widths[step], self.patterns[step]);
            [words[a], words[b]] = self.cpu.exchange(width, pattern, words[a], words[b]);
        }));
        words
    }
}
