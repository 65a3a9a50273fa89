//! Round keys as masks for the bitsliced rounds.
//!
//! A half is stored XORed with the key bits that the next round to read it needs: those of each
//! S-box's four inner inputs. The change from one such key to the next rides along in the XOR that
//! applies the S-boxes' outputs, so only the two outer inputs need XORs of their own.

use std::array;

use zeroize::Zeroize;

use super::plane;
use crate::des::schedule::Pass;
use crate::des::tables::{P, permute, substitute};

/// One bit as all zeros or all ones, ready to be broadcast from memory.
pub(super) type Mask = u32;

/// The cipher function of zero, which the circuits leave out.
const F_OF_ZERO: u32 = {
    let (mut outputs, mut s_box) = (0, 0);
    while s_box < 8 {
        outputs = outputs << 4 | substitute(s_box, 0) as u64;
        s_box += 1;
    }
    permute(outputs, 32, &P) as u32
};

pub(super) struct RoundMasks {
    /// For the first and the last input of each S-box.
    pub(super) outer_inputs: [[Mask; 2]; 8],
    /// For each plane of the half that the round changes.
    pub(super) outputs: [Mask; 32],
}

/// The masks for one direction.
pub(crate) struct Keys {
    /// XORed into each block, read as little-endian, before the first round.
    pub(super) before: u64,
    /// And after the last.
    pub(super) after: u64,
    pub(super) rounds: Vec<RoundMasks>,
    /// Between two passes the same half is read twice running, and these change its key.
    pub(super) between_passes: Vec<[Mask; 32]>,
}

impl Keys {
    pub(crate) fn new(passes: &[Pass]) -> Keys {
        let mut rounds = Vec::with_capacity(16 * passes.len());
        for pass in passes {
            // At either end of a pass, the half that is not being read is stored plain.
            let stored = |round: usize| pass.get(round).map_or(0, |&key| inner_bits(key));
            rounds.extend(pass.iter().enumerate().map(|(round, &key)| RoundMasks {
                outer_inputs: outer_masks(key),
                outputs: masks(stored(round.wrapping_sub(1)) ^ stored(round + 1) ^ F_OF_ZERO),
            }));
        }
        let change = |pair: &[Pass]| masks(inner_bits(pair[0][15] ^ pair[1][0]));
        Keys {
            before: as_block(inner_bits(passes[0][0])),
            after: as_block(inner_bits(passes[passes.len() - 1][15])),
            rounds,
            between_passes: passes.windows(2).map(change).collect(),
        }
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        self.before.zeroize();
        self.after.zeroize();
        for round in &mut self.rounds {
            round.outer_inputs.zeroize();
            round.outputs.zeroize();
        }
        self.between_passes.zeroize();
    }
}

fn six_bits(key: u64, s_box: usize) -> u32 {
    (key >> (42 - 6 * s_box)) as u32 & 63
}

/// The key bits of the S-boxes' inner inputs, each in the place of the half's bit that it meets.
fn inner_bits(key: u64) -> u32 {
    (0..8).fold(0, |bits, s_box| bits << 4 | (six_bits(key, s_box) >> 1 & 15))
}

/// An outer input is a neighbour's inner input, so it arrives with the neighbour's key bit on it.
fn outer_masks(key: u64) -> [[Mask; 2]; 8] {
    let stored = inner_bits(key);
    array::from_fn(|s_box| {
        let missing = six_bits(key, s_box) ^ stored.rotate_left(4 * s_box as u32 + 5);
        [missing >> 5, missing].map(|bit| (bit & 1).wrapping_neg())
    })
}

/// A mask for each plane of a half.
fn masks(half: u32) -> [Mask; 32] {
    const BITS: [u32; 32] = {
        let (mut bits, mut bit) = ([0; 32], 0);
        while bit < 32 {
            bits[plane(bit)] = 1 << (31 - bit);
            bit += 1;
        }
        bits
    };
    BITS.map(|bit| Mask::from(half & bit != 0).wrapping_neg())
}

/// The block whose right half after IP is `half`, and whose left half is zero.
fn as_block(half: u32) -> u64 {
    (0..32).fold(0, |block, bit| block | u64::from(half >> (31 - bit) & 1) << (2 * plane(bit) + 1))
}
