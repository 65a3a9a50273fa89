//! A key that is given and not derived, and the files that people keep one in.

use std::fmt;

use zeroize::Zeroizing;

use super::{Cipher, SettingError};
use crate::encoding::Encoding;
use crate::keys::text;

type Bytes = Zeroizing<Vec<u8>>;

/// A key, or a file that holds one. It is wiped on drop.
#[derive(Clone)]
pub struct GivenKey {
    bytes: Bytes,
    is_file: bool,
}

/// Reads hexadecimal, with any white space or colons and perhaps `0x`. An error calls it `what`.
pub fn parse_hex(what: &'static str, text: &str) -> Result<Zeroizing<Vec<u8>>, SettingError> {
    let text = text::trim(text);
    let text = text.strip_prefix("0x").unwrap_or(text);
    let mut digits = Zeroizing::new(Vec::with_capacity(text.len()));
    digits.extend(text.bytes().filter(|&byte| !byte.is_ascii_whitespace() && byte != b':'));
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    hex::decode_to_slice(&*digits, &mut bytes).map_err(|_| SettingError::NotHex(what))?;
    Ok(bytes)
}

impl GivenKey {
    /// Exactly these bytes.
    pub fn new(key: &[u8]) -> GivenKey {
        GivenKey { bytes: Zeroizing::new(key.to_vec()), is_file: false }
    }

    /// A file with a key in hexadecimal, as one line of text, or as bytes: the first of these
    /// readings that has a length which the cipher takes.
    pub fn from_file(file: &[u8]) -> GivenKey {
        GivenKey { is_file: true, ..GivenKey::new(file) }
    }

    /// Whether there is nothing but the end of a line, as a variable that was not set leaves.
    pub(super) fn is_blank(&self) -> bool {
        self.bytes.is_empty() || self.is_file && text::to_utf8(&self.bytes).trim_ascii().is_empty()
    }

    /// The key for `cipher`, of any length if no reading fits. A doubt goes into `warnings`.
    pub(super) fn read(
        &self,
        cipher: Cipher,
        warnings: &mut Vec<String>,
    ) -> Result<Bytes, SettingError> {
        let utf8 = text::to_utf8(&self.bytes);
        let is_printable = |text: &&str| text.chars().all(|c| c.is_whitespace() || !c.is_control());
        let Some(text) = str::from_utf8(&utf8).ok().filter(is_printable).filter(|_| self.is_file)
        else {
            return Ok(self.bytes.clone());
        };
        let fits = |key: &[u8]| cipher.check_key_len(key.len()).is_ok();
        // Random bytes that start like UTF-16 are often printable, but hardly ever ASCII.
        let is_wide = Encoding::marked(&self.bytes).is_some_and(|(found, _)| found.unit_len() == 2);
        if is_wide && !text.is_ascii() && fits(&self.bytes) {
            warnings.push(
                "the key file starts like UTF-16, and is read as text if that fits; if its bytes \
                 are themselves the key, write those in hexadecimal"
                    .into(),
            );
        }
        let line = text.trim_end_matches(['\r', '\n']);
        let trimmed = text::trim(line);
        let hex = parse_hex("the key", text).ok();
        match hex {
            Some(key) if fits(&key) => {
                if fits(trimmed.as_bytes()) {
                    warnings.push(
                        "the key file is read as hexadecimal; if its digits are themselves the \
                         key, write those in hexadecimal"
                            .into(),
                    );
                }
                return Ok(key);
            }
            _ => {}
        }
        let lines = [line.as_bytes(), trimmed.as_bytes()];
        match lines.map(fits) {
            [true, true] if trimmed != line || line.contains(['\r', '\n']) => {
                Err(SettingError::AmbiguousKeyFile)
            }
            [true, _] => Ok(Zeroizing::new(lines[0].to_vec())),
            _ if fits(&self.bytes) => Ok(self.bytes.clone()),
            [_, true] => Ok(Zeroizing::new(lines[1].to_vec())),
            _ => Ok(hex.unwrap_or_else(|| Zeroizing::new(lines[0].to_vec()))),
        }
    }
}

impl fmt::Debug for GivenKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GivenKey(..)")
    }
}
