//! One error type: a kind for programs, and one line for people.

use std::{fmt, io};

use shoal_ciphers::UnknownKernel;
use shoal_formats::KeyError;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. It displays as one line that names the file and the cause, and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    os_error: Option<i32>,
    candidates: Vec<String>,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused a read or a write.
    Io(io::ErrorKind),
    /// No key or passphrase opens the input, or its header is damaged.
    NoMatchingKey,
    /// The input needs a passphrase, and none was given.
    NeedsPassphrase,
    /// The input needs a secret key, and none was given.
    NeedsIdentity,
    /// No settings of an `openssl enc` file stand out, or several do: see [`Error::candidates`].
    SettingsUnknown,
    /// The input is damaged or truncated.
    Damaged {
        /// Where the first bad chunk, or the bad part of the header, starts in the input.
        offset: u64,
    },
    /// The input is in a format, or past a limit, that this version does not handle.
    Unsupported,
    /// A key or passphrase, or a file of them, cannot be used.
    BadKey,
    /// The input was modified during the job.
    InputChanged,
    /// The output exists and may not be overwritten.
    OutputExists,
    /// The output is the input, or a protected file.
    OutputProtected,
    /// The output is a terminal, and the data is not text.
    BinaryToTerminal,
    /// The suite is broken, and that was not allowed.
    BrokenSuite,
    /// A setting is out of range, or does not fit the others.
    InvalidSetting,
    /// The executor did not run the plan.
    Executor,
    /// The job was cancelled.
    Cancelled,
}

impl Error {
    /// An error for an [`Executor`](crate::Executor) to return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), os_error: None, candidates: Vec::new() }
    }

    /// The same for something that the system refused elsewhere, with this error number.
    pub fn from_os_error(number: i32, message: impl Into<String>) -> Error {
        let kind = ErrorKind::Io(io::Error::from_raw_os_error(number).kind());
        Error::new(kind, message).with_os_error(Some(number))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The system's error number, if the system refused something.
    pub fn raw_os_error(&self) -> Option<i32> {
        self.os_error
    }

    /// The settings that came closest in a search, each with what speaks for it.
    pub fn candidates(&self) -> &[String] {
        &self.candidates
    }

    pub(crate) fn with_os_error(self, os_error: Option<i32>) -> Error {
        Error { os_error, ..self }
    }

    pub(crate) fn with_candidates(self, candidates: Vec<String>) -> Error {
        Error { candidates, ..self }
    }

    /// The same kind of failure, in other words.
    pub(crate) fn reworded(self, message: String) -> Error {
        Error { message, candidates: Vec::new(), ..self }
    }

    pub(crate) fn cancelled() -> Error {
        Error::new(ErrorKind::Cancelled, "cancelled")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The [`Error`] can be had again with [`io::Error::downcast`].
impl From<Error> for io::Error {
    fn from(error: Error) -> io::Error {
        let kind = match error.kind {
            // A reader would try again after `Interrupted`.
            ErrorKind::Io(kind) if kind != io::ErrorKind::Interrupted => kind,
            ErrorKind::Damaged { .. } => io::ErrorKind::InvalidData,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, error)
    }
}

pub(crate) fn bad_key(error: KeyError) -> Error {
    Error::new(ErrorKind::BadKey, error.to_string())
}

/// An executor did what the engine does not allow.
pub(crate) fn misuse(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Executor, message.to_string())
}

pub(crate) fn no_such_unit(unit: u64) -> Error {
    misuse(format_args!("the job has no unit {unit}"))
}

pub(crate) fn bad_kernel(error: UnknownKernel) -> Error {
    Error::new(ErrorKind::InvalidSetting, error.to_string())
}
