//! What can be wrong with a header or a key. No variant holds text from a key or passphrase.

use crate::envelope::MAX_WORK_FACTOR;
use crate::keys::MAX_KEYS;

/// Why a header cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum HeaderError {
    #[error("is empty, so not a .shoal file")]
    Empty,
    #[error("is not a .shoal file")]
    NotShoal,
    #[error("is not a .shoal file: it looks like the output of {0}")]
    OtherFormat(&'static str),
    #[error("has format version {0:?}, which this version of Shoal does not know")]
    UnknownVersion(String),
    #[error("uses the suite {0:?}, which this version of Shoal does not know")]
    UnknownSuite(String),
    #[error("has header flags {0:#04x}, which this version of Shoal does not know")]
    UnknownFlags(u8),
    #[error("asks for scrypt work factor {0}, above the limit of {MAX_WORK_FACTOR}")]
    ExcessiveWork(u8),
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
    #[error("not an age recipient (age1...), or one that is mistyped or cut short")]
    NotRecipient,
    #[error("not an age identity (a secret key), or one that is mistyped or cut short")]
    NotIdentity,
    #[error("a secret key, where a recipient (age1...) is expected")]
    IdentityAsRecipient,
    #[error("a recipient (a public key), where a secret key is expected")]
    RecipientAsIdentity,
    #[error("{0}, which this version of Shoal cannot use")]
    UnsupportedKey(&'static str),
    #[error("no recipients found")]
    NoRecipients,
    #[error("no secret keys found")]
    NoIdentities,
    #[error("more than {MAX_KEYS} keys")]
    TooManyKeys,
    #[error("too many recipients for a header of 1 MiB")]
    HeaderTooLong,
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
