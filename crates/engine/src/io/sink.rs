//! An output that is open.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use shoal_formats::armor::Encoder;

use super::staged::StagedFile;
use super::stream::OutputStream;
use super::write_back;
use crate::lock::{lock, unlocked};
use crate::{Cancel, Result};

pub(crate) struct Sink<'a> {
    end: End<'a>,
    /// Turns all that is appended into text.
    encoder: Option<Mutex<Encoder>>,
}

enum End<'a> {
    File { staged: StagedFile, appended: AtomicU64 },
    Stream(OutputStream<'a>),
    Nowhere,
}

/// What is about to be written, as far as opening the output depends on it.
#[derive(Clone, Copy)]
pub(crate) struct Staging {
    pub(crate) content: Content,
    pub(crate) len: Option<u64>,
    /// Whether other processes must be able to open the unfinished file.
    pub(crate) needs_path: bool,
    /// Whether the data is the input's own bytes.
    pub(crate) is_copy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Never shown on a terminal. A file's mode follows the umask.
    Encrypted,
    /// The same as text, which a terminal may have.
    Armored,
    /// Plaintext or a key. Shown on a terminal if it is text. A file's mode is 0600.
    Secret,
}

impl<'a> Sink<'a> {
    pub(super) fn file(staged: StagedFile) -> Sink<'a> {
        Sink { end: End::File { staged, appended: AtomicU64::new(0) }, encoder: None }
    }

    pub(super) fn stream(stream: OutputStream<'a>) -> Sink<'a> {
        Sink { end: End::Stream(stream), encoder: None }
    }

    pub(super) fn nowhere() -> Sink<'a> {
        Sink { end: End::Nowhere, encoder: None }
    }

    pub(crate) fn encode_with(&mut self, encoder: Encoder) {
        self.encoder = Some(Mutex::new(encoder));
    }

    /// Whether data can only be appended, and not written at offsets.
    pub(crate) fn is_ordered(&self) -> bool {
        self.encoder.is_some() || matches!(self.end, End::Stream(_))
    }

    pub(crate) fn staged(&self) -> Option<&StagedFile> {
        match &self.end {
            End::File { staged, .. } => Some(staged),
            _ => None,
        }
    }

    /// Writes `data` after all that was appended before.
    pub(crate) fn append(&self, data: &[u8], go_on: impl Fn() -> Result<()>) -> Result<()> {
        let Some(encoder) = &self.encoder else { return self.end.append(data, go_on) };
        let mut encoder = lock(encoder);
        encoder.push(data, |text| self.end.append(text, go_on))
    }

    /// Runs `work`, while a durable file is sent to disk as fast as `written` grows.
    pub(crate) fn with_write_back(
        &self,
        len: Option<u64>,
        written: impl Fn() -> u64 + Sync,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        match self.staged().filter(|staged| staged.is_durable()) {
            Some(staged) => write_back::during(work, staged.file(), len, written),
            None => work(),
        }
    }

    /// Ends the output. A file is handed back, to be committed.
    pub(crate) fn finish(self, cancel: &Cancel) -> Result<Option<StagedFile>> {
        cancel.check()?;
        if let Some(encoder) = self.encoder {
            let text = unlocked(encoder).finish();
            self.end.append(&text, || cancel.check())?;
        }
        match self.end {
            End::File { staged, .. } => Ok(Some(staged)),
            End::Stream(stream) => stream.finish().map(|()| None),
            End::Nowhere => Ok(None),
        }
    }
}

impl End<'_> {
    fn append(&self, data: &[u8], go_on: impl Fn() -> Result<()>) -> Result<()> {
        match self {
            End::File { staged, appended } => staged
                .file()
                .write_at(data, appended.fetch_add(data.len() as u64, Ordering::SeqCst)),
            End::Stream(stream) => stream.write(data, go_on),
            End::Nowhere => Ok(()),
        }
    }
}
