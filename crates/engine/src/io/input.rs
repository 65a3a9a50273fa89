//! Where a job's bytes come from.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::libc::{O_NOFOLLOW, O_NONBLOCK};

use super::stream::{InputStream, Polled};
use super::{FileId, InputFile, Source};
use crate::Result;
use crate::name::Name;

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
    Folder(PathBuf),
}

impl<'a> Input<'a> {
    /// Opens a file, a device or a FIFO.
    pub fn open(path: impl AsRef<Path>) -> Result<Input<'a>> {
        let path = path.as_ref();
        let name = Name::of_path(path);
        let file = File::open(path).map_err(|error| name.cannot("open", error))?;
        Input::from_file(file, Some(path), name)
    }

    /// Every regular file in a folder and below it. The job's [`Output`](crate::Output) then names
    /// a folder, which gets the same tree.
    ///
    /// Each file is handled as by a job of its own, and keeps its modification time. Its name gains,
    /// loses or changes its ending. Links, special files and failures are told of in
    /// [notices](crate::Job::on_notice); after a failure the job goes on, and fails at its end.
    pub fn folder(path: impl AsRef<Path>) -> Result<Input<'a>> {
        let path = path.as_ref();
        path.read_dir().map_err(|error| Name::of_path(path).cannot("open", error))?;
        Ok(Input { opened: Opened::Folder(path.into()), id: None })
    }

    /// A file of a folder, unless a link or a FIFO has taken its place since it was listed.
    pub(crate) fn in_folder(path: &Path) -> Result<(Input<'a>, Metadata)> {
        let name = Name::of_path(path);
        let opened = File::options().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path);
        let opened = opened.and_then(|file| Ok((file.metadata()?, file)));
        match opened.map_err(|error| name.cannot("open", error))? {
            (metadata, file) if metadata.is_file() => {
                Ok((Input::from_file(file, Some(path), name)?, metadata))
            }
            _ => Err(name.changed()),
        }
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

    pub(crate) fn as_folder(&self) -> Option<&Path> {
        match &self.opened {
            Opened::Folder(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn into_source(self) -> Result<Source<'a>> {
        match self.opened {
            Opened::File(file) => Ok(Source::File(file)),
            Opened::Stream(reader, name) => Ok(Source::Stream(InputStream::new(reader, name))),
            Opened::Folder(path) => {
                Err(Name::of_path(&path).cannot("read", io::ErrorKind::IsADirectory))
            }
        }
    }
}
