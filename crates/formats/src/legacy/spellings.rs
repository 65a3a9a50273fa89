//! The bytes that an old tool may have taken for a passphrase.

use std::fmt;

use zeroize::Zeroizing;

use crate::keys::text;
use crate::{KeyError, Passphrase};

/// Where `-pass file:` and `-kfile` stop reading.
const PASS_FILE_LIMIT: usize = 1023;
const KFILE_LIMIT: usize = 127;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// A passphrase in each form that is worth trying, its own first. They are wiped on drop.
#[derive(Clone)]
pub struct Spellings(pub(super) Vec<Spelling>);

#[derive(Clone)]
pub(super) struct Spelling {
    pub(super) bytes: Zeroizing<Vec<u8>>,
    /// How it differs from the passphrase as Shoal reads it.
    pub(super) quirk: Option<&'static str>,
    /// Whether it takes a file or a terminal unlike the one at hand.
    pub(super) is_guess: bool,
}

const AS_PASS_FILE: &str = "the passphrase file as `-pass file:` reads it";

impl Spellings {
    /// The forms of a passphrase that was typed.
    pub fn new(passphrase: &Passphrase) -> Spellings {
        let mut spellings = Spellings(Vec::new());
        spellings.add_text(passphrase);
        spellings.add_guesses(passphrase.as_str());
        spellings
    }

    /// The forms of a passphrase file, which need not be text: OpenSSL takes any bytes.
    pub fn from_file(file: &[u8]) -> Result<Spellings, KeyError> {
        let mut spellings = Spellings(Vec::new());
        let passphrase = match Passphrase::from_file(file) {
            Err(error @ KeyError::EmptyPassphrase) => return Err(error),
            passphrase => passphrase,
        };
        if let Ok(passphrase) = &passphrase {
            spellings.add_text(passphrase);
        }
        let line = file.split(|&byte| byte == b'\n' || byte == 0).next().unwrap_or_default();
        let short = &line[..line.len().min(KFILE_LIMIT)];
        let short = short.strip_suffix(b"\r").unwrap_or(short);
        spellings.add(&[&line[..line.len().min(PASS_FILE_LIMIT)]], AS_PASS_FILE, false);
        spellings.add(&[short], "the passphrase file as `-kfile` reads it", false);
        match passphrase {
            Ok(passphrase) => spellings.add_guesses(passphrase.as_str()),
            Err(error) if spellings.0.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(spellings)
    }

    /// Whether `openssl enc -pass file:` would take other bytes from the file than Shoal does.
    pub(super) fn differs_from_openssl(&self) -> bool {
        self.0[1..].iter().any(|spelling| spelling.quirk == Some(AS_PASS_FILE))
    }

    /// Whether the file is no text, and OpenSSL's reading of it ends after one byte.
    pub(super) fn is_cut_at_first_letter(&self) -> bool {
        self.0[0].quirk.is_some() && self.0[0].bytes.len() == 1
    }

    fn add_text(&mut self, passphrase: &Passphrase) {
        let bytes = Zeroizing::new(passphrase.as_str().as_bytes().to_vec());
        self.0.push(Spelling { bytes, quirk: None, is_guess: false });
        for other in passphrase.spellings() {
            self.add(&[other.as_str().as_bytes()], "the passphrase's other Unicode form", false);
        }
    }

    /// What a file that has since been cleaned up, or an older terminal, would have given.
    fn add_guesses(&mut self, passphrase: &str) {
        let bytes = passphrase.as_bytes();
        self.add(&[bytes, b"\r"], "a carriage return after the passphrase", true);
        self.add(&[BOM, bytes], "a byte order mark before the passphrase", true);
        self.add(&[BOM, bytes, b"\r"], "a byte order mark and a carriage return", true);
        self.add(&[text::trim(passphrase).as_bytes()], "no spaces around the passphrase", true);
        for limit in [KFILE_LIMIT, PASS_FILE_LIMIT] {
            self.add(&[&bytes[..bytes.len().min(limit)]], "the passphrase cut short", true);
        }
        let mut latin_1 = Zeroizing::new(Vec::with_capacity(bytes.len()));
        latin_1.extend(passphrase.chars().map_while(|c| u8::try_from(c).ok()));
        if latin_1.len() == passphrase.chars().count() {
            self.add(&[&latin_1], "the passphrase in Latin-1", true);
        }
    }

    fn add(&mut self, parts: &[&[u8]], quirk: &'static str, is_guess: bool) {
        let bytes = Zeroizing::new(parts.concat());
        if !bytes.is_empty() && self.0.iter().all(|known| known.bytes != bytes) {
            self.0.push(Spelling { bytes, quirk: Some(quirk), is_guess });
        }
    }
}

impl fmt::Debug for Spellings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spellings(..)")
    }
}
