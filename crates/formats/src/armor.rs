//! Encrypted files as text.

use std::io::{self, BufRead, BufReader, Read};

use age::armor::{ArmoredReadError, ArmoredReader};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::encoding::Encoding;

pub(crate) const AGE_BEGIN: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const AGE_END: &str = "-----END AGE ENCRYPTED FILE-----";

/// The bytes in a line of 64 characters.
const LINE_BYTES: usize = 48;

/// Turns bytes into lines of base64, a piece at a time.
pub struct Encoder {
    text: String,
    /// The start of a line.
    held: Vec<u8>,
    end_line: Option<&'static str>,
}

impl Encoder {
    /// For an age file.
    pub fn for_age() -> Encoder {
        Encoder { text: format!("{AGE_BEGIN}\n"), held: Vec::new(), end_line: Some(AGE_END) }
    }

    /// As `openssl enc -a` writes.
    pub fn bare() -> Encoder {
        Encoder { text: String::new(), held: Vec::new(), end_line: None }
    }

    /// Takes more bytes, and gives `write` the text that is complete.
    pub fn push<R>(&mut self, mut data: &[u8], write: impl FnOnce(&[u8]) -> R) -> R {
        let missing = data.len().min(LINE_BYTES - self.held.len());
        self.held.extend(data.split_off(..missing).unwrap_or_default());
        if self.held.len() == LINE_BYTES {
            let (lines, rest) = data.as_chunks::<LINE_BYTES>();
            add_line(&mut self.text, &self.held);
            lines.iter().for_each(|line| add_line(&mut self.text, line));
            self.held = rest.to_vec();
        }
        let written = write(self.text.as_bytes());
        self.text.clear();
        written
    }

    /// The rest of the text.
    pub fn finish(mut self) -> Vec<u8> {
        if !self.held.is_empty() {
            add_line(&mut self.text, &self.held);
        }
        self.text.extend(self.end_line.iter().flat_map(|line| [line, "\n"]));
        self.text.into_bytes()
    }
}

fn add_line(text: &mut String, bytes: &[u8]) {
    BASE64_STANDARD.encode_string(bytes, text);
    text.push('\n');
}

/// What is wrong with a file's text. A decoder returns it inside an [`io::Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadText(pub String);

impl From<BadText> for io::Error {
    fn from(error: BadText) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, error)
    }
}

/// The binary age file inside `text`, which may have a byte order mark or be UTF-16.
pub fn decode_age<'a>(text: impl Read + Send + 'a) -> impl Read + Send + 'a {
    AgeDecoder(ArmoredReader::new(Narrowed::new(text)))
}

struct AgeDecoder<R>(ArmoredReader<BufReader<Narrowed<R>>>);

impl<R: Read> Read for AgeDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let cause = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(ArmoredReadError::TrailingGarbage) => "there is text after its END line",
                Some(ArmoredReadError::Base64(_)) => "a line is not base64",
                Some(ArmoredReadError::InvalidBeginMarker) => {
                    "its BEGIN line has a space, or more, at its end"
                }
                Some(_) => "a line has not 64 characters, or the END line is missing",
                None if error.kind() == io::ErrorKind::UnexpectedEof => "it ends after BEGIN",
                None => return error,
            };
            bad_armor(cause)
        })
    }
}

fn bad_armor(cause: &str) -> io::Error {
    BadText(format!("the armor is not valid: {cause}")).into()
}

/// The start of a file as ASCII, from its first character that is not white space.
pub(crate) fn leading_text(start: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    // What was read before an error is all that is wanted.
    let _ = Narrowed::new(start).take(64).read_to_end(&mut text);
    text
}

/// Text as one byte a character, without a byte order mark or leading white space.
///
/// It ends at a line that is far too long, all of which the `age` crate would hold in memory.
struct Narrowed<R> {
    text: BufReader<R>,
    /// Known once the mark has been read.
    encoding: Option<Encoding>,
    /// Characters in this line, once one has been more than white space.
    column: Option<usize>,
}

const MAX_LINE_LEN: usize = 1024;
const NOT_ASCII: u8 = b'?';

impl<R: Read> Narrowed<R> {
    fn new(text: R) -> Narrowed<R> {
        Narrowed { text: BufReader::with_capacity(64 << 10, text), encoding: None, column: None }
    }

    fn byte(&mut self) -> io::Result<Option<u8>> {
        (&mut self.text).bytes().next().transpose()
    }

    fn read_mark(&mut self) -> io::Result<Encoding> {
        let first = self.text.fill_buf()?.first();
        let marked = Encoding::MARKS.into_iter().find(|(mark, _)| mark.first() == first);
        let (mark, encoding) = marked.unwrap_or((&[], Encoding::Utf8));
        self.text.read_exact(&mut [0; 3][..mark.len()])?;
        Ok(*self.encoding.insert(encoding))
    }

    fn character(&mut self, encoding: Encoding) -> io::Result<Option<u8>> {
        let Some(first) = self.byte()? else { return Ok(None) };
        let character = match encoding {
            Encoding::Utf8 => Some(first),
            _ => self.byte()?.map(|second| encoding.ascii(&[first, second])),
        };
        Ok(Some(character.filter(u8::is_ascii).unwrap_or(NOT_ASCII)))
    }
}

impl<R: Read> Read for Narrowed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let encoding = self.encoding.map_or_else(|| self.read_mark(), Ok)?;
        let mut len = 0;
        while len < buffer.len()
            && let Some(character) = self.character(encoding)?
        {
            self.column = match (self.column, character) {
                (None, _) if character.is_ascii_whitespace() => continue,
                (_, b'\n') => Some(0),
                (Some(MAX_LINE_LEN), _) => return Err(bad_armor("a line is too long")),
                (column, _) => Some(column.unwrap_or(0) + 1),
            };
            buffer[len] = character;
            len += 1;
        }
        Ok(len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(data: &[u8], piece_len: usize) -> Vec<u8> {
        let (mut encoder, mut text) = (Encoder::for_age(), Vec::new());
        data.chunks(piece_len).for_each(|piece| encoder.push(piece, |done| text.extend(done)));
        [text, encoder.finish()].concat()
    }

    fn decode(text: &[u8]) -> io::Result<Vec<u8>> {
        let mut data = Vec::new();
        decode_age(text).read_to_end(&mut data).map(|_| data)
    }

    #[test]
    fn any_length_comes_back_however_it_is_cut() {
        for len in 1..=200 {
            let data: Vec<u8> = (0..len).collect();
            for piece_len in [1, 47, 48, 49, 200] {
                assert_eq!(decode(&encode(&data, piece_len)).unwrap(), data);
            }
        }
    }

    #[test]
    fn armor_that_windows_saved_comes_back() {
        let text = String::from_utf8(encode(&[7; 100], 100)).unwrap();
        let text = format!("\u{feff}\n{text}").replace('\n', "\r\n");
        let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for file in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            assert_eq!(decode(&file).unwrap(), [7; 100]);
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let begin = format!("{AGE_BEGIN}\n");
        let error = decode_age(begin.as_bytes().chain(io::repeat(b'A'))).read(&mut [0]);
        assert!(error.unwrap_err().to_string().contains("too long"));
    }
}
