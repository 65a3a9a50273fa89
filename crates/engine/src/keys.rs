//! Keys and passphrases, and reading them from files.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use shoal_formats::{self as formats, KeyError, KeyKind, Prompter, legacy};
use zeroize::Zeroizing;

use crate::error::bad_key;
use crate::io::{Content, StagedFile, Staging};
use crate::name::Name;
use crate::{Cancel, Error, ErrorKind, Output, Result};

/// Room for the most post-quantum keys that a set may have, with comments, in UTF-16.
const MAX_KEY_FILE_LEN: usize = 8 << 20;

/// A passphrase that is not empty. It is wiped on drop.
#[derive(Clone, Debug)]
pub struct Passphrase(pub(crate) formats::Passphrase);

impl Passphrase {
    /// Takes `text` exactly as it is.
    pub fn new(text: &str) -> Result<Passphrase> {
        formats::Passphrase::new(text).map(Passphrase).map_err(bad_key)
    }

    /// Takes a file's first line, without its LF or CRLF and without a byte order mark.
    ///
    /// The file is UTF-8, or UTF-16 with a byte order mark. Spaces count.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Passphrase> {
        parse_key_file(path.as_ref(), |file, _| formats::Passphrase::from_file(file))
            .map(Passphrase)
    }
}

/// Who can open a new file: public keys that are all of one [`KeyKind`], or one passphrase.
#[derive(Clone, Debug, Default)]
pub struct Recipients(pub(crate) formats::Recipients, pub(crate) Option<legacy::Recipe>);

impl Recipients {
    /// An empty set.
    pub fn new() -> Recipients {
        Recipients::default()
    }

    /// A passphrase, to which no key can be added.
    pub fn from_passphrase(passphrase: Passphrase) -> Recipients {
        Recipients(formats::Recipients::from_passphrase(passphrase.0), None)
    }

    /// Sets who is asked when a plugin needs something. With a prompter, SSH keys of kinds that age
    /// cannot use are passed over in a file, and the prompter is told.
    pub fn set_prompter(&mut self, prompter: impl Prompter + 'static) {
        self.0.set_prompter(Arc::new(prompter));
    }

    /// Adds one recipient: `age1...`, also of a plugin, or an SSH public key.
    pub fn add(&mut self, recipient: &str) -> Result<()> {
        check_not_legacy(&self.1)?;
        self.0.add(recipient).map_err(bad_key)
    }

    /// Adds every recipient in a file that has one on each line, and perhaps `#` comments.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        check_not_legacy(&self.1)?;
        parse_key_file(path.as_ref(), |file, name| self.0.add_file(file, name))
    }
}

/// The secret keys and the passphrase to try on a file. They are wiped on drop.
#[derive(Clone, Debug, Default)]
pub struct Identities(pub(crate) formats::Identities, pub(crate) Option<legacy::Recipe>);

impl Identities {
    /// An empty set.
    pub fn new() -> Identities {
        Identities::default()
    }

    /// A passphrase, which is also tried in Unicode's forms NFC and NFD. Keys can be added, and
    /// it is tried on a key file that is encrypted.
    pub fn from_passphrase(passphrase: Passphrase) -> Identities {
        Identities(formats::Identities::from_passphrase(passphrase.0), None)
    }

    /// Sets who is asked for the passphrase of an encrypted key file, and by a plugin.
    pub fn set_prompter(&mut self, prompter: impl Prompter + 'static) {
        self.0.set_prompter(Arc::new(prompter));
    }

    /// Adds every key in an age identity file, or an SSH private key. Either may be encrypted.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        parse_key_file(path.as_ref(), |file, name| self.0.add_file(file, name))
    }

    /// The recipient of each key, other than a plugin's.
    pub fn recipients(&self) -> Vec<String> {
        self.0.recipients()
    }
}

/// The recipient could not open the file.
fn check_not_legacy(recipe: &Option<legacy::Recipe>) -> Result<()> {
    let refusal = || Error::new(ErrorKind::InvalidSetting, "a legacy format has no recipients");
    if recipe.is_some() { Err(refusal()) } else { Ok(()) }
}

/// Writes a new age identity file, with mode 0600, and returns its recipient.
pub fn generate_identity(kind: KeyKind, output: Output<'_>) -> Result<String> {
    let identity = formats::Identity::generate(kind);
    let text = identity.to_file();
    let cancel = Cancel::new();
    let staging =
        Staging { content: Content::Secret, len: None, needs_path: false, is_copy: false };
    let sink = output.open(staging, &cancel)?;
    sink.append(text.as_bytes(), || Ok(()))?;
    sink.finish(&cancel)?.map_or(Ok(()), StagedFile::commit)?;
    Ok(identity.recipient())
}

pub(crate) fn parse_key_file<T>(
    path: &Path,
    parse: impl FnOnce(&[u8], &str) -> std::result::Result<T, KeyError>,
) -> Result<T> {
    if formats::holds_secret_key(&path.to_string_lossy()) {
        let message = "a secret key was given where the name of a file is expected";
        return Err(Error::new(ErrorKind::BadKey, message));
    }
    let name = Name::of_path(path);
    let mut file = File::open(path).map_err(|error| name.cannot("open", error))?;
    let mut text = Zeroizing::new(Vec::new());
    while text.len() == text.capacity() {
        // Grown by hand, so that the smaller buffer is wiped.
        let mut larger = Zeroizing::new(Vec::with_capacity(4096 + 2 * text.len()));
        larger.extend_from_slice(&text);
        text = larger;
        let (filled, room) = (text.len(), text.capacity());
        text.resize(room, 0);
        let read = crate::io::fill(&mut file, &mut text[filled..], &name, || Ok(()))?;
        text.truncate(filled + read);
        if text.len() > MAX_KEY_FILE_LEN {
            return Err(name.error(ErrorKind::BadKey, "too large for a key file (over 8 MiB)"));
        }
    }
    parse(&text, name.as_str()).map_err(|error| name.error(ErrorKind::BadKey, error))
}
