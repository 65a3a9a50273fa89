//! Keeps everything but plain text off a terminal.

use std::io::{self, Write};
use std::{error, fmt};

use zeroize::Zeroizing;

#[derive(Debug)]
pub(super) struct NotText;

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("binary data is not written to a terminal")
    }
}

impl error::Error for NotText {}

impl From<NotText> for io::Error {
    fn from(error: NotText) -> io::Error {
        io::Error::other(error)
    }
}

/// A writer that takes UTF-8 with no control characters other than tabs and line ends.
pub(super) struct TextOnly<W> {
    terminal: W,
    /// The start of a character, or the CR of a CRLF, whose end is in the next write.
    held: Zeroizing<Vec<u8>>,
}

impl<W> TextOnly<W> {
    pub(super) fn new(terminal: W) -> TextOnly<W> {
        TextOnly { terminal, held: Zeroizing::default() }
    }
}

impl<W: Write> Write for TextOnly<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let bytes = Zeroizing::new([&self.held, data].concat());
        let text = match str::from_utf8(&bytes) {
            Err(cut) if cut.error_len().is_none() => str::from_utf8(&bytes[..cut.valid_up_to()]),
            whole => whole,
        };
        let text = text.map_err(|_| NotText)?;
        let text = text.strip_suffix('\r').unwrap_or(text);
        if text.lines().any(|line| line.contains(|c: char| c.is_control() && c != '\t')) {
            return Err(NotText.into());
        }
        self.terminal.write_all(text.as_bytes())?;
        self.held = Zeroizing::new(bytes[text.len()..].to_vec());
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.held.is_empty() { self.terminal.flush() } else { Err(NotText.into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(data: &[u8], piece_len: usize) -> (Vec<u8>, bool) {
        let mut screen = TextOnly::new(Vec::new());
        let written = data.chunks(piece_len).try_for_each(|piece| screen.write_all(piece));
        let is_taken = written.and_then(|()| screen.flush()).is_ok();
        (screen.terminal, is_taken)
    }

    #[test]
    fn text_passes_however_it_is_cut() {
        let text = "naïve\t🐟\r\nline\n".as_bytes();
        for piece_len in 1..=text.len() {
            assert_eq!(show(text, piece_len), (text.to_vec(), true));
        }
    }

    #[test]
    fn nothing_that_steers_a_terminal_passes() {
        for data in [&b"a\x1b[2J"[..], b"a\rb", b"a\0", b"a\xff", b"a\xc2\x9b", b"a\xf0\x9f"] {
            for piece_len in 1..=data.len() {
                let (shown, is_taken) = show(data, piece_len);
                assert!(!is_taken && b"a".starts_with(&shown), "{data:?}");
            }
        }
    }
}
