//! The output of `openssl enc`, and raw ciphertext. Neither is authenticated.
//!
//! Such a file is read only with [`Identities::for_legacy`], and written only with
//! [`Recipients::for_legacy`]. Settings of an `openssl enc` file that are not given are searched for.
//!
//! ```
//! use shoal::legacy::{Secret, Settings};
//! use shoal::{Format, Identities, Input, Job, Output, Passphrase, Threads};
//!
//! # fn main() -> Result<(), shoal::Error> {
//! let file = "U2FsdGVkX1/VpHjK6FOueJmClhOEXhyvWuQaR7PHeRcU430cp/Q+6aGHg/9H6ZyT";
//! let secret = Secret::passphrase(&Passphrase::new("tulip")?);
//! let identities = Identities::for_legacy(Format::Openssl, Settings::default(), secret)?;
//! let mut text = Vec::new();
//! let report = Job::decrypt(Input::reader(file.as_bytes()), Output::writer(&mut text), &identities)
//!     .run(&Threads::default())?;
//! assert_eq!(text, b"meet at the reef at dawn\n");
//! assert_eq!(report.matched.unwrap().flags, "--cipher bf-cbc --md md5");
//! # Ok(())
//! # }
//! ```

use std::path::Path;

use shoal_formats::legacy::{self as format, GivenKey, Recipe, Spellings};
pub use shoal_formats::legacy::{Cipher, Digest, Match, Padding, SettingError, Settings};

use crate::keys::parse_key_file;
use crate::{Error, ErrorKind, Format, Identities, Passphrase, Recipients, Result};

/// A passphrase or a key. It is wiped on drop.
#[derive(Clone, Debug)]
pub struct Secret(format::Secret);

impl Secret {
    /// A passphrase, which is also tried as old tools and terminals may have spelled it.
    pub fn passphrase(passphrase: &Passphrase) -> Secret {
        Secret(format::Secret::Passphrase(Spellings::new(&passphrase.0)))
    }

    /// A passphrase file, which is also tried as OpenSSL reads it. It need not be text.
    pub fn passphrase_file(path: impl AsRef<Path>) -> Result<Secret> {
        let spellings = parse_key_file(path.as_ref(), |file, _| Spellings::from_file(file))?;
        Ok(Secret(format::Secret::Passphrase(spellings)))
    }

    /// The key itself.
    pub fn key(key: &[u8]) -> Secret {
        Secret(format::Secret::Key(GivenKey::new(key)))
    }

    /// A file with a key in hexadecimal, as one line of text, or as bytes: the first of these
    /// readings that has a length which the cipher takes.
    pub fn key_file(path: impl AsRef<Path>) -> Result<Secret> {
        let key = parse_key_file(path.as_ref(), |file, _| Ok(GivenKey::from_file(file)))?;
        Ok(Secret(format::Secret::Key(key)))
    }
}

/// Reads hexadecimal, with any white space or colons and perhaps `0x`. An error calls it `what`.
#[doc(hidden)]
pub fn parse_hex(what: &'static str, text: &str) -> Result<zeroize::Zeroizing<Vec<u8>>> {
    Ok(format::parse_hex(what, text)?)
}

impl From<SettingError> for Error {
    fn from(error: SettingError) -> Error {
        Error::new(ErrorKind::InvalidSetting, error.to_string())
    }
}

impl Identities {
    /// What opens files in [`Format::Openssl`] or [`Format::Raw`], and no others.
    pub fn for_legacy(format: Format, settings: Settings, secret: Secret) -> Result<Identities> {
        Ok(Identities(Default::default(), Some(recipe(format, settings, secret)?)))
    }
}

impl Recipients {
    /// What writes files in [`Format::Openssl`] or [`Format::Raw`].
    pub fn for_legacy(format: Format, settings: Settings, secret: Secret) -> Result<Recipients> {
        Ok(Recipients(Default::default(), Some(recipe(format, settings, secret)?)))
    }
}

fn recipe(format: Format, settings: Settings, secret: Secret) -> Result<Recipe> {
    if !format.is_legacy() {
        let message = format!("the {} format has no legacy settings", format.name());
        return Err(Error::new(ErrorKind::InvalidSetting, message));
    }
    Ok(Recipe::new(format, settings, secret.0)?)
}
