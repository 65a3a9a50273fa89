//! All that is needed to convert one file's ciphertext.

use std::fmt;

use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use super::cipher::Mode;
use super::codec::ModeCodec;
use super::{Cipher, Padding};
use crate::{Codec, Direction, Ending, Format, Geometry, Key, KeyError, Recipients};

/// In place of a length of padding.
const UNKNOWN: u8 = u8::MAX;

/// A cipher with its key, IV and padding. It is wiped on drop.
#[derive(Clone)]
pub struct PayloadKey {
    pub(super) format: Format,
    pub(super) cipher: Cipher,
    pub(super) padding: Padding,
    /// The bytes of padding in the file, if a sample has shown them.
    pub(super) padding_len: Option<u8>,
    /// The key and then the IV, both of lengths that the cipher takes.
    secret: Zeroizing<Vec<u8>>,
}

impl PayloadKey {
    pub(super) fn new(format: Format, cipher: Cipher, padding: Padding, secret: &[u8]) -> Self {
        let secret = Zeroizing::new(secret.to_vec());
        PayloadKey { format, cipher, padding, padding_len: None, secret }
    }

    /// The cipher and its mode.
    pub fn cipher(&self) -> Cipher {
        self.cipher
    }

    pub(super) fn key_and_iv(&self) -> (&[u8], &[u8]) {
        self.secret.split_at(self.secret.len() - self.cipher.iv_len())
    }

    /// Whether each run needs the one before it to have been converted.
    pub(super) fn is_serial(&self, direction: Direction) -> bool {
        match self.cipher.mode {
            Mode::Ecb | Mode::Ctr => false,
            Mode::Cbc | Mode::Cfb | Mode::Cfb8 => direction == Direction::Encrypt,
            Mode::Ofb | Mode::Ofb8 | Mode::Stream => true,
        }
    }

    /// How many bytes of the ciphertext before it a run needs.
    pub(super) fn context_len(&self, direction: Direction) -> usize {
        let feeds_back = matches!(self.cipher.mode, Mode::Cbc | Mode::Cfb | Mode::Cfb8);
        if feeds_back && direction == Direction::Decrypt { self.cipher.block_len() } else { 0 }
    }

    /// Whether the ciphertext is always a whole number of blocks.
    pub(super) fn has_whole_blocks(&self) -> bool {
        self.cipher.needs_whole_blocks() || self.padding != Padding::None
    }

    /// Whether this is Triple DES with two passes that cancel out.
    pub(super) fn is_degenerate(&self) -> bool {
        let parts = self.key_and_iv().0.as_chunks::<8>().0;
        let without_parity = |part: [u8; 8]| part.map(|byte| byte & !1);
        self.cipher.family().starts_with("des-ede")
            && parts.windows(2).any(|pair| without_parity(pair[0]) == without_parity(pair[1]))
    }

    pub(crate) fn from_bytes(format: Format, bytes: &[u8]) -> Option<PayloadKey> {
        let (&padding_len, bytes) = bytes.split_first()?;
        let padding_len = (padding_len != UNKNOWN).then_some(padding_len);
        let mut fields = bytes.splitn(3, |&byte| byte == b' ');
        let mut name = || str::from_utf8(fields.next()?).ok();
        let (cipher, padding): (Cipher, _) = (name()?.parse().ok()?, name()?.parse().ok()?);
        let secret = fields.next()?;
        cipher.check_key_len(secret.len().checked_sub(cipher.iv_len())?).ok()?;
        Some(PayloadKey { padding_len, ..PayloadKey::new(format, cipher, padding, secret) })
    }
}

impl Key for PayloadKey {
    fn format(&self) -> Format {
        self.format
    }

    fn cipher_name(&self) -> &'static str {
        self.cipher.name()
    }

    /// Its chunks are blocks if it is padded, and otherwise bytes.
    fn geometry(&self, direction: Direction) -> Geometry {
        let (context, is_serial) = (self.context_len(direction) as u64, self.is_serial(direction));
        let unpadded = Geometry { context, is_serial, ..Geometry::PLAIN };
        if self.padding == Padding::None {
            return unpadded;
        }
        let is_never_empty = self.padding == Padding::Pkcs7;
        let ending = Ending::Padded { is_never_empty, known_len: self.padding_len.map(u64::from) };
        Geometry { plain_chunk: self.cipher.block_len() as u64, ending, ..unpadded }
    }

    fn codec(&self, direction: Direction, cap: Kernel) -> Box<dyn Codec> {
        Box::new(ModeCodec::new(self, direction, cap))
    }

    fn seal_header(&self, _: &Recipients) -> Result<Vec<u8>, KeyError> {
        Err(KeyError::Wrap("this format has no recipients".into()))
    }

    fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let names = format!("{} {} ", self.cipher, self.padding);
        Zeroizing::new(
            [&[self.padding_len.unwrap_or(UNKNOWN)], names.as_bytes(), &self.secret].concat(),
        )
    }
}

impl fmt::Debug for PayloadKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PayloadKey").field("cipher", &self.cipher).finish_non_exhaustive()
    }
}
