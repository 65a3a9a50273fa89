//! The first step of the key schedule, which every kernel shares.

use zeroize::Zeroize;

use super::tables::{RS, RS_POLYNOMIAL, multiply};
use crate::KeyLengthError;

/// The three lists of words that key the function h.
pub(super) struct Key {
    len: usize,
    even: [[u8; 4]; 4],
    odd: [[u8; 4]; 4],
    sbox: [[u8; 4]; 4],
}

impl Key {
    pub(super) fn new(bytes: &[u8]) -> Result<Key, KeyLengthError> {
        let found = bytes.len();
        if !matches!(found, 16 | 24 | 32) {
            return Err(KeyLengthError { cipher: "Twofish", allowed: "16, 24 or 32", found });
        }
        let len = found / 8;
        let mut key = Key { len, even: [[0; _]; _], odd: [[0; _]; _], sbox: [[0; _]; _] };
        for (i, pair) in bytes.as_chunks::<8>().0.iter().enumerate() {
            key.even[i].copy_from_slice(&pair[..4]);
            key.odd[i].copy_from_slice(&pair[4..]);
            key.sbox[len - 1 - i] = RS.map(|row| {
                (0..8)
                    .fold(0, |sum, column| sum ^ multiply(row[column], pair[column], RS_POLYNOMIAL))
            });
        }
        Ok(key)
    }

    /// The specification's Me, which makes the subkeys together with [`odd`](Self::odd).
    pub(super) fn even(&self) -> &[[u8; 4]] {
        &self.even[..self.len]
    }

    /// The specification's Mo.
    pub(super) fn odd(&self) -> &[[u8; 4]] {
        &self.odd[..self.len]
    }

    /// The specification's S, which makes the S-boxes.
    pub(super) fn sbox(&self) -> &[[u8; 4]] {
        &self.sbox[..self.len]
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        self.even.zeroize();
        self.odd.zeroize();
        self.sbox.zeroize();
    }
}
