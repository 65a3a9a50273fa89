//! ChaCha20-Poly1305 (RFC 8439) for long messages, on AVX-512.
//!
//! This is only the fast half of an AEAD: it takes whole batches and no associated data. Its
//! caller's library is the portable twin, and does all the rest.

#[cfg(target_arch = "x86_64")]
mod chacha20;
#[cfg(target_arch = "x86_64")]
mod poly1305;

use zeroize::Zeroizing;

use crate::Kernel;
#[cfg(target_arch = "x86_64")]
use crate::cpu::{Cpu, Ifma};

/// No other architecture can make the token.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
enum Ifma {}

/// A ChaCha20-Poly1305 key. It is wiped on drop. No address or branch depends on a secret.
pub struct WideChaChaPoly {
    key: Box<Zeroizing<[u8; 32]>>,
    cpu: Ifma,
}

const BATCH_LEN: usize = 1024;

impl WideChaChaPoly {
    /// None unless `cap` allows AVX-512, and the CPU has it with IFMA.
    pub fn new(key: &[u8; 32], cap: Kernel) -> Option<WideChaChaPoly> {
        let mut cipher = WideChaChaPoly { cpu: detect(cap)?, key: Box::default() };
        cipher.key.copy_from_slice(key);
        Some(cipher)
    }

    fn takes(len: usize) -> bool {
        len.is_multiple_of(BATCH_LEN) && len <= 1 << 30
    }

    /// Encrypts or decrypts `input` into `output`.
    ///
    /// # Panics
    ///
    /// If the lengths differ, or are not a multiple of 1 KiB up to 1 GiB.
    pub fn apply(&self, nonce: &[u8; 12], input: &[u8], output: &mut [u8]) {
        assert!(Self::takes(input.len()) && input.len() == output.len());
        self.xor(nonce, 1, input.as_chunks().0, output.as_chunks_mut().0);
    }

    /// The tag of `cipher_text`. Compare it in constant time.
    ///
    /// # Panics
    ///
    /// If the length is not a multiple of 1 KiB up to 1 GiB.
    pub fn tag(&self, nonce: &[u8; 12], cipher_text: &[u8]) -> [u8; 16] {
        assert!(Self::takes(cipher_text.len()));
        let mut keystream = Zeroizing::new([[0; BATCH_LEN]]);
        self.xor(nonce, 0, &[[0; BATCH_LEN]], &mut *keystream);
        let key = keystream[0].first_chunk().expect("a batch is longer than a key");
        // The lengths of the associated data and of the message.
        self.mac(key, cipher_text.as_chunks().0, (cipher_text.len() as u128) << 64)
    }
}

type Batch = [u8; BATCH_LEN];

#[cfg(target_arch = "x86_64")]
fn detect(cap: Kernel) -> Option<Ifma> {
    match Cpu::detect(cap) {
        Cpu::Avx512(cpu) => cpu.with_ifma(),
        _ => None,
    }
}

#[cfg(target_arch = "x86_64")]
impl WideChaChaPoly {
    fn xor(&self, nonce: &[u8; 12], first_block: u32, input: &[Batch], output: &mut [Batch]) {
        // SAFETY: the token proves the features.
        unsafe { chacha20::xor(self.cpu, &self.key, nonce, first_block, input, output) }
    }

    fn mac(&self, key: &[u8; 32], message: &[Batch], last_block: u128) -> [u8; 16] {
        // SAFETY: the token proves the features.
        unsafe { poly1305::mac(self.cpu, key, message, last_block) }
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detect(_cap: Kernel) -> Option<Ifma> {
    None
}

#[cfg(not(target_arch = "x86_64"))]
impl WideChaChaPoly {
    fn xor(&self, _: &[u8; 12], _: u32, _: &[Batch], _: &mut [Batch]) {
        match self.cpu {}
    }

    fn mac(&self, _: &[u8; 32], _: &[Batch], _: u128) -> [u8; 16] {
        match self.cpu {}
    }
}

#[cfg(test)]
mod tests {
    use ::poly1305::Poly1305;
    use ::poly1305::universal_hash::KeyInit;

    use super::*;

    /// Real keys are random, and would never reach the largest limbs or the last subtraction.
    #[test]
    fn poly1305_carries_at_the_extremes() {
        let Some(cipher) = WideChaChaPoly::new(&[0; 32], Kernel::Avx512) else {
            return eprintln!("SKIPPED: this CPU has no AVX-512 with IFMA");
        };
        let check = |r: u128, s: u128, message: &[Batch], last: u128| {
            let key: [u8; 32] = [r.to_le_bytes(), s.to_le_bytes()].concat().try_into().unwrap();
            let whole = [message.as_flattened(), &last.to_le_bytes()].concat();
            let expected = Poly1305::new(&key.into()).compute_unpadded(&whole);
            assert_eq!(cipher.mac(&key, message, last), expected[..], "{r:x} {s:x} {last:x}");
        };
        let bits = || (0..128).map(|bit| 1_u128 << bit);
        let edges: Vec<_> = bits().flat_map(|bit| [bit, bit - 1, !bit]).chain([!0]).collect();
        for (&r, fill) in edges.iter().flat_map(|r| [0, 0x80, 0xff].map(|fill| (r, fill))) {
            for batches in 0..4 {
                check(r, !0, &vec![[fill; BATCH_LEN]; batches], u128::from_le_bytes([fill; 16]));
            }
        }
        // With r = 1 the sum is that of the blocks, which here crosses the modulus a step at a time.
        let mut message = [0; BATCH_LEN];
        message[..32].fill(0xff);
        for step in 0..200 {
            check(1, 0, &[message], !step);
            check(2, 0, &[], !step);
        }
    }
}
