//! The settings that real tools used, as far as the user's flags leave them open.

use std::fmt::Write;

use crate::legacy::cipher::Mode;
use crate::legacy::derive::{DEFAULT_ROUNDS, Derivation};
use crate::legacy::header::{MAGIC, MAX_SALT_LEN, SALT_LEN};
use crate::legacy::spellings::Spelling;
use crate::legacy::{Cipher, Digest, Settings, Spellings};

/// Ubuntu 22.04's OpenSSL 3.0.2 derives this many bytes for `bf-cfb` and `bf-ofb`.
const OPENSSL_3_0_2_KEY_LEN: usize = 8;

/// Perl's Crypt::CBC derives this many bytes for Blowfish.
const PERL_KEY_LEN: usize = 56;

/// More unlikely things at once are not worth the time.
const MAX_ODDITIES: usize = 2;

/// One way to derive secret bytes. It is derived once, and tried with every cipher.
pub(super) struct Source<'a> {
    pub(super) spelling: &'a Spelling,
    pub(super) derivation: Derivation,
    pub(super) salt: Vec<u8>,
    pub(super) header_len: usize,
}

/// Every source for a file with this `start`, the likeliest first.
pub(super) fn sources<'a>(
    settings: &Settings,
    spellings: &'a Spellings,
    start: &[u8],
) -> Vec<Source<'a>> {
    let digests = settings.digest.map_or(Digest::ALL.to_vec(), |digest| vec![digest]);
    let rounds = match settings.derivation().rounds {
        None => vec![None, Some(DEFAULT_ROUNDS)],
        given => vec![given],
    };
    let mut sources = Vec::new();
    for spelling in &spellings.0 {
        for (salt, header_len) in salts(settings, start) {
            for (&rounds, &digest) in
                rounds.iter().flat_map(|r| digests.iter().map(move |d| (r, d)))
            {
                let derivation = Derivation { digest, rounds };
                let has_usual_salt = [0, SALT_LEN].contains(&salt.len());
                let oddities = [
                    spelling.quirk.is_some(),
                    spelling.is_guess,
                    settings.digest.is_none() && !derivation.is_a_default(),
                    settings.known_salt_len().is_none() && !has_usual_salt,
                ];
                let oddities = oddities.into_iter().filter(|&is_odd| is_odd).count();
                if (has_usual_salt || rounds.is_some()) && oddities <= MAX_ODDITIES {
                    sources.push(Source { spelling, derivation, salt: salt.clone(), header_len });
                }
            }
        }
    }
    sources
}

/// Each possible salt, with the length of the header to skip.
fn salts(settings: &Settings, start: &[u8]) -> Vec<(Vec<u8>, usize)> {
    let stored = start.strip_prefix(MAGIC);
    if let Some(salt) = settings.filled_salt() {
        let header_len = stored.map_or(0, |_| MAGIC.len() + salt.len());
        return if header_len <= start.len() { vec![(salt, header_len)] } else { Vec::new() };
    }
    let Some(stored) = stored.filter(|_| !settings.no_salt) else {
        return vec![(Vec::new(), 0)];
    };
    let lens = settings.salt_len.map_or(vec![SALT_LEN, MAX_SALT_LEN], |len| vec![len]);
    let salts = lens.into_iter().filter_map(|len| stored.get(..len));
    salts.map(|salt| (salt.to_vec(), MAGIC.len() + salt.len())).collect()
}

/// Every cipher to try with a `derivation`, each with the length of its key.
pub(super) fn ciphers(settings: &Settings, derivation: Derivation) -> Vec<(Cipher, usize)> {
    let ciphers = Cipher::all().filter(|&cipher| match settings.cipher {
        Some(given) => cipher == given,
        None => cipher.is_in_openssl() && settings.allows(cipher),
    });
    let with_key_lens = ciphers.flat_map(|cipher| {
        let other_len = match (cipher.family(), cipher.mode) {
            _ if settings.key_len.is_some() => None,
            ("bf", Mode::Cfb | Mode::Ofb) => Some(OPENSSL_3_0_2_KEY_LEN),
            ("bf", Mode::Cbc) if derivation.rounds.is_none() => Some(PERL_KEY_LEN),
            _ => None,
        };
        let lens = [settings.key_len.or(Some(cipher.key_len())), other_len];
        lens.into_iter().flatten().map(move |len| (cipher, len))
    });
    with_key_lens.filter(|(cipher, len)| cipher.check_key_len(*len).is_ok()).collect()
}

impl Source<'_> {
    /// The flags that select this source with `cipher`, and any quirk of the passphrase.
    pub(super) fn flags(&self, settings: &Settings, cipher: Cipher, key_len: usize) -> String {
        let mut flags = format!("--cipher {cipher} --md {}", self.derivation.digest);
        let mut add = |flag: std::fmt::Arguments<'_>| {
            write!(flags, " {flag}").expect("a string takes any text");
        };
        match self.derivation.rounds {
            None => {}
            Some(DEFAULT_ROUNDS) => add(format_args!("--pbkdf2")),
            Some(rounds) => add(format_args!("--iter {rounds}")),
        }
        if let Some(salt) = &settings.salt {
            add(format_args!("--salt {}", hex::encode(salt)));
        }
        match self.salt.len() {
            0 => add(format_args!("--nosalt")),
            SALT_LEN => {}
            len => add(format_args!("--salt-length {len}")),
        }
        if key_len != cipher.key_len() {
            add(format_args!("--key-length {key_len}"));
        }
        if let Some(padding) = settings.padding {
            add(format_args!("--padding {padding}"));
        }
        if let Some(quirk) = self.spelling.quirk {
            add(format_args!("and {quirk}"));
        }
        flags
    }
}
