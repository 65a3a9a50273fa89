//! Everything to try on a file, and the files that people keep it in.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use age::plugin::{self, IdentityPluginV1};
use age::{DecryptError, Identity as _, ssh};
use age_core::format::Stanza;

use super::prompter::User;
use super::ssh::{MAX_BCRYPT_ROUNDS, bcrypt_rounds};
use super::{Identity, MAX_KEYS, MAX_STANZAS, Passphrase, Prompter, bad_plugin, scrypt, text};
use crate::envelope::{self, FileKey, copy_file_key};
use crate::error::one_line;
use crate::{Detected, Format, HeaderError, KeyError, armor, detect};

/// Secret keys, plugins' keys and a passphrase.
#[derive(Clone, Default)]
pub struct Identities {
    keys: Vec<Identity>,
    plugin_keys: Vec<plugin::Identity>,
    passphrase: Option<Arc<scrypt::Opener>>,
    user: User,
}

impl From<Identity> for Identities {
    fn from(key: Identity) -> Identities {
        Identities { keys: vec![key], ..Identities::default() }
    }
}

impl Identities {
    /// A passphrase, for files and for encrypted key files.
    pub fn from_passphrase(passphrase: Passphrase) -> Identities {
        let passphrase = Some(Arc::new(scrypt::Opener::new(passphrase)));
        Identities { passphrase, ..Identities::default() }
    }

    /// Sets who is asked when a key file or a plugin needs something.
    pub fn set_prompter(&mut self, prompter: Arc<dyn Prompter>) {
        self.user = User::new(prompter);
    }

    /// The passphrase, if there is one.
    pub fn passphrase(&self) -> Option<&Passphrase> {
        self.passphrase.as_ref().map(|opener| &opener.passphrase)
    }

    /// The recipient of each key. A plugin's key does not tell its own.
    pub fn recipients(&self) -> Vec<String> {
        self.keys.iter().map(Identity::recipient).collect()
    }

    /// Adds every key in an identity file or SSH key file, which must have at least one. If it is
    /// encrypted, the user is asked about `name`.
    pub fn add_file(&mut self, file: &[u8], name: &str) -> Result<(), KeyError> {
        match detect(file) {
            Some(Detected::Binary(Format::Age)) => self.add_encrypted(file, name),
            Some(Detected::ArmoredAge) => {
                let mut binary = Vec::new();
                let decoded = armor::decode_age(file).read_to_end(&mut binary);
                decoded.map_err(|error| KeyError::DamagedKeyFile(error.to_string()))?;
                self.add_encrypted(&binary, name)
            }
            _ => self.add_text(file, name),
        }
    }

    fn add_encrypted(&mut self, file: &[u8], name: &str) -> Result<(), KeyError> {
        let damaged = |error: HeaderError| KeyError::DamagedKeyFile(error.to_string());
        if envelope::recipient_kinds(file, 0).map_err(damaged)? != ["scrypt"] {
            return Err(KeyError::DataAsIdentity);
        }
        let text = self.unlock(name, |passphrase| {
            match envelope::open(file, 0, &Identities::from_passphrase(passphrase.clone())) {
                Err(HeaderError::WrongPassphrase) => Ok(None),
                opened => opened.map(Some).map_err(damaged),
            }
        })?;
        self.add_text(&text, name)
    }

    fn add_text(&mut self, file: &[u8], name: &str) -> Result<(), KeyError> {
        if let Some(pem) = text::pem(file) {
            let key = self.read_ssh_key(&pem, name)?;
            self.keys.push(Identity::from_ssh(key)?);
            return self.check_count();
        }
        let before = self.count();
        text::for_each_key(file, |line| {
            match line.parse::<plugin::Identity>() {
                Ok(key) => {
                    self.plugin(key.plugin())?;
                    self.plugin_keys.push(key);
                }
                Err(_) => self.keys.push(Identity::parse(line)?),
            }
            self.check_count()
        })?;
        if self.count() == before { Err(KeyError::NoIdentities) } else { Ok(()) }
    }

    fn read_ssh_key(&self, pem: &str, name: &str) -> Result<ssh::Identity, KeyError> {
        const OLD: KeyError =
            KeyError::UnsupportedSsh("is encrypted in an old way: `ssh-keygen -p` renews it");
        if pem.contains("Proc-Type: 4,ENCRYPTED") {
            return Err(OLD);
        }
        match ssh::Identity::from_buffer(pem.as_bytes(), None) {
            Ok(ssh::Identity::Encrypted(key)) => {
                let rounds = bcrypt_rounds(pem).ok_or(KeyError::NotSshKey)?;
                if rounds > MAX_BCRYPT_ROUNDS {
                    return Err(KeyError::ExcessiveRounds(rounds));
                }
                self.unlock(name, |passphrase| {
                    let mut forms = passphrase.spellings().into_iter();
                    Ok(forms.find_map(|form| key.decrypt(form.to_secret()).ok()).map(Into::into))
                })
            }
            Ok(ssh::Identity::Unsupported(ssh::UnsupportedKey::EncryptedSsh(_))) => Err(OLD),
            parsed => parsed.map_err(|_| KeyError::NotSshKey),
        }
    }

    /// Tries the passphrase that was given, and then one that the user is asked for.
    fn unlock<T>(
        &self,
        name: &str,
        open: impl Fn(&Passphrase) -> Result<Option<T>, KeyError>,
    ) -> Result<T, KeyError> {
        if let Some(opened) = self.passphrase().map(&open).transpose()?.flatten() {
            return Ok(opened);
        }
        match self.user.ask(&format!("Passphrase of {name}:"), true) {
            Some(typed) => open(&Passphrase::new(&typed)?)?.ok_or(KeyError::WrongPassphrase),
            None if self.passphrase.is_some() => Err(KeyError::WrongPassphrase),
            None => Err(KeyError::NeedsPassphrase),
        }
    }

    fn count(&self) -> usize {
        self.keys.len() + self.plugin_keys.len()
    }

    fn check_count(&self) -> Result<(), KeyError> {
        if self.count() > MAX_KEYS { Err(KeyError::TooManyKeys) } else { Ok(()) }
    }

    fn plugin(&self, name: &str) -> Result<IdentityPluginV1<User>, KeyError> {
        IdentityPluginV1::new(name, &self.plugin_keys, self.user.clone())
            .map_err(|_| bad_plugin(name))
    }

    /// The file key in a header's stanzas. It is not to be trusted before the header's MAC is.
    pub(crate) fn unwrap(
        &self,
        stanzas: &[Stanza],
        is_scrypt: bool,
        offset: usize,
    ) -> Result<FileKey, HeaderError> {
        if stanzas.len() > MAX_STANZAS {
            return Err(HeaderError::TooManyStanzas);
        } else if is_scrypt {
            let opener = self.passphrase.as_ref().ok_or(HeaderError::NeedsPassphrase)?;
            return opener.unwrap(&stanzas[0], offset);
        } else if self.count() == 0 {
            return Err(HeaderError::NeedsIdentity);
        }
        // Keys come first: a plugin may want a touch or a PIN.
        match self.keys.iter().find_map(|key| key.as_age().unwrap_stanzas(stanzas)) {
            Some(Ok(file_key)) => Ok(copy_file_key(&file_key)),
            Some(Err(DecryptError::DecryptionFailed)) => Err(HeaderError::NoMatchingKey),
            Some(Err(_)) => Err(envelope::not_valid(offset)),
            None => self.ask_plugins(stanzas),
        }
    }

    fn ask_plugins(&self, stanzas: &[Stanza]) -> Result<FileKey, HeaderError> {
        let mut failure = HeaderError::NoMatchingKey;
        for name in super::distinct(self.plugin_keys.iter().map(plugin::Identity::plugin)) {
            let _turn = super::plugin_turn();
            match self.plugin(name).map(|plugin| plugin.unwrap_stanzas(stanzas)) {
                Ok(Some(Ok(file_key))) => return Ok(copy_file_key(&file_key)),
                Ok(Some(Err(error))) => failure = HeaderError::Plugin(one_line(error)),
                Ok(None) => {}
                Err(error) => failure = HeaderError::Plugin(error.to_string()),
            }
        }
        Err(failure)
    }
}

impl fmt::Debug for Identities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Identities");
        fields.field("keys", &self.count()).field("passphrase", &self.passphrase).finish()
    }
}
