//! The interface of every block cipher.

use crate::Kernel;

/// A block cipher with its key expanded. The expanded key is wiped on drop.
///
/// Kernels work on many blocks at once, so pass long slices: 16 KiB reaches full speed.
pub trait BlockCipher: Send + Sync {
    /// Expands `key` for the best kernel at or below `cap`.
    fn new(key: &[u8], cap: Kernel) -> Result<Self, KeyLengthError>
    where
        Self: Sized;

    /// Expands several keys, side by side where that is faster than one after another.
    fn new_many(keys: &[&[u8]], cap: Kernel) -> Result<Vec<Self>, KeyLengthError>
    where
        Self: Sized,
    {
        keys.iter().map(|key| Self::new(key, cap)).collect()
    }

    /// Bytes in a block.
    fn block_len(&self) -> usize;

    /// The kernel that really runs.
    fn kernel(&self) -> Kernel;

    /// Encrypts each block of `input` into the same place in `output` (ECB).
    ///
    /// # Panics
    /// If the lengths differ or are not a whole number of blocks.
    fn encrypt(&self, input: &[u8], output: &mut [u8]);

    /// The inverse of [`encrypt`](Self::encrypt), with the same rule on lengths.
    fn decrypt(&self, input: &[u8], output: &mut [u8]);

    /// Writes `input` XOR the encryption of `counter`, `counter + 1`, ... to `output` (CTR).
    ///
    /// The counter is one whole big-endian block and wraps at the block's width. The last block
    /// may be partial.
    ///
    /// # Panics
    /// If the lengths differ.
    fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]);
}

/// A key of a length that the cipher does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {cipher} key has {allowed} bytes, not {found}")]
pub struct KeyLengthError {
    pub(crate) cipher: &'static str,
    pub(crate) allowed: &'static str,
    pub(crate) found: usize,
}
