//! Settings and a secret that fit each other, ready to write a file or to open one.

use std::fmt;

use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use super::header::{MAGIC, SALT_LEN};
use super::search::{self, Sample};
use super::{Cipher, GivenKey, OpenError, PayloadKey, SettingError, Settings, Spellings};
use crate::Format;
use crate::payload::fill_random;

/// What a file's key comes from.
#[derive(Clone, Debug)]
pub enum Secret {
    /// A passphrase, from which the key and the IV are derived.
    Passphrase(Spellings),
    /// The key itself.
    Key(GivenKey),
}

/// Checked settings with their secret. One recipe serves any number of files.
#[derive(Clone, Debug)]
pub struct Recipe {
    settings: Settings,
    source: KeySource,
    /// Such a key may open a file, but protects none.
    has_blank_key: bool,
    warnings: Vec<String>,
}

#[derive(Clone, Debug)]
enum KeySource {
    Derived(Spellings),
    Given(PayloadKey),
}

/// The settings that a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// The flags that select them, and any quirk of the passphrase.
    pub flags: String,
    /// What speaks for them, and how sure that is.
    pub evidence: String,
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.flags, self.evidence)
    }
}

/// A file whose settings are known.
#[derive(Debug)]
pub struct Opened {
    /// The key of its payload.
    pub key: PayloadKey,
    /// Where the payload starts.
    pub header_len: usize,
    /// The settings, if a search found them.
    pub matched: Option<Match>,
    /// What the user should be told about this file.
    pub warnings: Vec<String>,
}

impl Recipe {
    /// Checks all that can be checked without a file.
    pub fn new(format: Format, settings: Settings, secret: Secret) -> Result<Recipe, SettingError> {
        settings.check_padding()?;
        let mut warnings = Vec::new();
        let has_blank_key = matches!(&secret, Secret::Key(key) if key.is_blank());
        let source = match (secret, format) {
            (Secret::Passphrase(spellings), Format::Openssl) => {
                settings.check_derived()?;
                KeySource::Derived(spellings)
            }
            (Secret::Passphrase(_), _) => return Err(SettingError::MissingKey),
            (Secret::Key(key), _) => {
                settings.check_keyed()?;
                KeySource::Given(given_key(format, &settings, &key, &mut warnings)?)
            }
        };
        Ok(Recipe { settings, source, has_blank_key, warnings })
    }

    /// The format that this recipe is for.
    pub fn format(&self) -> Format {
        match &self.source {
            KeySource::Derived(_) => Format::Openssl,
            KeySource::Given(key) => key.format,
        }
    }

    /// The settings as they were given.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What the user should be told about the recipe, for reading or for writing.
    pub fn warnings(&self, is_for_writing: bool) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        if let (KeySource::Derived(spellings), true) = (&self.source, is_for_writing) {
            if self.settings.salt.is_some() {
                warnings.push("the salt is not stored: decrypting needs the same --salt".into());
            }
            if spellings.differs_from_openssl() {
                warnings.push(
                    "`openssl enc -pass file:` would read another passphrase from this file: it \
                     keeps a carriage return or byte order mark, and stops at 1,023 bytes"
                        .into(),
                );
            }
        }
        warnings
    }

    /// Whether every file that is written gets the same key and IV.
    pub fn repeats_key(&self) -> bool {
        let has_fixed_salt = self.settings.no_salt || self.settings.salt.is_some();
        has_fixed_salt || matches!(self.source, KeySource::Given(_))
    }

    /// The key and the header of a new file, with a fresh salt unless the settings say otherwise.
    pub fn seal(&self) -> Result<(PayloadKey, Vec<u8>), SettingError> {
        let (settings, spellings) = match &self.source {
            KeySource::Derived(spellings) => (&self.settings, spellings),
            KeySource::Given(_) if self.has_blank_key => {
                return Err(SettingError::Conflict("an empty key", "a new file"));
            }
            KeySource::Given(key) => return Ok((key.clone(), Vec::new())),
        };
        if spellings.is_cut_at_first_letter() {
            let file = "a passphrase file in UTF-16 without a byte order mark";
            return Err(SettingError::Conflict(
                file,
                "a new file: only its first letter would count",
            ));
        }
        let cipher = settings.cipher.unwrap_or(Cipher::DEFAULT);
        let key_len = settings.key_len.unwrap_or(cipher.key_len());
        cipher.check_key_len(key_len)?;
        let (derivation, salt_len) = (settings.derivation(), settings.known_salt_len());
        if derivation.rounds.is_none() && salt_len.is_some_and(|len| len != SALT_LEN) {
            return Err(SettingError::SaltNeedsPbkdf2);
        }

        let mut header = Vec::new();
        let salt = if let Some(salt) = settings.filled_salt() {
            salt
        } else if settings.no_salt {
            Vec::new()
        } else {
            let mut salt = vec![0; salt_len.unwrap_or(SALT_LEN)];
            fill_random(&mut salt);
            header = [MAGIC, &salt].concat();
            salt
        };
        let secret = derivation.derive(&spellings.0[0].bytes, &salt, key_len + cipher.iv_len());
        let key = PayloadKey::new(Format::Openssl, cipher, settings.padding_for(cipher), &secret);
        Ok((key, header))
    }

    /// Settles the key of the file that `sample` is from. A search asks `go_on` as it goes.
    pub fn open(
        &self,
        sample: &Sample,
        cap: Kernel,
        go_on: &dyn Fn() -> bool,
    ) -> Result<Opened, OpenError> {
        match &self.source {
            KeySource::Derived(spellings) => {
                search::find(&self.settings, spellings, sample, cap, go_on)
            }
            KeySource::Given(key) => search::check(key, sample, cap),
        }
    }
}

fn given_key(
    format: Format,
    settings: &Settings,
    key: &GivenKey,
    warnings: &mut Vec<String>,
) -> Result<PayloadKey, SettingError> {
    let cipher = settings.cipher.ok_or(SettingError::MissingCipher)?;
    let mut key = key.read(cipher, warnings)?;
    let mut iv = Zeroizing::new(match (&settings.iv, cipher.iv_len()) {
        (None, 0) => Vec::new(),
        (None, _) => return Err(SettingError::MissingIv(cipher)),
        (Some(_), 0) => {
            warnings.push(format!("{cipher} has no IV, so --iv is not used"));
            Vec::new()
        }
        (Some(iv), _) => iv.clone(),
    });
    if format == Format::Openssl {
        key = fit_as_openssl("key", &key, cipher.key_len(), warnings);
        iv = fit_as_openssl("IV", &iv, cipher.iv_len(), warnings);
    }
    cipher.check_key_len(key.len())?;
    if iv.len() != cipher.iv_len() {
        return Err(SettingError::IvLength { cipher, found: iv.len() });
    }
    let secret = Zeroizing::new([&key[..], &iv].concat());
    let key = PayloadKey::new(format, cipher, settings.padding_for(cipher), &secret);
    if key.is_degenerate() {
        warnings
            .push("two parts of the Triple DES key are equal, which makes it single DES".into());
    }
    Ok(key)
}

/// What `-K` and `-iv` do to a value of the wrong length.
fn fit_as_openssl(
    what: &str,
    given: &[u8],
    len: usize,
    warnings: &mut Vec<String>,
) -> Zeroizing<Vec<u8>> {
    let (mut fitted, kept) = (Zeroizing::new(vec![0; len]), len.min(given.len()));
    fitted[..kept].copy_from_slice(&given[..kept]);
    if given.len() != len {
        let how = if given.len() < len { "filled with zeros" } else { "cut" };
        warnings.push(format!("the {what} is {how} to {len} bytes, as openssl enc does"));
    }
    fitted
}
