//! Bitsliced DES: one register, a *plane*, holds the same bit of 256 or 512 blocks.
//!
//! The S-boxes become circuits, and IP, E and P only choose which plane to read. No address and no
//! branch depends on the key or the data.

#[macro_use]
mod gates;

pub(super) mod avx2;
pub(super) mod avx512;
mod binary_circuits;
mod keys;
mod rounds;
mod ternary_circuits;
mod transpose;

use gates::{Registers, even_fields};
pub(super) use keys::Keys;

/// A batch. Block `LANES * i + lane` is at bit `i` of that lane of each plane.
///
/// Bit `n` of the blocks, read as little-endian, is in `[n % 2][n / 2]`, because IP sends the even
/// bits left and the odd bits right.
type Planes<R> = [[<R as Registers>::Word; 32]; 2];

/// How many of `len` bytes to bitslice: all but a tail so short that tables beat a padded batch.
fn worth_slicing(len: usize, batch_len: usize) -> usize {
    const SHORT_TAIL: usize = 256;
    let tail = len % batch_len;
    if tail < SHORT_TAIL { len - tail } else { len }
}

/// The rest of IP: the plane that holds a bit of a half, counted from the most significant.
const fn plane(bit: usize) -> usize {
    4 * (7 - bit % 8) + (3 - bit / 8)
}

/// Runs one batch of 64 registers, in CTR if there is a `counter`, with `planes` as scratch space.
#[inline(always)]
fn batch<R: Registers>(
    cpu: R,
    keys: &Keys,
    counter: &mut Option<u64>,
    planes: &mut Planes<R>,
    input: &[u8],
    output: &mut [u8],
) {
    match *counter {
        None => transpose::slice(cpu, input, keys.before, planes),
        Some(counter) => slice_counters(cpu, counter, keys.before, planes),
    }
    rounds::run(cpu, keys, planes);
    match counter {
        None => transpose::unslice(cpu, planes, keys.after, None, output),
        Some(counter) => {
            transpose::unslice(cpu, planes, keys.after, Some(input), output);
            *counter = counter.wrapping_add(64 * R::LANES as u64);
        }
    }
}

/// Each bit of a lane's number, spread over that lane.
static LANE_NUMBERS: [[[u8; 8]; 8]; 3] = {
    const O: [u8; 8] = [0; 8];
    const I: [u8; 8] = [0xff; 8];
    [[O, I, O, I, O, I, O, I], [O, O, I, I, O, O, I, I], [O, O, O, O, I, I, I, I]]
};

/// Fills `planes` with the counters from `first`, each XOR `key`, with no transposition.
#[inline(always)]
fn slice_counters<R: Registers>(cpu: R, first: u64, key: u64, planes: &mut Planes<R>) {
    let lane_bits = R::LANES.ilog2() as usize;
    let keyed = first.swap_bytes() ^ key;
    for bit in 0..64 {
        planes[bit % 2][bit / 2] = cpu.splat((keyed >> bit & 1).wrapping_neg());
    }

    // Add each block's number within the batch. The counter is big-endian, hence `bit ^ 56`.
    let mut carry = cpu.splat(0);
    for bit in 0..lane_bits + 6 {
        let number = match bit.checked_sub(lane_bits) {
            None => cpu.load(LANE_NUMBERS[bit].as_flattened(), 0),
            Some(bit) => cpu.splat(!even_fields(1 << bit)),
        };
        let change = cpu.xor(number, carry);
        let plane = &mut planes[bit % 2][(bit ^ 56) / 2];
        *plane = cpu.xor(*plane, change);
        let first_bit = cpu.splat((first >> bit & 1).wrapping_neg());
        carry = cpu.xor(cpu.and(number, carry), cpu.and(change, first_bit));
    }
    // A batch is too short to carry twice into the higher bits: they are `first`'s or `last`'s.
    let last = first.wrapping_add(64 * R::LANES as u64 - 1);
    for bit in lane_bits + 6..=(first ^ last).ilog2() as usize {
        let plane = &mut planes[bit % 2][(bit ^ 56) / 2];
        *plane = cpu.xor(*plane, carry);
    }
}
