//! Where a job's bytes go, and what may be written over.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::staged::{Destination, StagedFile, folder_of};
use super::stream::{OutputStream, Polled, write_error};
use super::terminal::{NotText, TextOnly};
use super::{Content, FileId, Input, Mirror, Sink, Staging, not_shareable};
use crate::name::Name;
use crate::{Cancel, ErrorKind, Format, Result};

/// The output of a job. Nothing is opened or created until the job runs.
///
/// A file appears under its name only when it is complete and on disk. A failure leaves what was
/// there untouched, and no temp file. Anything else is a stream, and is written in order.
#[must_use]
pub struct Output<'a> {
    pub(super) target: Target<'a>,
    name: Name,
    pub(super) may_overwrite: bool,
    pub(super) is_durable: bool,
    pub(super) protected: Vec<FileId>,
}

pub(super) enum Target<'a> {
    Path(PathBuf),
    /// The name of a file that is already open, such as `/dev/fd/3`.
    Descriptor(PathBuf),
    Stdout,
    Writer(Box<dyn Write + Send + 'a>),
    Nowhere,
}

impl<'a> Output<'a> {
    /// A file. A device, FIFO or `/dev/fd/N` at `path` is written in order and never replaced. A
    /// symbolic link is followed, if it leads somewhere.
    pub fn file(path: impl AsRef<Path>) -> Output<'a> {
        let path = path.as_ref();
        // Replacing the file behind a descriptor would cut it off from the shell that opened it.
        let folders = ["/dev/fd", "/proc/self/fd"];
        let descriptor = folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        if path == Path::new("/dev/stdout") || descriptor == Some(Path::new("1")) {
            return Output::stdout();
        }
        let is_descriptor = descriptor.is_some() || path == Path::new("/dev/stderr");
        let target = if is_descriptor { Target::Descriptor } else { Target::Path };
        Output::new(target(path.into()), Name::of_path(path))
    }

    /// Standard output. If it is a terminal, it takes only text.
    pub fn stdout() -> Output<'a> {
        Output::new(Target::Stdout, Name::new("standard output"))
    }

    /// Any writer. It is flushed when the job succeeds.
    pub fn writer(writer: impl Write + Send + 'a) -> Output<'a> {
        Output::new(Target::Writer(Box::new(writer)), Name::new("output"))
    }

    pub(crate) fn nowhere() -> Output<'a> {
        Output::new(Target::Nowhere, Name::new("no output"))
    }

    fn new(target: Target<'a>, name: Name) -> Output<'a> {
        Output { target, name, may_overwrite: false, is_durable: true, protected: Vec::new() }
    }

    /// Allows replacing an existing file, or writing over a block device. The default is not to.
    pub fn overwrite(self, may_overwrite: bool) -> Output<'a> {
        Output { may_overwrite, ..self }
    }

    /// Sets whether the job waits until the data is on disk. The default is to wait.
    pub fn sync(self, is_durable: bool) -> Output<'a> {
        Output { is_durable, ..self }
    }

    /// Refuses to write to the key file at `path`, under any name and even with `overwrite`.
    pub fn protect(mut self, path: impl AsRef<Path>) -> Output<'a> {
        self.protected.extend(fs::metadata(path).map(|metadata| FileId::of(&metadata)));
        self
    }

    /// Whether this is standard output, under any name. Nothing else may then be printed there.
    #[doc(hidden)]
    pub fn is_stdout(&self) -> bool {
        matches!(self.target, Target::Stdout)
    }

    /// The authenticated format whose ending this file's name has.
    pub(crate) fn format_by_ending(&self) -> Option<Format> {
        let Target::Path(path) = &self.target else { return None };
        let ending = path.extension()?.to_str()?.to_ascii_lowercase();
        Format::from_name(&ending).filter(|format| !format.is_legacy())
    }

    pub(crate) fn name(&self) -> &Name {
        &self.name
    }

    /// Fails if a job from `input` would refuse this output. Every job checks this itself; call it
    /// to fail before asking for a passphrase.
    pub fn check(&self, input: &Input<'_>) -> Result<()> {
        match input.as_folder() {
            Some(folder) => Mirror::new(self, folder).map(drop),
            None => self.inspect(input.id).map(drop),
        }
    }

    /// What stands at the output now, if that may be written to.
    fn inspect(&self, input: Option<FileId>) -> Result<Option<Metadata>> {
        let existing = match &self.target {
            Target::Path(path) | Target::Descriptor(path) => self.look_at(path)?,
            Target::Stdout => {
                let metadata = stdout().and_then(|file| file.metadata());
                Some(metadata.map_err(|error| self.name.cannot("open", error))?)
            }
            Target::Writer(_) | Target::Nowhere => None,
        };
        let Some(metadata) = existing else { return Ok(None) };
        let (id, kind) = (FileId::of(&metadata), metadata.file_type());
        let holds_data = kind.is_file() || kind.is_block_device() || kind.is_symlink();
        if (holds_data || kind.is_fifo()) && input == Some(id) {
            Err(self.name.error(ErrorKind::OutputProtected, "is the input, and is not overwritten"))
        } else if holds_data && self.protected.contains(&id) {
            Err(self
                .name
                .error(ErrorKind::OutputProtected, "is a key file, and is not overwritten"))
        } else if holds_data && !self.may_overwrite && matches!(self.target, Target::Path(_)) {
            Err(self.name.error(ErrorKind::OutputExists, "already exists"))
        } else {
            Ok(Some(metadata))
        }
    }

    /// What `path` leads to, or the link itself if it leads nowhere.
    fn look_at(&self, path: &Path) -> Result<Option<Metadata>> {
        let cannot_create = |error| self.name.cannot("create", error);
        match fs::metadata(path).or_else(|_| fs::symlink_metadata(path)) {
            Ok(metadata) if metadata.is_dir() => {
                Err(cannot_create(io::ErrorKind::IsADirectory.into()))
            }
            Ok(metadata) => Ok(Some(metadata)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && names_a_file(path) => {
                fs::metadata(folder_of(path)).map(|_| None).map_err(cannot_create)
            }
            Err(error) => Err(cannot_create(error)),
        }
    }

    pub(crate) fn open(self, staging: Staging, cancel: &Cancel) -> Result<Sink<'a>> {
        let kind = self.inspect(None)?.map(|metadata| metadata.file_type());
        let Output { target, name, may_overwrite, is_durable, .. } = self;
        let is_special = kind.is_some_and(|kind| !kind.is_file() && !kind.is_symlink());
        if staging.needs_path
            && (is_special || !matches!(target, Target::Path(_) | Target::Nowhere))
        {
            return Err(not_shareable(&name));
        }
        let opened = match target {
            Target::Writer(writer) => {
                return Ok(Sink::stream(OutputStream::new(writer, None, name)));
            }
            Target::Nowhere => return Ok(Sink::nowhere()),
            Target::Stdout => stdout(),
            Target::Descriptor(path) => File::options().append(true).open(path),
            Target::Path(path) if is_special => File::options().write(true).open(path),
            Target::Path(path) => {
                let path = match kind {
                    Some(kind) if kind.is_file() => fs::canonicalize(path),
                    _ => std::path::absolute(path),
                };
                let path = path.map_err(|error| name.cannot("create", error))?;
                let destination = Destination { path, name, may_overwrite, is_durable };
                return StagedFile::create(destination, staging, cancel).map(Sink::file);
            }
        };
        let cannot_open = |error| name.cannot("open", error);
        let file = opened.map_err(cannot_open)?;
        let is_storage = kind.is_some_and(|kind| kind.is_file() || kind.is_block_device());
        let storage = (is_storage && is_durable).then(|| file.try_clone());
        let storage = storage.transpose().map_err(cannot_open)?;
        let writer: Box<dyn Write + Send> = match (file.is_terminal(), staging.content) {
            (false, _) => Box::new(Polled::new(file)),
            (true, Content::Secret | Content::Armored) => {
                Box::new(TextOnly::new(Polled::new(file)))
            }
            (true, Content::Encrypted) => return Err(write_error(&name, NotText.into())),
        };
        Ok(Sink::stream(OutputStream::new(writer, storage, name)))
    }
}

/// Standard output without the standard library's line buffer.
fn stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// False for `folder/`, `folder/.` and the empty path.
fn names_a_file(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    path.file_name().is_some_and(|name| text.ends_with(name.as_encoded_bytes()))
}
