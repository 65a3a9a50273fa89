//! Tells formats apart by their first bytes.

use crate::{Format, Scheme, armor};

/// How much of a file [`detect`] wants to see.
pub const DETECT_LEN: usize = 4096;

/// What a file looks like. Nothing has been authenticated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detected {
    /// A file in an authenticated format, or the start of one.
    Binary(Format),
    /// An age file in ASCII armor.
    ArmoredAge,
    /// Another tool's file, which is never opened unasked.
    Foreign(Foreign),
}

/// A format that is recognised only to say what opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Foreign {
    /// Its name in reports.
    pub name: &'static str,
    /// The tool that writes it.
    pub tool: &'static str,
    /// The command that opens it.
    pub opener: &'static str,
    /// Whether this file is the text form.
    pub is_armored: bool,
}

const OPENSSL: Foreign = foreign("openssl", "openssl enc", "shoal decrypt --format openssl");
const OPENPGP: Foreign = foreign("openpgp", "OpenPGP", "gpg --decrypt");
const MCRYPT: Foreign = foreign("mcrypt", "mcrypt", "mcrypt --decrypt");

const fn foreign(name: &'static str, tool: &'static str, opener: &'static str) -> Foreign {
    Foreign { name, tool, opener, is_armored: false }
}

/// The format of a file, from its first [`DETECT_LEN`] bytes or all that it has.
pub fn detect(start: &[u8]) -> Option<Detected> {
    let begins = |magic: &str| start.iter().zip(magic.bytes()).all(|(&ours, its)| ours == its);
    let is_it = |format: &&Format| Scheme::of(**format).is_some_and(|scheme| begins(scheme.magic));
    let (binary, text) = (Format::ALL.iter().find(is_it), armor::leading_text(start));
    let armored = |format| Some(Detected::Foreign(Foreign { is_armored: true, ..format }));
    match start {
        [] => None,
        _ if binary.is_some() => binary.copied().map(Detected::Binary),
        _ if text.starts_with(armor::AGE_BEGIN.as_bytes()) => Some(Detected::ArmoredAge),
        _ if text.starts_with(b"U2FsdGVkX1") => armored(OPENSSL),
        _ if text.starts_with(b"-----BEGIN PGP MESSAGE-----") => armored(OPENPGP),
        _ if start.starts_with(b"Salted__") => Some(Detected::Foreign(OPENSSL)),
        [0, b'm', 2 | 3, ..] => Some(Detected::Foreign(MCRYPT)),
        _ => is_openpgp(start).then_some(Detected::Foreign(OPENPGP)),
    }
}

/// Whether `start` is a packet that carries a session key (RFC 9580, 4.2, 5.1 and 5.3).
fn is_openpgp(start: &[u8]) -> bool {
    let (kind, body) = match start {
        [head @ 0xc0..=0xff, 0..=191, body @ ..]
        | [head @ 0xc0..=0xff, 192..=223, _, body @ ..] => (head & 0x3f, body),
        [head @ 0x80..=0xbf, rest @ ..] if head & 3 < 3 => {
            (head >> 2 & 15, rest.get(1 << (head & 3)..).unwrap_or_default())
        }
        _ => return false,
    };
    const TO_PUBLIC_KEY: u8 = 1;
    const TO_PASSPHRASE: u8 = 3;
    match (kind, body) {
        (TO_PUBLIC_KEY, [3, rest @ ..]) => {
            matches!(rest.get(8), Some(1 | 2 | 8 | 16 | 18 | 25 | 26))
        }
        (TO_PUBLIC_KEY, [6, 0, ..] | [6, 21, 4, ..] | [6, 33, 6, ..]) => true,
        (TO_PASSPHRASE, [4, 1..=13, 0 | 1 | 3 | 4, ..]) => true,
        (TO_PASSPHRASE, [5, 7..=13, 1..=3, ..] | [6, _, 7..=13, 1..=3, ..]) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(start: &[u8]) -> Option<&'static str> {
        detect(start).map(|detected| match detected {
            Detected::Binary(format) => format.name(),
            Detected::ArmoredAge => "armor",
            Detected::Foreign(format) => format.name,
        })
    }

    #[test]
    fn each_format_is_named() {
        let cases: [(&[u8], _); 12] = [
            (b"", None),
            (b"hello", None),
            (b"\x89PNG\r\n\x1a\n", None),
            (b"sho", Some("shoal")),
            (b"age-encryption.org/v1\n", Some("age")),
            (b"\xef\xbb\xbf\r\n -----BEGIN AGE ENCRYPTED FILE-----\r\n", Some("armor")),
            (b"Salted__12345678", Some("openssl")),
            (b"\xff\xfeU\x002\0F\0s\0d\0G\0V\0k\0X\x001\0", Some("openssl")),
            (b"\x8c\x0d\x04\x09\x03\x02", Some("openpgp")),
            (b"\x85\x01\x0c\x0312345678\x01", Some("openpgp")),
            (b"\xc3\x2e\x04\x09\x03\x08", Some("openpgp")),
            (b"\0m\x03@", Some("mcrypt")),
        ];
        for (start, expected) in cases {
            assert_eq!(name(start), expected, "{start:?}");
        }
    }
}
