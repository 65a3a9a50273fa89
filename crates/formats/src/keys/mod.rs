//! Recipients, identities and passphrases, and the files that people keep them in.

mod identities;
mod identity;
mod passphrase;
mod prompter;
mod recipients;
mod scrypt;
mod ssh;
pub(crate) mod text;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use age::ssh::ParseRecipientKeyError;
pub use identities::Identities;
pub use identity::{Identity, KeyKind};
pub use passphrase::Passphrase;
pub use prompter::Prompter;
pub use recipients::Recipients;
pub(crate) use scrypt::MAX_WORK_FACTOR;
pub(crate) use ssh::MAX_BCRYPT_ROUNDS;

use crate::KeyError;

/// The most recipients, or identities, in one set.
pub(crate) const MAX_KEYS: usize = 1024;

/// The most wrapped keys that are tried, each of which costs every identity a key exchange. A
/// plugin may write several for one recipient.
pub(crate) const MAX_STANZAS: usize = 4 * MAX_KEYS;

/// Whether `text` holds a secret key, and so must not be shown or used as a name.
pub fn holds_secret_key(text: &str) -> bool {
    let text = zeroize::Zeroizing::new(text.to_ascii_uppercase());
    // A plugin's program, or a folder for it, has the same prefix, but no separator and data.
    let is_plugin_key = |word: &str| {
        let data = word.strip_prefix("AGE-PLUGIN-").and_then(|rest| rest.rsplit_once("-1"));
        data.is_some_and(|(_, data)| data.len() >= 6 && data.chars().all(char::is_alphanumeric))
    };
    text.contains("AGE-SECRET-KEY-")
        || text.contains("PRIVATE KEY-----")
        || text.split_whitespace().any(is_plugin_key)
}

fn bad_ssh_key(error: ParseRecipientKeyError) -> KeyError {
    KeyError::UnsupportedSsh(match error {
        ParseRecipientKeyError::RsaModulusTooSmall => "is RSA of under 2,048 bits",
        ParseRecipientKeyError::RsaModulusTooLarge => "is RSA of more bits than can be used",
        ParseRecipientKeyError::Unsupported(_) => "is neither ssh-ed25519 nor ssh-rsa",
        _ => return KeyError::NotRecipient,
    })
}

fn bad_plugin(name: &str) -> KeyError {
    KeyError::MissingPlugin(name.into())
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    names.collect()
}

/// Held while a plugin runs: there is one token and one terminal, whatever the threads.
fn plugin_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
