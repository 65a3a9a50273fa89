//! DES and Triple DES (FIPS 46-3).

mod portable;
mod schedule;
mod tables;

use zeroize::Zeroizing;

use crate::{BlockCipher, Kernel, KeyLengthError};

const BLOCK_LEN: usize = 8;

/// DES, with a key of 8 bytes. Parity bits are ignored, and weak keys are accepted.
///
/// Its 56-bit key can be found by brute force.
pub struct Des(Cascade);

/// Triple DES (encrypt, decrypt, encrypt), with a key of 24 bytes, or of 16 to use the first twice.
///
/// Parity bits are ignored. Keys with equal parts, which reduce it to DES, are accepted.
pub struct TripleDes(Cascade);

impl Des {
    fn expand(key: &[u8], cap: Kernel) -> Result<Des, KeyLengthError> {
        match key.as_chunks() {
            ([only], []) => Ok(Des(Cascade::new([only], cap))),
            _ => Err(KeyLengthError { cipher: "DES", allowed: "8", found: key.len() }),
        }
    }
}

impl TripleDes {
    fn expand(key: &[u8], cap: Kernel) -> Result<TripleDes, KeyLengthError> {
        match key.as_chunks() {
            ([k1, k2], []) => Ok(TripleDes(Cascade::new([k1, k2, k1], cap))),
            ([k1, k2, k3], []) => Ok(TripleDes(Cascade::new([k1, k2, k3], cap))),
            _ => {
                Err(KeyLengthError { cipher: "Triple DES", allowed: "16 or 24", found: key.len() })
            }
        }
    }
}

macro_rules! impl_block_cipher {
    ($cipher:ty) => {
        impl BlockCipher for $cipher {
            fn new(key: &[u8], cap: Kernel) -> Result<Self, KeyLengthError> {
                Self::expand(key, cap)
            }

            fn block_len(&self) -> usize {
                BLOCK_LEN
            }

            fn kernel(&self) -> Kernel {
                Kernel::Portable
            }

            fn encrypt(&self, input: &[u8], output: &mut [u8]) {
                check(input, output);
                self.0.forward.ecb(input, output);
            }

            fn decrypt(&self, input: &[u8], output: &mut [u8]) {
                check(input, output);
                self.0.backward.ecb(input, output);
            }

            fn ctr(&self, counter: u128, input: &[u8], output: &mut [u8]) {
                let mut counter = counter as u64;
                crate::batch::in_batches::<32>(input, output, |input, output| {
                    let blocks = [0, 1, 2, 3].map(|i| counter.wrapping_add(i).to_be_bytes());
                    self.0.forward.ecb(blocks.as_flattened(), output);
                    output.iter_mut().zip(input).for_each(|(pad, byte)| *pad ^= byte);
                    counter = counter.wrapping_add(4);
                });
            }
        }
    };
}

impl_block_cipher!(Des);
impl_block_cipher!(TripleDes);

fn check(input: &[u8], output: &[u8]) {
    assert_eq!(input.len(), output.len(), "input and output differ in length");
    assert!(input.len().is_multiple_of(BLOCK_LEN), "not a whole number of blocks");
}

/// Passes of DES that encrypt and decrypt in turn.
struct Cascade {
    forward: portable::Keys,
    backward: portable::Keys,
}

impl Cascade {
    fn new<const N: usize>(keys: [&[u8; 8]; N], _cap: Kernel) -> Cascade {
        let mut passes = Zeroizing::new([[0; 16]; N]);
        for (i, (key, pass)) in keys.into_iter().zip(passes.iter_mut()).enumerate() {
            schedule::expand(key, pass);
            if i % 2 == 1 {
                pass.reverse();
            }
        }
        let forward = portable::Keys::new(&*passes);
        passes.as_flattened_mut().reverse();
        Cascade { forward, backward: portable::Keys::new(&*passes) }
    }
}
