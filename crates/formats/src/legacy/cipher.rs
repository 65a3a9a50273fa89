//! Ciphers and modes under OpenSSL's names.

use std::fmt;
use std::str::FromStr;

use shoal_ciphers::{BlockCipher, Kernel};

use super::SettingError;
use super::algorithms::{Algorithm, BLOCK_CIPHERS, STREAM_CIPHERS};

/// A cipher in a mode, such as `bf-cbc`.
#[derive(Clone, Copy)]
pub struct Cipher {
    pub(super) algorithm: &'static Algorithm,
    pub(super) mode: Mode,
    name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Cbc,
    Ecb,
    Cfb,
    Cfb8,
    Ofb,
    Ofb8,
    Ctr,
    /// RC4's, which has no blocks.
    Stream,
}

const ALIASES: &[(&str, &str)] = &[
    ("aes128", "aes-128-cbc"),
    ("aes192", "aes-192-cbc"),
    ("aes256", "aes-256-cbc"),
    ("bf", "bf-cbc"),
    ("blowfish", "bf-cbc"),
    ("des", "des-cbc"),
    ("des3", "des-ede3-cbc"),
    ("des-ede", "des-ede-ecb"),
    ("des-ede3", "des-ede3-ecb"),
];

/// How the names of OpenSSL's other ciphers start.
const LACKING: &[&str] =
    &["aria", "camellia", "cast", "chacha", "desx", "idea", "rc2", "rc5", "seed", "sm4"];
const LACKING_MODES: &[&str] = &["-cfb1", "-ccm", "-gcm", "-ocb", "-wrap", "-xts"];

impl Cipher {
    /// What `openssl` files are written with unless a cipher is named: `aes-256-cbc`.
    pub(super) const DEFAULT: Cipher = BLOCK_CIPHERS[0][0];

    pub(super) const fn new(name: &'static str, algorithm: &'static Algorithm, mode: Mode) -> Self {
        Cipher { algorithm, mode, name }
    }

    /// Every cipher in every mode.
    pub fn all() -> impl Iterator<Item = Cipher> {
        BLOCK_CIPHERS.iter().copied().flatten().chain(STREAM_CIPHERS).copied()
    }

    /// The full name, with its mode.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The name without its mode.
    pub(super) fn family(self) -> &'static str {
        let split = self.name.rsplit_once('-').filter(|_| self.mode != Mode::Stream);
        split.map_or(self.name, |(family, _)| family)
    }

    /// Every name, in few words.
    pub(super) fn choices() -> String {
        let list = |names: &mut dyn Iterator<Item = &str>| names.collect::<Vec<_>>().join(", ");
        let streams = list(&mut STREAM_CIPHERS.iter().map(|cipher| cipher.name));
        let families = list(&mut BLOCK_CIPHERS.iter().map(|modes| modes[0].family()));
        let modes = list(&mut BLOCK_CIPHERS[0].iter().map(|it| &it.name[it.family().len()..]));
        format!("{streams}, or one of {families} with one of {modes}")
    }

    /// Whether `openssl enc` has it.
    pub fn is_in_openssl(self) -> bool {
        self.algorithm.openssl_modes.contains(&self.mode)
    }

    /// Bytes in a block: 1 for RC4.
    pub fn block_len(self) -> usize {
        self.algorithm.block_len
    }

    /// Bytes in its IV: 0 if it has none.
    pub fn iv_len(self) -> usize {
        if matches!(self.mode, Mode::Ecb | Mode::Stream) { 0 } else { self.block_len() }
    }

    /// Bytes in the key that `openssl enc` derives, or would.
    pub fn key_len(self) -> usize {
        self.algorithm.key_len
    }

    /// Whether the mode converts only whole blocks.
    pub(super) fn needs_whole_blocks(self) -> bool {
        matches!(self.mode, Mode::Ecb | Mode::Cbc)
    }

    pub(super) fn check_key_len(self, found: usize) -> Result<(), SettingError> {
        let allowed = match self.algorithm.key_lens {
            _ if found == self.key_len() => return Ok(()),
            Some((_, fits)) if fits(found) => return Ok(()),
            Some((allowed, _)) => allowed.into(),
            None => self.key_len().to_string(),
        };
        Err(match (self.family(), found) {
            ("des-ede3", 16) => SettingError::TwoKeysForThree(self),
            _ => SettingError::KeyLength { cipher: self, allowed, found },
        })
    }

    /// The block cipher under `key`, or `None` for RC4.
    pub(super) fn expand(self, key: &[u8], cap: Kernel) -> Option<Box<dyn BlockCipher>> {
        self.algorithm.expand.map(|expand| expand(key, cap))
    }
}

impl PartialEq for Cipher {
    fn eq(&self, other: &Cipher) -> bool {
        self.name == other.name
    }
}

impl Eq for Cipher {}

impl fmt::Debug for Cipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cipher").field(&self.name).finish()
    }
}

impl FromStr for Cipher {
    type Err = SettingError;

    /// Takes a full name or one of OpenSSL's short ones, in either case.
    fn from_str(given: &str) -> Result<Cipher, SettingError> {
        let name = given.trim_start_matches('-').to_ascii_lowercase().replace("blowfish-", "bf-");
        let full = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(&*name, |pair| pair.1);
        Cipher::all().find(|cipher| cipher.name == full).ok_or_else(|| {
            let is_lacking = LACKING.iter().any(|start| name.starts_with(start))
                || LACKING_MODES.iter().any(|end| name.ends_with(end));
            if is_lacking {
                SettingError::LackingCipher(given.into())
            } else {
                SettingError::UnknownCipher(given.into())
            }
        })
    }
}

impl fmt::Display for Cipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
