//! A small age file that carries a key.

use std::io::{self, BufRead, Read, Write};
use std::{hint, iter};

use age::stream::StreamReader;
use age::{DecryptError, Decryptor, EncryptError, Encryptor};
use zeroize::Zeroizing;

use crate::{HeaderError, Identities, KeyError, NoMemory, Recipients};

/// The highest scrypt cost that is opened: 4 GiB, whatever the machine.
pub(crate) const MAX_WORK_FACTOR: u8 = 22;

/// Encrypts `secret` to `recipients`.
pub fn seal(recipients: &Recipients, secret: &[u8]) -> Result<Vec<u8>, KeyError> {
    let recipients = recipients.to_age()?;
    let seal = || -> Result<Vec<u8>, EncryptError> {
        let encryptor = Encryptor::with_recipients(recipients.iter().map(Box::as_ref))?;
        let mut writer = encryptor.wrap_output(Vec::new())?;
        writer.write_all(secret)?;
        Ok(writer.finish()?)
    };
    seal().map_err(|error| match error {
        EncryptError::MissingRecipients => KeyError::NoRecipients,
        other => KeyError::Wrap(other.to_string()),
    })
}

/// Opens an envelope. Errors place it at `offset` in its file.
pub fn open(
    envelope: &[u8],
    offset: u64,
    identities: &Identities,
) -> Result<Zeroizing<Vec<u8>>, HeaderError> {
    let damaged = HeaderError::Damaged { offset, what: "the key envelope is not valid" };
    let explain = |error, no_match| match error {
        DecryptError::NoMatchingKeys | DecryptError::DecryptionFailed => no_match,
        DecryptError::ExcessiveWork { required, .. } => HeaderError::ExcessiveWork(required),
        _ => damaged.clone(),
    };
    let decryptor = parse(envelope).map_err(|_| damaged.clone())?;
    let mut reader = match (decryptor.is_scrypt(), &identities.passphrase) {
        (true, None) => return Err(HeaderError::NeedsPassphrase),
        (true, Some(passphrase)) => {
            work_factor(envelope).map(check_scrypt_memory).transpose()?;
            open_with_passphrase(envelope, passphrase)
                .map_err(|error| explain(error, HeaderError::WrongPassphrase))?
        }
        (false, _) if identities.keys.is_empty() => return Err(HeaderError::NeedsIdentity),
        (false, _) => decryptor
            .decrypt(identities.keys.iter().map(|key| key.as_age()))
            .map_err(|error| explain(error, HeaderError::NoMatchingKey))?,
    };
    // Longer than the secret, so that it never grows and leaves a copy.
    let mut secret = Zeroizing::new(vec![0; envelope.len()]);
    let mut len = 0;
    while let read @ 1.. = reader.read(&mut secret[len..]).map_err(|_| damaged.clone())? {
        len += read;
    }
    secret.truncate(len);
    Ok(secret)
}

/// The last word of a passphrase envelope's stanza line, if it is a factor that will be tried.
fn work_factor(envelope: &[u8]) -> Option<u8> {
    let stanza = str::from_utf8(envelope.split(|&byte| byte == b'\n').nth(1)?).ok()?;
    stanza.rsplit(' ').next()?.parse().ok().filter(|&factor| factor <= MAX_WORK_FACTOR)
}

/// scrypt would abort the process if it could not allocate.
pub(crate) fn check_scrypt_memory(work_factor: u8) -> Result<(), NoMemory> {
    let len = 1024_u64 << work_factor;
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(len).is_ok_and(|len| probe.try_reserve_exact(len).is_ok());
    hint::black_box(probe);
    if is_granted { Ok(()) } else { Err(NoMemory(len >> 20)) }
}

fn open_with_passphrase<'a>(
    envelope: &'a [u8],
    passphrase: &crate::Passphrase,
) -> Result<StreamReader<WholeHeader<'a>>, DecryptError> {
    for spelling in passphrase.spellings() {
        let mut identity = age::scrypt::Identity::new(spelling.to_secret());
        identity.set_max_work_factor(MAX_WORK_FACTOR);
        match parse(envelope)?.decrypt(iter::once(&identity as _)) {
            Err(DecryptError::DecryptionFailed) => continue,
            result => return result,
        }
    }
    Err(DecryptError::DecryptionFailed)
}

fn parse(envelope: &[u8]) -> Result<Decryptor<WholeHeader<'_>>, DecryptError> {
    Decryptor::new_buffered(WholeHeader(envelope))
}

/// Hands the `age` crate a whole header when it asks for a line.
///
/// It parses the header from the start again after every line, which would take minutes for a
/// long one.
struct WholeHeader<'a>(&'a [u8]);

impl Read for WholeHeader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl BufRead for WholeHeader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.0.consume(len);
    }

    fn read_until(&mut self, line_end: u8, header: &mut Vec<u8>) -> io::Result<usize> {
        let start = header.len();
        loop {
            let is_mac_line = self.0.starts_with(b"---");
            if self.0.read_until(line_end, header)? == 0 || is_mac_line {
                return Ok(header.len() - start);
            }
        }
    }
}
