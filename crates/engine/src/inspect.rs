//! What can be said of an encrypted file without a key.

use shoal_formats::{DETECT_LEN, Detected, Outline, detect, envelope};

use crate::header::Header;
use crate::{Cancel, Input, Result};

/// What a file says about itself. None of it has been authenticated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// `shoal`, `age`, `openssl`, `openpgp` or `mcrypt`.
    pub format: &'static str,
    /// The command that opens it.
    pub opens_with: &'static str,
    /// Whether it is the text form of its format. The sizes of an age file are then without armor.
    pub is_armored: bool,
    /// All its bytes.
    pub file_bytes: u64,
    /// The suite or cipher. This and the rest are known only of `.shoal` and age files.
    pub cipher: Option<&'static str>,
    /// The kind of each recipient, as age names them: `X25519`, `mlkem768x25519`, `ssh-ed25519`,
    /// `scrypt` for a passphrase, and so on.
    pub recipients: Vec<String>,
    /// The bytes before the first chunk.
    pub header_bytes: Option<u64>,
    /// The plaintext that a whole file of this length holds. None if no whole file has this length.
    pub plain_bytes: Option<u64>,
}

/// Reads the header of `input`, and learns its length.
pub fn inspect(input: Input<'_>) -> Result<Inspection> {
    let (source, cancel) = (input.into_source()?, Cancel::new());
    if let Some(Detected::Foreign(foreign)) = detect(&source.peek(DETECT_LEN, &cancel)?) {
        return Ok(Inspection {
            format: foreign.name,
            opens_with: foreign.opener,
            is_armored: foreign.is_armored,
            file_bytes: source.len_of_rest(0)?,
            cipher: None,
            recipients: Vec::new(),
            header_bytes: None,
            plain_bytes: None,
        });
    }
    let name = source.name().clone();
    let bad_header = |error| name.bad_header(error);
    let header = Header::read(source, false, &cancel)?;
    let Outline { cipher, geometry, envelope } =
        (header.scheme.outline)(&header.bytes).map_err(bad_header)?;
    let recipients = envelope::recipient_kinds(&header.bytes[envelope.clone()], envelope.start);
    let recipients = recipients.map_err(bad_header)?;
    let (format, is_armored, header_len) = (header.format, header.is_armored, header.len());
    let payload_len = header.into_source().len_of_rest(header_len)?;
    Ok(Inspection {
        format: format.name(),
        opens_with: "shoal decrypt",
        is_armored,
        file_bytes: header_len + payload_len,
        cipher: Some(cipher),
        recipients,
        header_bytes: Some(header_len),
        plain_bytes: geometry.whole_plain_len(payload_len),
    })
}
