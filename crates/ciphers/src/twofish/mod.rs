//! Twofish (Schneier, Kelsey, Whiting, Wagner, Hall and Ferguson, 1998).

mod key;
mod portable;
mod tables;

use crate::ctr::ctr_through_ecb;
use crate::{BlockCipher, Kernel, KeyLengthError};
use key::Key;

const BLOCK_LEN: usize = 16;

/// Twofish, with a key of 16, 24 or 32 bytes and blocks of 16.
pub struct Twofish(Box<portable::Schedule>);

impl BlockCipher for Twofish {
    fn new(key: &[u8], _cap: Kernel) -> Result<Self, KeyLengthError> {
        Ok(Twofish(portable::Schedule::new(&Key::new(key)?)))
    }

    fn block_len(&self) -> usize {
        BLOCK_LEN
    }

    fn kernel(&self) -> Kernel {
        Kernel::Portable
    }

    fn encrypt(&self, input: &[u8], output: &mut [u8]) {
        self.0.encrypt(input, output);
    }

    fn decrypt(&self, input: &[u8], output: &mut [u8]) {
        self.0.decrypt(input, output);
    }

    fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]) {
        ctr_through_ecb::<BLOCK_LEN>(counter, input, output, |i, o| self.encrypt(i, o));
    }
}
