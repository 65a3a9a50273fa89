//! Who can open a new file.

#![expect(deprecated, reason = "X25519 keys are in wide use, and are made only on request")]

use age::{pq, x25519};

use super::{IDENTITY_PREFIX, MAX_KEYS, Passphrase, text, unsupported_kind};
use crate::{KeyError, envelope};

/// The scrypt cost of every passphrase that Shoal writes: 256 MiB, whatever the machine.
const WORK_FACTOR: u8 = 18;

/// Public keys that are all of one kind, or one passphrase.
#[derive(Clone, Debug, Default)]
pub struct Recipients {
    classic: Vec<x25519::Recipient>,
    post_quantum: Vec<pq::Recipient>,
    passphrase: Option<Passphrase>,
}

impl Recipients {
    /// A passphrase, to which no key can be added.
    pub fn from_passphrase(passphrase: Passphrase) -> Recipients {
        Recipients { passphrase: Some(passphrase), ..Recipients::default() }
    }

    /// Adds one `age1...` recipient.
    pub fn add(&mut self, recipient: &str) -> Result<(), KeyError> {
        let recipient = text::trim(recipient);
        if self.passphrase.is_some() {
            return Err(KeyError::PassphraseWithRecipients);
        } else if self.key_count() == MAX_KEYS {
            return Err(KeyError::TooManyKeys);
        }
        match (recipient.parse(), recipient.parse()) {
            (Ok(_), _) if has_low_order(recipient) => return Err(KeyError::NotRecipient),
            (Ok(key), _) if self.post_quantum.is_empty() => self.classic.push(key),
            (_, Ok(key)) if self.classic.is_empty() => self.post_quantum.push(key),
            (Ok(_), _) | (_, Ok(_)) => return Err(KeyError::MixedRecipients),
            _ if recipient.contains(IDENTITY_PREFIX) => return Err(KeyError::IdentityAsRecipient),
            _ => {
                let kind = unsupported_kind(recipient);
                return Err(kind.map_or(KeyError::NotRecipient, KeyError::UnsupportedKey));
            }
        }
        Ok(())
    }

    /// Adds every recipient in a file, which must have at least one.
    pub fn add_file(&mut self, file: &[u8]) -> Result<(), KeyError> {
        let before = self.key_count();
        text::for_each_key(file, |line| self.add(line))?;
        if self.key_count() == before { Err(KeyError::NoRecipients) } else { Ok(()) }
    }

    fn key_count(&self) -> usize {
        self.classic.len() + self.post_quantum.len()
    }

    pub(crate) fn to_age(&self) -> Result<Vec<Box<dyn age::Recipient>>, KeyError> {
        if self.passphrase.is_some() {
            envelope::check_scrypt_memory(WORK_FACTOR)?;
        }
        let classic = self.classic.iter().map(|key| Box::new(key.clone()) as _);
        let post_quantum = self.post_quantum.iter().map(|key| Box::new(key.clone()) as _);
        let passphrase = self.passphrase.iter().map(|passphrase| {
            let mut recipient = age::scrypt::Recipient::new(passphrase.to_secret());
            recipient.set_work_factor(WORK_FACTOR);
            Box::new(recipient) as _
        });
        Ok(classic.chain(post_quantum).chain(passphrase).collect())
    }
}

/// No identity has such an X25519 key, and the `age` crate panics when it encrypts to one.
fn has_low_order(recipient: &str) -> bool {
    let point = bech32::decode(recipient).ok().and_then(|(_, bytes)| bytes.try_into().ok());
    point.is_none_or(|point| x25519_dalek::x25519([1; 32], point) == [0; 32])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Identity, KeyKind};

    fn add_all(keys: &[&str]) -> Result<(), KeyError> {
        let mut recipients = Recipients::default();
        keys.iter().try_for_each(|key| recipients.add(key))
    }

    #[test]
    fn each_wrong_key_is_named() {
        let identity = Identity::generate(KeyKind::Classic);
        let classic = identity.recipient();
        let post_quantum = Identity::generate(KeyKind::PostQuantum).recipient();
        let hrp = bech32::Hrp::parse("age").unwrap();
        let low_order = bech32::encode::<bech32::Bech32>(hrp, &[0; 32]).unwrap();

        assert_eq!(add_all(&[&format!(" {classic}\r\n"), &classic]), Ok(()));
        assert_eq!(add_all(&[&classic, &post_quantum]), Err(KeyError::MixedRecipients));
        assert_eq!(add_all(&[&post_quantum, &classic]), Err(KeyError::MixedRecipients));
        assert_eq!(add_all(&[&classic[..40]]), Err(KeyError::NotRecipient));
        assert_eq!(add_all(&[&low_order]), Err(KeyError::NotRecipient));
        assert_eq!(add_all(&[&identity.to_file()]), Err(KeyError::IdentityAsRecipient));
        assert_eq!(add_all(&["ssh-ed25519 AAAA"]), Err(KeyError::UnsupportedKey("an SSH key")));
        assert_eq!(add_all(&[&classic[..]; MAX_KEYS + 1]), Err(KeyError::TooManyKeys));
    }
}
