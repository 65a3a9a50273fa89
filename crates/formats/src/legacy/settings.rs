//! What the user says about a file.

use std::fmt;

use super::cipher::Mode;
use super::derive::{DEFAULT_ROUNDS, Derivation, MAX_ROUNDS};
use super::header::{MAX_SALT_LEN, SALT_LEN};
use super::{Cipher, Digest, Padding, SettingError};

/// The settings of `openssl enc` or of raw ciphertext.
///
/// One that is not given is searched for when reading, and is OpenSSL's default when writing.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The cipher and its mode.
    pub cipher: Option<Cipher>,
    /// The digest that derives the key from the passphrase.
    pub digest: Option<Digest>,
    /// Whether the derivation is PBKDF2.
    pub pbkdf2: bool,
    /// The rounds of PBKDF2, which they imply.
    pub rounds: Option<u32>,
    /// A salt that the file does not store.
    pub salt: Option<Vec<u8>>,
    /// Bytes of salt, for PBKDF2.
    pub salt_len: Option<usize>,
    /// Whether the key is derived without a salt.
    pub no_salt: bool,
    /// Bytes of key to derive, for Blowfish, Twofish and RC4.
    pub key_len: Option<usize>,
    /// The IV that goes with a key.
    pub iv: Option<Vec<u8>>,
    /// The padding. By default ECB and CBC have PKCS #7, and the other modes none.
    pub padding: Option<Padding>,
    /// Whether the file is base64. When reading, that is also detected.
    pub base64: bool,
}

impl Settings {
    /// Checks the settings that go with a passphrase.
    pub(super) fn check_derived(&self) -> Result<(), SettingError> {
        if self.iv.is_some() {
            return Err(SettingError::Conflict(
                "--iv",
                "a passphrase, from which the IV is derived",
            ));
        }
        if self.rounds.is_some_and(|rounds| !(1..=MAX_ROUNDS).contains(&rounds)) {
            return Err(SettingError::Rounds);
        }
        let salt_lens = [self.salt.as_ref().map(Vec::len), self.salt_len];
        if let Some(&len) = salt_lens.iter().flatten().find(|&&len| len == 0 || len > MAX_SALT_LEN)
        {
            return Err(SettingError::SaltLength(len));
        }
        match (salt_lens, self.no_salt) {
            ([Some(_), _], true) => return Err(SettingError::Conflict("--salt", "--nosalt")),
            ([_, Some(_)], true) => {
                return Err(SettingError::Conflict("--salt-length", "--nosalt"));
            }
            ([Some(given), Some(len)], _) if given > len => return Err(SettingError::SaltTooLong),
            _ => {}
        }
        match (self.cipher, self.key_len) {
            (Some(cipher), Some(len)) => cipher.check_key_len(len),
            (None, Some(len)) if Cipher::all().all(|cipher| cipher.check_key_len(len).is_err()) => {
                Err(SettingError::KeyLengthFitsNone(len))
            }
            _ => Ok(()),
        }
    }

    /// Checks that nothing is set that concerns only a passphrase.
    pub(super) fn check_keyed(&self) -> Result<(), SettingError> {
        let flags = [
            ("--md", self.digest.is_some()),
            ("--pbkdf2", self.pbkdf2),
            ("--iter", self.rounds.is_some()),
            ("--salt", self.salt.is_some()),
            ("--salt-length", self.salt_len.is_some()),
            ("--key-length", self.key_len.is_some()),
        ];
        match flags.into_iter().find(|&(_, is_set)| is_set) {
            Some((flag, _)) => Err(SettingError::Conflict(flag, "a key, which is not derived")),
            None => Ok(()),
        }
    }

    pub(super) fn check_padding(&self) -> Result<(), SettingError> {
        match self.cipher {
            Some(cipher) if !self.allows(cipher) => Err(SettingError::PaddedStream(cipher)),
            _ => Ok(()),
        }
    }

    /// Whether `cipher` can have the padding.
    pub(super) fn allows(&self, cipher: Cipher) -> bool {
        cipher.mode != Mode::Stream || self.padding_for(cipher) == Padding::None
    }

    pub(super) fn padding_for(&self, cipher: Cipher) -> Padding {
        self.padding.unwrap_or(Padding::usual_for(cipher))
    }

    /// The derivation that `openssl enc` would use with these flags.
    pub(super) fn derivation(&self) -> Derivation {
        let rounds = self.rounds.or(self.pbkdf2.then_some(DEFAULT_ROUNDS));
        Derivation { digest: self.digest.unwrap_or(Digest::Sha256), rounds }
    }

    /// The bytes of salt, if the user has said: 8 at least for a salt that is given.
    pub(super) fn known_salt_len(&self) -> Option<usize> {
        self.salt_len.or(self.salt.as_ref().map(|salt| salt.len().max(SALT_LEN)))
    }

    /// The salt that is given, filled with zeros as OpenSSL fills it.
    pub(super) fn filled_salt(&self) -> Option<Vec<u8>> {
        let mut salt = self.salt.clone()?;
        salt.resize(self.known_salt_len()?, 0);
        Some(salt)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("cipher", &self.cipher).finish_non_exhaustive()
    }
}
