//! The part of the key schedule that every kernel shares. It indexes tables by secrets.

use zeroize::Zeroize;

use super::tables::{MDS_COLUMNS, Q, Q_BEFORE_KEY, Q_LAST, RS, RS_POLYNOMIAL, multiply};
use crate::KeyLengthError;

/// The three lists of words that key the function h: the specification's Me, Mo and S.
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
                row.iter().zip(pair).fold(0, |sum, (&a, &b)| sum ^ multiply(a, b, RS_POLYNOMIAL))
            });
        }
        Ok(key)
    }

    /// The words that make the S-boxes.
    pub(super) fn sbox_words(&self) -> &[[u8; 4]] {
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

#[derive(Default)]
pub(super) struct Subkeys {
    /// For the plaintext, then for the ciphertext.
    pub(super) whitening: [[u32; 4]; 2],
    /// In the order of encryption, then in that of decryption.
    pub(super) rounds: [[[u32; 2]; 16]; 2],
}

impl Subkeys {
    /// Works in place, so that no copy is left on the stack.
    pub(super) fn expand(&mut self, key: &Key) {
        let h =
            |x, words: &[_; 4]| (0..4).fold(0, |sum, i| sum ^ h_column(i, x, &words[..key.len]));
        let whitening = self.whitening.as_flattened_mut().as_chunks_mut().0;
        for (i, pair) in (0..).zip(whitening.iter_mut().chain(&mut self.rounds[0])) {
            let [a, b] = pht(h(2 * i, &key.even), h(2 * i + 1, &key.odd).rotate_left(8));
            *pair = [a, b.rotate_left(9)];
        }
        self.rounds[1] = self.rounds[0];
        self.rounds[1].reverse();
    }

    /// The whitening of the input, the rounds' subkeys, and the whitening of the output.
    #[inline(always)]
    pub(super) fn in_order<const DECRYPT: bool>(&self) -> (&[u32; 4], &[[u32; 2]; 16], &[u32; 4]) {
        let direction = usize::from(DECRYPT);
        (&self.whitening[direction], &self.rounds[direction], &self.whitening[1 - direction])
    }
}

impl Drop for Subkeys {
    fn drop(&mut self) {
        self.whitening.zeroize();
        self.rounds.zeroize();
    }
}

/// What byte `column` of its input contributes to the function h.
pub(super) fn h_column(column: usize, mut x: u8, words: &[[u8; 4]]) -> u32 {
    for (word, &q) in words.iter().zip(&Q_BEFORE_KEY[column]).rev() {
        x = Q[q][usize::from(x)] ^ word[column];
    }
    MDS_COLUMNS[column][usize::from(Q[Q_LAST[column]][usize::from(x)])]
}

/// The pseudo-Hadamard transform.
#[inline(always)]
pub(super) fn pht(a: u32, b: u32) -> [u32; 2] {
    let sum = a.wrapping_add(b);
    [sum, sum.wrapping_add(b)]
}
