//! The key of one age file's chunks.

use std::fmt;

use aws_lc_rs::hkdf;
use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use super::stream::Stream;
use super::{CIPHER_NAME, FILE_KEY_LEN, GEOMETRY, NONCE_LEN, header};
use crate::envelope::FileKey;
use crate::payload::fill_random;
use crate::{Codec, Direction, Format, Geometry, Key, KeyError, Recipients};

/// An age file's key and nonce. It is wiped on drop.
pub(super) struct PayloadKey {
    pub(super) file_key: FileKey,
    pub(super) nonce: [u8; NONCE_LEN],
}

impl PayloadKey {
    /// A fresh key and nonce. One pair must never meet two different plaintexts.
    pub(super) fn random() -> PayloadKey {
        let mut key = PayloadKey { file_key: FileKey::default(), nonce: [0; NONCE_LEN] };
        fill_random(key.file_key.as_mut_slice());
        fill_random(&mut key.nonce);
        key
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<PayloadKey> {
        let (file_key, nonce) = bytes.split_first_chunk::<FILE_KEY_LEN>()?;
        let mut key = PayloadKey { file_key: FileKey::default(), nonce: nonce.try_into().ok()? };
        key.file_key.copy_from_slice(file_key);
        Some(key)
    }

    pub(super) fn derive(&self, salt: &[u8], label: &[u8]) -> Zeroizing<[u8; 32]> {
        let mut key = Zeroizing::new([0; 32]);
        hkdf::Salt::new(hkdf::HKDF_SHA256, salt)
            .extract(&self.file_key[..])
            .expand(&[label], hkdf::HKDF_SHA256)
            .and_then(|okm| okm.fill(key.as_mut_slice()))
            .expect("the length is that of the hash");
        key
    }
}

impl Key for PayloadKey {
    fn format(&self) -> Format {
        Format::Age
    }

    fn cipher_name(&self) -> &'static str {
        CIPHER_NAME
    }

    fn geometry(&self, _: Direction) -> Geometry {
        GEOMETRY
    }

    fn codec(&self, direction: Direction, cap: Kernel) -> Box<dyn Codec> {
        Box::new(Stream::new(&self.derive(&self.nonce, b"payload"), direction, cap))
    }

    fn seal_header(&self, recipients: &Recipients) -> Result<Vec<u8>, KeyError> {
        header::seal_header(self, recipients)
    }

    fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&self.file_key[..], &self.nonce].concat())
    }
}

impl fmt::Debug for PayloadKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PayloadKey(..)")
    }
}
