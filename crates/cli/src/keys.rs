//! Gathers the keys and the passphrase that the flags name.

use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shoal::{Identities, Passphrase, Recipients};
use zeroize::Zeroizing;

use crate::args::{Decrypt, Encrypt, PassphraseSource};
use crate::messages::Failure;
use crate::prompt::ask;
use crate::values::is_stdin;

const STDIN: &str = "/dev/stdin";

pub(crate) fn recipients(args: &Encrypt) -> Result<Recipients, Failure> {
    if let Some(passphrase) = passphrase(&args.passphrase, Prompt::Twice)? {
        return Ok(Recipients::from_passphrase(passphrase));
    }
    let mut recipients = Recipients::new();
    for (number, recipient) in (1..).zip(&args.recipient) {
        // Named by its place: what was typed may be a secret.
        recipients.add(recipient).map_err(|error| {
            let failure = Failure::usage(format_args!("recipient {number}: {error}"));
            match Path::new(recipient).is_file() {
                true => failure.hint("a file of recipients is named with -R"),
                false => failure,
            }
        })?;
    }
    for path in &args.recipients_file {
        recipients.add_file(key_path(path))?;
    }
    Ok(recipients)
}

pub(crate) fn identities(args: &Decrypt) -> Result<Identities, Failure> {
    let passphrase = passphrase(&args.passphrase, Prompt::Once)?;
    let mut identities = passphrase.map_or_else(Identities::new, Identities::from_passphrase);
    for path in &args.identity {
        identities.add_file(key_path(path))?;
    }
    Ok(identities)
}

/// Every key file of a command.
pub(crate) fn files<'a>(keys: &'a [PathBuf], passphrase: &'a PassphraseSource) -> Vec<&'a Path> {
    keys.iter().chain(&passphrase.passphrase_file).map(|path| key_path(path)).collect()
}

pub(crate) fn key_path(path: &Path) -> &Path {
    if is_stdin(path) { Path::new(STDIN) } else { path }
}

/// Reading keys from the input's own stream would silently swallow the data.
pub(crate) fn check_apart(key_files: &[&Path], input: Option<&Path>) -> Result<(), Failure> {
    let stream_at = |path: &Path| {
        let metadata = fs::metadata(path).ok().filter(|metadata| !metadata.is_file())?;
        Some((metadata.dev(), metadata.ino()))
    };
    let input_stream = stream_at(input.unwrap_or(Path::new(STDIN)));
    let is_input = |path: &&Path| {
        (input.is_none() && is_stdin(path))
            || (input_stream.is_some() && stream_at(path) == input_stream)
    };
    if key_files.iter().any(is_input) {
        return Err(Failure::usage("the data and a key cannot both come from one stream"));
    }
    Ok(())
}

#[derive(PartialEq)]
enum Prompt {
    Once,
    Twice,
}

fn passphrase(source: &PassphraseSource, prompt: Prompt) -> Result<Option<Passphrase>, Failure> {
    if let Some(path) = &source.passphrase_file {
        return Ok(Some(Passphrase::from_file(key_path(path))?));
    }
    if let Some(variable) = &source.passphrase_env {
        // The name is not shown: `--passphrase-env $VAR` makes it the passphrase itself.
        let refuse = |cause| Failure::new(format_args!("the --passphrase-env variable {cause}"));
        let value = env::var_os(variable).ok_or_else(|| refuse("is not set"))?;
        let value = Zeroizing::new(value.into_vec());
        let text = str::from_utf8(&value).map_err(|_| refuse("is not UTF-8"))?;
        return Passphrase::new(text).map(Some).map_err(|_| refuse("is empty"));
    }
    if !source.passphrase {
        return Ok(None);
    }
    let typed = ask("Passphrase: ")?;
    let passphrase = Passphrase::new(&typed)?;
    if prompt == Prompt::Twice && ask("Passphrase again: ")? != typed {
        return Err(Failure::new("the two passphrases differ"));
    }
    Ok(Some(passphrase))
}
