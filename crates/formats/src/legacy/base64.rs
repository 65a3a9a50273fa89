//! Reads base64 as `openssl enc -a` writes it, and as mail, editors and shells leave it.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::GeneralPurposeConfig;
use base64::engine::general_purpose::GeneralPurpose;

use crate::encoding::Encoding;

/// Bytes of text read at a time.
const TEXT_LEN: usize = 64 << 10;

/// The bytes that [`looks_like`] wants, if the file has them.
pub const DETECTION_LEN: usize = 512;

/// OpenSSL ignores the unused bits of the last character.
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// What is wrong with the text. A [`Decoder`] returns it inside an [`io::Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Base64Error {
    #[error("bad base64: byte {0} is not a base64 character")]
    BadCharacter(u64),
    #[error("bad base64: the \"=\" before byte {0} does not end the text properly")]
    MisplacedEnd(u64),
    #[error("bad base64: truncated at byte {0}, inside a group of four characters")]
    Truncated(u64),
}

impl Base64Error {
    /// Where in the text it was noticed.
    pub fn offset(self) -> u64 {
        let (Self::BadCharacter(offset) | Self::MisplacedEnd(offset) | Self::Truncated(offset)) =
            self;
        offset
    }
}

/// How ciphertext is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelled {
    /// As its bytes.
    Binary,
    /// In base64.
    Base64,
    /// As its bytes, unless it is a line of base64 too short to tell.
    PerhapsBase64,
    /// In hexadecimal, which would pass for base64.
    Hex,
}

/// Tells from the `start` of a file how it is spelled.
///
/// One random block in six million starts with 12 base64 characters, and the odds fall fourfold
/// with each further byte. Only 32 are looked at, so that later damage is reported as such.
pub fn looks_like(start: &[u8]) -> Spelled {
    let (encoding, mark_len) = Encoding::of_ascii(start);
    let characters = start[mark_len..].chunks_exact(encoding.unit_len());
    let characters = characters.map(|unit| encoding.ascii(unit)).filter(|&c| class(c) != SPACE);
    let characters: Vec<u8> = characters.take(32).collect();
    if characters.starts_with(b"U2FsdGVkX1") {
        Spelled::Base64
    } else if characters.iter().any(|&c| class(c) == INVALID) {
        Spelled::Binary
    } else if characters.len() < 12 {
        if matches!(characters.len(), 4 | 8) { Spelled::PerhapsBase64 } else { Spelled::Binary }
    } else if characters.iter().all(u8::is_ascii_hexdigit) && characters.iter().any(|&c| c != b'A')
    {
        Spelled::Hex
    } else {
        Spelled::Base64
    }
}

const SYMBOL: u8 = 1;
const SPACE: u8 = 0;
const INVALID: u8 = 2;

fn class(character: u8) -> u8 {
    static CLASSES: [u8; 256] = {
        let (mut classes, mut i) = ([INVALID; 256], 0);
        while i < 128 {
            classes[i] = match i as u8 {
                b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' | b'=' => SYMBOL,
                // 0x1a ends a DOS text file.
                b' ' | b'\t'..=b'\r' | 0x1a => SPACE,
                _ => INVALID,
            };
            i += 1;
        }
        classes
    };
    CLASSES[usize::from(character)]
}

/// Reads the data in base64 text: wrapped or not, with any white space, in UTF-8 or UTF-16.
pub struct Decoder<R> {
    source: R,
    encoding: Option<Encoding>,
    /// Text that is read and not yet looked at, and its offset.
    text: Vec<u8>,
    offset: u64,
    /// Characters that are not yet a group of four.
    symbols: Vec<u8>,
    has_ended: bool,
    data: io::Cursor<Vec<u8>>,
}

impl<R: Read> Decoder<R> {
    /// Decodes all of `source`.
    pub fn new(source: R) -> Decoder<R> {
        let (text, symbols, data) = Default::default();
        Decoder { source, encoding: None, text, offset: 0, symbols, has_ended: false, data }
    }

    /// Reads once, and returns whether there was any text left.
    fn read_text(&mut self) -> io::Result<bool> {
        let known = self.text.len();
        self.text.resize(known + TEXT_LEN, 0);
        let read = self.source.read(&mut self.text[known..]);
        self.text.truncate(known + read.as_ref().unwrap_or(&0));
        Ok(read? > 0)
    }

    /// Decodes what has been read into `data`.
    fn decode_text(&mut self, is_all: bool) -> Result<(), Base64Error> {
        let encoding = match self.encoding {
            Some(encoding) => encoding,
            None if self.text.len() < 4 && !is_all => return Ok(()),
            None => {
                let (encoding, mark_len) = Encoding::of_ascii(&self.text);
                self.consume(mark_len);
                *self.encoding.insert(encoding)
            }
        };
        self.take_symbols(encoding)?;

        let whole_len = self.symbols.len() / 4 * 4;
        if self.has_ended && !self.symbols.is_empty() {
            return Err(Base64Error::MisplacedEnd(self.offset));
        }
        self.data.set_position(0);
        self.data.get_mut().clear();
        let decoded = LENIENT.decode_vec(&self.symbols[..whole_len], self.data.get_mut());
        if decoded.is_err() {
            self.data.get_mut().clear();
            return Err(Base64Error::MisplacedEnd(self.offset));
        }
        self.has_ended |= self.symbols.drain(..whole_len).next_back() == Some(b'=');
        if is_all && !(self.symbols.is_empty() && self.text.is_empty()) {
            return Err(Base64Error::Truncated(self.offset + self.text.len() as u64));
        }
        Ok(())
    }

    /// Moves the characters of `text` to `symbols`, without the white space.
    fn take_symbols(&mut self, encoding: Encoding) -> Result<(), Base64Error> {
        let unit_len = encoding.unit_len();
        let narrowed: Vec<u8>;
        let characters = if unit_len == 1 {
            &self.text
        } else {
            narrowed = self.text.chunks_exact(2).map(|unit| encoding.ascii(unit)).collect();
            &narrowed
        };
        let mut len = self.symbols.len();
        self.symbols.resize(len + characters.len(), 0);
        for (index, &character) in characters.iter().enumerate() {
            let class = class(character);
            if class == INVALID {
                self.symbols.truncate(len);
                return Err(Base64Error::BadCharacter(self.offset + (index * unit_len) as u64));
            }
            self.symbols[len] = character;
            len += usize::from(class);
        }
        self.symbols.truncate(len);
        self.consume(characters.len() * unit_len);
        Ok(())
    }

    fn consume(&mut self, len: usize) {
        self.text.drain(..len);
        self.offset += len as u64;
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut has_more = true;
        loop {
            let len = self.data.read(buffer)?;
            if len > 0 || buffer.is_empty() || !has_more {
                return Ok(len);
            }
            has_more = self.read_text()?;
            let decoded = self.decode_text(!has_more);
            decoded.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
        }
    }
}
