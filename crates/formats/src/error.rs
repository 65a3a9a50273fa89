//! What can be wrong with a header or a key. No variant holds text from a key or passphrase.

use std::fmt::Display;

use crate::Foreign;
use crate::keys::{MAX_BCRYPT_ROUNDS, MAX_KEYS, MAX_STANZAS, MAX_WORK_FACTOR};

/// Why a header cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum HeaderError {
    #[error("is empty, so not a .shoal file or an age file")]
    Empty,
    #[error("is not a .shoal file or an age file")]
    UnknownFormat,
    #[error("is not a .shoal file: it looks like the output of {}; try `{}`", .0.tool, .0.opener)]
    OtherFormat(Foreign),
    #[error("has format version {0:?}, which this version of Shoal does not know")]
    UnknownVersion(String),
    #[error("uses the suite {0:?}, which this version of Shoal does not know")]
    UnknownSuite(String),
    #[error("has header flags {0:#04x}, which this version of Shoal does not know")]
    UnknownFlags(u8),
    #[error("asks for scrypt work factor {0}, above the limit of {MAX_WORK_FACTOR}")]
    ExcessiveWork(u8),
    #[error("has more than {MAX_STANZAS} wrapped keys in its header, which is the limit")]
    TooManyStanzas,
    #[error(transparent)]
    NoMemory(#[from] NoMemory),
    #[error("damaged or truncated at byte {offset}: {what}")]
    Damaged { offset: u64, what: &'static str },
    #[error("no key matches (or the header is damaged)")]
    NoMatchingKey,
    #[error("no key matches (or the header is damaged): the passphrase does not open it")]
    WrongPassphrase,
    #[error("no key matches (or the header is damaged): it is encrypted with a passphrase")]
    NeedsPassphrase,
    #[error("no key matches (or the header is damaged): it is encrypted to a recipient")]
    NeedsIdentity,
    #[error("a plugin failed: {0}")]
    Plugin(String),
}

impl HeaderError {
    pub(crate) fn damaged(offset: usize, what: &'static str) -> HeaderError {
        HeaderError::Damaged { offset: offset as u64, what }
    }

    /// The file has only `len` bytes.
    pub fn cut_short(len: usize) -> HeaderError {
        HeaderError::damaged(len, "the file ends inside its header")
    }

    pub(crate) fn line_ends_converted(offset: usize) -> HeaderError {
        HeaderError::damaged(offset, "its line ends were converted, as in a text-mode transfer")
    }
}

/// A message of the `age` crate, which may have paragraphs and marks of writing direction.
pub(crate) fn one_line(message: impl Display) -> String {
    let text = message.to_string().replace(['\u{2068}', '\u{2069}'], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Why a key, a passphrase or a set of them cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum KeyError {
    #[error("line {0}: {1}")]
    OnLine(usize, Box<KeyError>),
    #[error("not text in UTF-8, or in UTF-16 with a byte order mark")]
    NotText,
    #[error("the first line has a carriage return that may or may not end it: use LF or CRLF")]
    LoneCarriageReturn,
    #[error(transparent)]
    NoMemory(#[from] NoMemory),
    #[error("the passphrase is empty")]
    EmptyPassphrase,
    #[error(
        "not an age recipient (age1...) or SSH public key, or one that is mistyped or cut short"
    )]
    NotRecipient,
    #[error("not an age identity (a secret key), or one that is mistyped or cut short")]
    NotIdentity,
    #[error("a secret key, where a recipient (age1...) is expected")]
    IdentityAsRecipient,
    #[error("a recipient (a public key), where a secret key is expected")]
    RecipientAsIdentity,
    #[error("not an OpenSSH or RSA private key, or one that is damaged")]
    NotSshKey,
    #[error("the SSH key {0}")]
    UnsupportedSsh(&'static str),
    #[error("the SSH key asks for {0} rounds of bcrypt, above the limit of {MAX_BCRYPT_ROUNDS}")]
    ExcessiveRounds(u32),
    #[error("the key needs the program age-plugin-{0}, which is not on the PATH")]
    MissingPlugin(String),
    #[error("an age file that is encrypted to recipients, where a key file is expected")]
    DataAsIdentity,
    #[error("the key file is encrypted with a passphrase, and nobody can be asked for it")]
    NeedsPassphrase,
    #[error("the key file is encrypted, and the passphrase does not open it")]
    WrongPassphrase,
    #[error("the encrypted key file cannot be opened: {0}")]
    DamagedKeyFile(String),
    #[error("no recipients found")]
    NoRecipients,
    #[error("no secret keys found")]
    NoIdentities,
    #[error("more than {MAX_KEYS} keys")]
    TooManyKeys,
    #[error("too many recipients for a header of {0} MiB")]
    HeaderTooLong(usize),
    #[error(
        "post-quantum and classic recipients cannot be mixed: use keys that are all from \
         `shoal keygen`, or all from `shoal keygen --classic`"
    )]
    MixedRecipients,
    #[error("a passphrase cannot be combined with recipients")]
    PassphraseWithRecipients,
    #[error("the file key cannot be encrypted: {0}")]
    Wrap(String),
}

/// The process may not have the mebibytes that scrypt needs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the passphrase needs {0} MiB of memory for scrypt, and that is not available")]
pub struct NoMemory(pub(crate) u64);
