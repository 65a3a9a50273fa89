//! The key schedule. It neither branches on the key nor indexes memory by it.

use super::tables::{KEY_ROTATIONS, PC1, PC2, permute};

/// The 48-bit round keys of one pass of DES, in the order of use.
pub(super) type Pass = [u64; 16];

/// Expands one 8-byte key for encryption. Reversed, the round keys decrypt.
pub(super) fn expand(key: &[u8; 8], pass: &mut Pass) {
    const HALF: u64 = (1 << 28) - 1;
    let chosen = permute(u64::from_be_bytes(*key), 64, &PC1);
    let mut halves = [chosen >> 28, chosen & HALF];
    for (round_key, by) in pass.iter_mut().zip(KEY_ROTATIONS) {
        halves = halves.map(|half| (half << by | half >> (28 - by)) & HALF);
        *round_key = permute(halves[0] << 28 | halves[1], 56, &PC2);
    }
}
