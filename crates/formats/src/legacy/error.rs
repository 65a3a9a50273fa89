//! What can be wrong with settings or with a file. No variant holds a key, an IV or plaintext.

use super::derive::MAX_ROUNDS;
use super::header::MAX_SALT_LEN;
use super::{Cipher, Fault};

/// Why settings cannot be used, whatever the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SettingError {
    #[error("unknown cipher {0:?}: give {choices}", choices = Cipher::choices())]
    UnknownCipher(String),
    #[error("Shoal lacks the cipher {0:?} for this format: use the tool that wrote the file")]
    LackingCipher(String),
    #[error("unknown digest {0:?}: give md5, sha1, sha256 or sha512")]
    UnknownDigest(String),
    #[error("unknown padding {0:?}: give pkcs7, zero or none")]
    UnknownPadding(String),
    #[error("{0} is not hexadecimal, with two digits for each byte")]
    NotHex(&'static str),
    #[error("--iter is 1 to {MAX_ROUNDS}")]
    Rounds,
    #[error("a salt has 1 to {MAX_SALT_LEN} bytes, not {0}")]
    SaltLength(usize),
    #[error("--salt is longer than --salt-length")]
    SaltTooLong,
    #[error("only PBKDF2 takes a salt that is not 8 bytes long: add --pbkdf2")]
    SaltNeedsPbkdf2,
    #[error("{0} cannot be used with {1}")]
    Conflict(&'static str, &'static str),
    #[error("a key for {cipher} has {allowed} bytes, not {found}")]
    KeyLength { cipher: Cipher, allowed: String, found: usize },
    #[error("no cipher that is searched for has a key of {0} bytes")]
    KeyLengthFitsNone(usize),
    #[error(
        "a key for {0} has 24 bytes, not 16: two-key Triple DES is des-ede, and mcrypt adds 8 \
         zero bytes to the key"
    )]
    TwoKeysForThree(Cipher),
    #[error(
        "the key file is text with spaces around it or more than one line, which may or may not \
         be part of the key: write the key in hexadecimal"
    )]
    AmbiguousKeyFile,
    #[error("a key needs --cipher: only a passphrase's settings are searched for")]
    MissingCipher,
    #[error("raw ciphertext needs --key-hex or --key-file, not a passphrase")]
    MissingKey,
    #[error("the IV is missing: {0} needs --iv with {len} bytes", len = .0.iv_len())]
    MissingIv(Cipher),
    #[error("an IV for {cipher} has {len} bytes, not {found}", len = .cipher.iv_len())]
    IvLength { cipher: Cipher, found: usize },
    #[error("{0} has no blocks, so it has no padding")]
    PaddedStream(Cipher),
}

/// Why a file cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum OpenError {
    #[error("is empty")]
    Empty,
    #[error("is not the output of openssl enc: it looks like {0}")]
    OtherFormat(String),
    #[error("truncated at byte {0}, before any ciphertext")]
    TruncatedHeader(u64),
    #[error(
        "the salt is missing: there is no \"Salted__\" header, so give --salt HEX if it was made \
         with -S, or --nosalt"
    )]
    MissingSalt,
    /// The data is plausible, and its end is not.
    #[error("opens with {flags}, but {}", describe_end(*.fault))]
    BadEnd { flags: String, fault: Fault, len: u64 },
    /// As the user told, with nothing to show that they are right.
    #[error(transparent)]
    Fault(Fault),
    #[error(
        "no settings stand out among {tried} tried: the passphrase is wrong, {}the data is too \
         short or too random to recognise, it was made with another --iter, or its cipher is one \
         that Shoal lacks (such as CAST5, RC2, IDEA, SEED, Camellia or ChaCha20)",
        if *.has_partial_block { "it is an ECB or CBC file that is truncated, " } else { "" }
    )]
    NoMatch { tried: usize, has_partial_block: bool, candidates: Vec<String> },
    #[error("{} settings fit, and give different data", .0.len())]
    Ambiguous(Vec<String>),
    #[error("cancelled")]
    Cancelled,
}

impl OpenError {
    /// The settings that came closest: their flags, and what speaks for them.
    pub fn candidates(&self) -> &[String] {
        match self {
            OpenError::NoMatch { candidates, .. } | OpenError::Ambiguous(candidates) => candidates,
            _ => &[],
        }
    }
}

fn describe_end(fault: Fault) -> String {
    match fault {
        Fault::BadPadding => "has no valid padding at the end: it is truncated or damaged, or it \
                              needs --padding none or zero"
            .into(),
        Fault::PartialBlock(len) | Fault::PartialPlainBlock(len) => {
            format!("is truncated: it is not a whole number of {len}-byte blocks")
        }
    }
}
