//! An output that is open.

use super::staged::StagedFile;
use super::stream::OutputStream;
use super::write_back;
use crate::{Cancel, Result};

pub(crate) enum Sink<'a> {
    File(StagedFile),
    Stream(OutputStream<'a>),
}

/// What is about to be written, as far as opening the output depends on it.
#[derive(Clone, Copy)]
pub(crate) struct Staging {
    pub(crate) content: Content,
    pub(crate) len: Option<u64>,
    /// Whether other processes must be able to open the unfinished file.
    pub(crate) needs_path: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Never shown on a terminal. A file's mode follows the umask.
    Encrypted,
    /// Plaintext or a key. Shown on a terminal if it is text. A file's mode is 0600.
    Secret,
}

impl Sink<'_> {
    pub(crate) fn is_stream(&self) -> bool {
        matches!(self, Sink::Stream(_))
    }

    /// Writes the bytes that come before any unit's.
    pub(crate) fn write_start(&self, data: &[u8], cancel: &Cancel) -> Result<()> {
        match self {
            Sink::File(staged) => staged.file().write_at(data, 0),
            Sink::Stream(stream) => stream.write(data, || cancel.check()),
        }
    }

    /// Runs `work`, while a durable file is sent to disk as fast as `written` grows.
    pub(crate) fn with_write_back(
        &self,
        len: Option<u64>,
        written: impl Fn() -> u64 + Sync,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        match self {
            Sink::File(staged) if staged.is_durable() => {
                write_back::during(work, staged.file(), len, written)
            }
            _ => work(),
        }
    }

    pub(crate) fn commit(self) -> Result<()> {
        match self {
            Sink::File(staged) => staged.commit(),
            Sink::Stream(stream) => stream.finish(),
        }
    }
}
