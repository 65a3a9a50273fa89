//! Where a job's bytes come from.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;

use super::stream::{InputStream, Polled};
use super::{FileId, InputFile, not_shareable};
use crate::error::Name;
use crate::{Cancel, Result};

/// The input of a job.
///
/// A regular file or block device is read at offsets by every worker, and the job fails if it
/// changes. Anything else is read once, in order.
pub struct Input<'a> {
    opened: Opened<'a>,
    pub(super) id: Option<FileId>,
}

/// A [`Source`] without its lock, which would keep a caller's borrow from being shortened.
enum Opened<'a> {
    File(InputFile),
    Stream(Box<dyn Read + Send + 'a>, Name),
}

pub(crate) enum Source<'a> {
    File(InputFile),
    Stream(InputStream<'a>),
}

impl<'a> Input<'a> {
    /// Opens a file, a device or a FIFO.
    pub fn open(path: impl AsRef<Path>) -> Result<Input<'a>> {
        let path = path.as_ref();
        let name = Name::of_path(path);
        let file = File::open(path).map_err(|error| name.cannot("open", error))?;
        Input::from_file(file, Some(path), name)
    }

    /// Standard input, from where it stands.
    pub fn stdin() -> Result<Input<'a>> {
        let name = Name::new("standard input");
        let fd = io::stdin().as_fd().try_clone_to_owned();
        Input::from_file(fd.map_err(|error| name.cannot("open", error))?.into(), None, name)
    }

    /// Any reader. One that can block for long should return [`io::ErrorKind::Interrupted`] now and
    /// then: the job can only stop between reads.
    pub fn reader(reader: impl Read + Send + 'a) -> Input<'a> {
        Input { opened: Opened::Stream(Box::new(reader), Name::new("input")), id: None }
    }

    fn from_file(file: File, path: Option<&Path>, name: Name) -> Result<Input<'a>> {
        let metadata = file.metadata().map_err(|error| name.cannot("open", error))?;
        if metadata.is_dir() {
            return Err(name.cannot("read", io::ErrorKind::IsADirectory));
        }
        let opened = match InputFile::adopt(file, &metadata, path, &name)? {
            Ok(file) => Opened::File(file),
            Err(file) => Opened::Stream(Box::new(Polled::new(file)), name),
        };
        Ok(Input { opened, id: Some(FileId::of(&metadata)) })
    }

    pub(crate) fn into_source(self) -> Source<'a> {
        match self.opened {
            Opened::File(file) => Source::File(file),
            Opened::Stream(reader, name) => Source::Stream(InputStream::new(reader, name)),
        }
    }
}

impl Source<'_> {
    pub(crate) fn name(&self) -> &Name {
        match self {
            Source::File(file) => file.name(),
            Source::Stream(stream) => stream.name(),
        }
    }

    pub(crate) fn len(&self) -> Option<u64> {
        match self {
            Source::File(file) => Some(file.len()),
            Source::Stream(_) => None,
        }
    }

    /// Fails unless other processes can open this input.
    pub(crate) fn check_shareable(&self) -> Result<()> {
        match self {
            Source::File(file) if file.path().is_some() => Ok(()),
            _ => Err(not_shareable(self.name())),
        }
    }

    /// Grows `start`, the bytes read so far, to `len` bytes or to the end of the input.
    pub(crate) fn extend_start(
        &self,
        start: &mut Vec<u8>,
        len: usize,
        cancel: &Cancel,
    ) -> Result<()> {
        let known = start.len();
        match self {
            Source::File(file) => {
                start.resize(file.len().min(len as u64) as usize, 0);
                file.read_at(&mut start[known..], known as u64)
            }
            Source::Stream(stream) => {
                start.resize(len, 0);
                let read = stream.fill(&mut start[known..], || cancel.check())?;
                start.truncate(known + read);
                Ok(())
            }
        }
    }
}
