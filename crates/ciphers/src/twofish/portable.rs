//! Twofish in plain Rust. It indexes its tables by secrets.

use zeroize::Zeroize;

use super::BLOCK_LEN;
use super::key::{Key, Subkeys, h_column, pht};
use crate::batch::in_batches;

/// Half of a block.
type Half = (u32, u32);

/// The cipher on 32-bit words, given its subkeys and S-boxes.
pub(super) trait Scalar {
    fn subkeys(&self) -> &Subkeys;

    /// S-box `column` at `x`, times that column of the MDS matrix.
    fn column(&self, column: usize, x: u8) -> u32;

    /// The function g of `word` rotated left by `rotation` bytes.
    #[inline(always)]
    fn g(&self, word: u32, rotation: usize) -> u32 {
        (0..4).fold(0, |sum, i| sum ^ self.column((i + rotation) % 4, (word >> (8 * i)) as u8))
    }

    /// Returns the half `(c, d)` after a round that reads `(a, b)`.
    #[inline(always)]
    fn round<const DECRYPT: bool>(&self, (a, b): Half, (c, d): Half, subkeys: &[u32; 2]) -> Half {
        let f = pht(self.g(a, 0), self.g(b, 1));
        let f = [f[0].wrapping_add(subkeys[0]), f[1].wrapping_add(subkeys[1])];
        if DECRYPT {
            (c.rotate_left(1) ^ f[0], (d ^ f[1]).rotate_right(1))
        } else {
            ((c ^ f[0]).rotate_right(1), d.rotate_left(1) ^ f[1])
        }
    }

    fn ecb<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        let (before, rounds, after) = self.subkeys().in_order::<DECRYPT>();
        in_batches::<BLOCK_LEN>(input, output, |input, output| {
            let word = |i: usize| u32::from_le_bytes(input.as_chunks().0[i]) ^ before[i];
            let (mut left, mut right) = ((word(0), word(1)), (word(2), word(3)));
            for [even, odd] in rounds.as_chunks().0 {
                right = self.round::<DECRYPT>(left, right, even);
                left = self.round::<DECRYPT>(right, left, odd);
            }
            let words = [right.0, right.1, left.0, left.1].into_iter().zip(after);
            for (output, (word, subkey)) in output.as_chunks_mut().0.iter_mut().zip(words) {
                *output = (word ^ subkey).to_le_bytes();
            }
        });
    }
}

pub(super) struct Schedule {
    subkeys: Subkeys,
    columns: [[u32; 256]; 4],
}

impl Schedule {
    pub(super) fn new(key: &Key) -> Box<Schedule> {
        let mut schedule = Box::new(Schedule { subkeys: Subkeys::default(), columns: [[0; _]; _] });
        schedule.subkeys.expand(key);
        for (column, table) in schedule.columns.iter_mut().enumerate() {
            for (x, entry) in table.iter_mut().enumerate() {
                *entry = h_column(column, x as u8, key.sbox_words());
            }
        }
        schedule
    }
}

impl Scalar for Schedule {
    #[inline(always)]
    fn subkeys(&self) -> &Subkeys {
        &self.subkeys
    }

    #[inline(always)]
    fn column(&self, column: usize, x: u8) -> u32 {
        self.columns[column][usize::from(x)]
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.columns.zeroize();
    }
}
