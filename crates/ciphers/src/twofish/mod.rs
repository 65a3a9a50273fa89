//! Twofish (Schneier, Kelsey, Whiting, Wagner, Hall and Ferguson, 1998).

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod key;
mod portable;
mod tables;

use crate::cpu::Cpu;
use crate::ctr::ctr_through_ecb;
#[cfg(target_arch = "x86_64")]
use crate::sliced::Lookup;
use crate::{BlockCipher, Kernel, KeyLengthError};
use key::Key;
use portable::{Scalar, Schedule};

const BLOCK_LEN: usize = 16;

/// Twofish, with a key of 16, 24 or 32 bytes and blocks of 16.
pub struct Twofish(Backend);

enum Backend {
    Portable(Box<Schedule>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Box<avx2::Sliced>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Box<avx512::Sliced>),
}

impl Twofish {
    fn ecb<const DECRYPT: bool>(&self, input: &[u8], output: &mut [u8]) {
        assert_eq!(input.len(), output.len(), "input and output differ in length");
        assert!(input.len().is_multiple_of(BLOCK_LEN), "input is not a whole number of blocks");
        match &self.0 {
            Backend::Portable(schedule) => schedule.ecb::<DECRYPT>(input, output),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(sliced) => sliced.ecb::<DECRYPT>(input, output),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(sliced) => sliced.ecb::<DECRYPT>(input, output),
        }
    }
}

impl BlockCipher for Twofish {
    fn new(key: &[u8], cap: Kernel) -> Result<Self, KeyLengthError> {
        let key = Key::new(key)?;
        Ok(Twofish(match Cpu::detect(cap) {
            Cpu::Portable => Backend::Portable(Schedule::new(&key)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(cpu) => Backend::Avx2(avx2::Sliced::new(cpu, &key)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(cpu) => Backend::Avx512(avx512::Sliced::new(cpu, Lookup::best(cpu), &key)),
        }))
    }

    fn block_len(&self) -> usize {
        BLOCK_LEN
    }

    fn kernel(&self) -> Kernel {
        match self.0 {
            Backend::Portable(_) => Kernel::Portable,
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(_) => Kernel::Avx2,
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(_) => Kernel::Avx512,
        }
    }

    fn encrypt(&self, input: &[u8], output: &mut [u8]) {
        self.ecb::<false>(input, output);
    }

    fn decrypt(&self, input: &[u8], output: &mut [u8]) {
        self.ecb::<true>(input, output);
    }

    fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]) {
        match &self.0 {
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(sliced) => sliced.ctr(counter, input, output),
            _ => ctr_through_ecb::<BLOCK_LEN>(counter, input, output, |i, o| self.encrypt(i, o)),
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
#[test]
fn both_lookups_match_portable() {
    crate::sliced::check_both_lookups(|cpu, lookup, key| {
        Twofish(Backend::Avx512(avx512::Sliced::new(cpu, lookup, &Key::new(key).unwrap())))
    });
}
