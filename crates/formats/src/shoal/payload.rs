//! The key of one file's chunks, and what is derived from it.

use std::fmt;

use aws_lc_rs::hkdf;
use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use super::aes_gcm::AesGcm;
use super::classic::EncryptThenMac;
use super::{CHUNK_LEN, COMMITMENT_LEN, GEOMETRY, KEY_LEN, SALT_LEN, Suite};
use crate::payload::fill_random;
use crate::{Codec, Direction, Format, Geometry, Key, KeyError, Recipients};

/// All that is needed to convert the chunks of one file, and of no other. It is wiped on drop.
#[derive(Clone)]
pub struct PayloadKey {
    pub(super) suite: Suite,
    pub(super) file_key: Box<Zeroizing<[u8; KEY_LEN]>>,
    pub(super) salt: [u8; SALT_LEN],
}

impl PayloadKey {
    /// A fresh key and salt. One pair must never meet two different plaintexts.
    pub fn random(suite: Suite) -> PayloadKey {
        let mut key = PayloadKey::new(suite, &[0; KEY_LEN], &[0; SALT_LEN]);
        fill_random(key.file_key.as_mut_slice());
        fill_random(&mut key.salt);
        key
    }

    /// A key from its parts.
    pub fn new(suite: Suite, file_key: &[u8; KEY_LEN], salt: &[u8; SALT_LEN]) -> PayloadKey {
        let mut key = PayloadKey { suite, file_key: Box::default(), salt: *salt };
        key.file_key.copy_from_slice(file_key);
        key
    }

    /// The key of a file whose envelope is shared with the rest of its batch.
    pub(super) fn in_batch(suite: Suite, shared: &[u8; KEY_LEN], salt: &[u8; SALT_LEN]) -> Self {
        PayloadKey::new(suite, &expand(shared, &[b"shoal/v1 batch\0", salt]), salt)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<PayloadKey> {
        let (file_key, rest) = bytes.split_first_chunk()?;
        let (salt, name) = rest.split_first_chunk()?;
        Some(PayloadKey::new(Suite::from_name(str::from_utf8(name).ok()?)?, file_key, salt))
    }

    /// The suite that this key is for.
    pub fn suite(&self) -> Suite {
        self.suite
    }

    /// The value in the header that ties the file to this key, suite and salt.
    pub fn commitment(&self) -> [u8; COMMITMENT_LEN] {
        match self.suite.classic() {
            None => AesGcm::commitment(self),
            Some(_) => EncryptThenMac::commitment(self),
        }
    }

    /// Expands the file key for the purpose that `label` names.
    pub(super) fn derive<const N: usize>(&self, label: &str) -> Zeroizing<[u8; N]> {
        let intro = super::header::intro(self.suite);
        expand(&self.file_key, &[label.as_bytes(), &[0], &self.salt, intro.as_bytes()])
    }
}

impl Key for PayloadKey {
    fn format(&self) -> Format {
        Format::Shoal
    }

    fn cipher_name(&self) -> &'static str {
        self.suite.name()
    }

    fn geometry(&self, _: Direction) -> Geometry {
        match self.suite.classic().and_then(|classic| classic.step_chunks) {
            Some(chunks) => Geometry { step_len: chunks * CHUNK_LEN as u64, ..GEOMETRY },
            None => GEOMETRY,
        }
    }

    fn codec(&self, direction: Direction, cap: Kernel) -> Box<dyn Codec> {
        match self.suite.classic() {
            None => Box::new(AesGcm::new(self, direction)),
            Some(classic) => Box::new(EncryptThenMac::new(self, direction, classic, cap)),
        }
    }

    fn seal_header(&self, recipients: &Recipients) -> Result<Vec<u8>, KeyError> {
        super::header::seal_header(self, recipients)
    }

    fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&self.file_key[..], &self.salt, self.suite.name().as_bytes()].concat())
    }
}

impl fmt::Debug for PayloadKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PayloadKey").field("suite", &self.suite).finish_non_exhaustive()
    }
}

/// HKDF-Expand with SHA-512. The key is uniformly random, so there is no extract step.
fn expand<const N: usize>(key: &[u8; KEY_LEN], info: &[&[u8]]) -> Zeroizing<[u8; N]> {
    struct Len(usize);
    impl hkdf::KeyType for Len {
        fn len(&self) -> usize {
            self.0
        }
    }
    let mut output = Zeroizing::new([0; N]);
    hkdf::Prk::new_less_safe(hkdf::HKDF_SHA512, key)
        .expand(info, Len(N))
        .and_then(|okm| okm.fill(output.as_mut_slice()))
        .expect("the length is far below HKDF's limit");
    output
}
