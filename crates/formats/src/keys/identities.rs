//! Secret keys: what opens a file.

#![expect(deprecated, reason = "X25519 keys are in wide use, and are made only on request")]

use std::fmt;

use age::secrecy::ExposeSecret;
use age::{pq, x25519};
use zeroize::Zeroizing;

use super::{MAX_KEYS, Passphrase, text, unsupported_kind};
use crate::KeyError;

/// The kinds of key pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// ML-KEM-768 with X25519. Stock age reads it from version 1.3.
    #[default]
    PostQuantum,
    /// X25519 alone. Every version of age reads it.
    Classic,
}

/// One secret key. It is wiped on drop.
#[derive(Clone)]
pub struct Identity(Key);

/// Boxed, so that moving an identity leaves no copy of the key.
#[derive(Clone)]
enum Key {
    PostQuantum(Box<pq::Identity>),
    Classic(Box<x25519::Identity>),
}

impl Identity {
    /// Makes a new key from the system's random numbers.
    pub fn generate(kind: KeyKind) -> Identity {
        Identity(match kind {
            KeyKind::PostQuantum => Key::PostQuantum(Box::new(pq::Identity::generate())),
            KeyKind::Classic => Key::Classic(Box::new(x25519::Identity::generate())),
        })
    }

    fn parse(line: &str) -> Result<Identity, KeyError> {
        if let Ok(key) = line.parse() {
            Ok(Identity(Key::PostQuantum(Box::new(key))))
        } else if let Ok(key) = line.parse() {
            Ok(Identity(Key::Classic(Box::new(key))))
        } else if line.starts_with("age1") {
            Err(KeyError::RecipientAsIdentity)
        } else {
            Err(unsupported_kind(line).map_or(KeyError::NotIdentity, KeyError::UnsupportedKey))
        }
    }

    /// The public key, as `age1...`.
    pub fn recipient(&self) -> String {
        match &self.0 {
            Key::PostQuantum(key) => key.to_public().to_string(),
            Key::Classic(key) => key.to_public().to_string(),
        }
    }

    /// The text of an identity file, in age's layout.
    pub fn to_file(&self) -> Zeroizing<String> {
        let secret = match &self.0 {
            Key::PostQuantum(key) => key.to_string(),
            Key::Classic(key) => key.to_string(),
        };
        let lines = ["# public key: ", &self.recipient(), "\n", secret.expose_secret(), "\n"];
        Zeroizing::new(lines.concat())
    }

    pub(crate) fn as_age(&self) -> &dyn age::Identity {
        match &self.0 {
            Key::PostQuantum(key) => &**key,
            Key::Classic(key) => &**key,
        }
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Identity(..)")
    }
}

/// Everything to try on a file.
#[derive(Clone, Debug, Default)]
pub struct Identities {
    /// Tried on files that are encrypted to recipients.
    pub keys: Vec<Identity>,
    /// Tried on files that are encrypted with a passphrase.
    pub passphrase: Option<Passphrase>,
}

impl Identities {
    /// Adds every key in an identity file, which must have at least one.
    pub fn add_file(&mut self, file: &[u8]) -> Result<(), KeyError> {
        let before = self.keys.len();
        text::for_each_key(file, |line| {
            if self.keys.len() >= MAX_KEYS {
                return Err(KeyError::TooManyKeys);
            }
            self.keys.push(Identity::parse(line)?);
            Ok(())
        })?;
        if self.keys.len() == before { Err(KeyError::NoIdentities) } else { Ok(()) }
    }
}
