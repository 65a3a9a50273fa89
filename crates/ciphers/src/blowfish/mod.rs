//! Blowfish (Schneier, 1993).

mod portable;

use crate::ctr::ctr_through_ecb;
use crate::{BlockCipher, Kernel, KeyLengthError};
use portable::Schedule;

const BLOCK_LEN: usize = 8;

/// Blowfish, with a key of 1 to 72 bytes and blocks of 8.
pub struct Blowfish(Box<Schedule>);

impl BlockCipher for Blowfish {
    fn new(key: &[u8], _cap: Kernel) -> Result<Self, KeyLengthError> {
        if !(1..=72).contains(&key.len()) {
            return Err(KeyLengthError {
                cipher: "Blowfish",
                allowed: "1 to 72",
                found: key.len(),
            });
        }
        Ok(Blowfish(Schedule::new(key)))
    }

    fn block_len(&self) -> usize {
        BLOCK_LEN
    }

    fn kernel(&self) -> Kernel {
        Kernel::Portable
    }

    fn encrypt(&self, input: &[u8], output: &mut [u8]) {
        self.0.ecb::<false>(input, output);
    }

    fn decrypt(&self, input: &[u8], output: &mut [u8]) {
        self.0.ecb::<true>(input, output);
    }

    fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]) {
        ctr_through_ecb::<BLOCK_LEN>(counter, input, output, |i, o| self.encrypt(i, o));
    }
}
