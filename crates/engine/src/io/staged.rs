//! An output file that gets its name only when it is complete.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::file_system::FileSystem;
use super::{Content, OutputFile, Staging};
use crate::name::Name;
use crate::{Cancel, ErrorKind, Result};

pub(super) const TEMP_PREFIX: &str = ".shoal-tmp-";

pub(super) struct Destination {
    /// Absolute, with no symbolic link as its last part unless that leads nowhere.
    pub(super) path: PathBuf,
    pub(super) name: Name,
    pub(super) may_overwrite: bool,
    pub(super) is_durable: bool,
}

/// A file in its destination's folder. It is removed if it is dropped before `commit`.
///
/// Where the system allows, it has no name at all, so that even `kill -9` leaves nothing.
pub(crate) struct StagedFile {
    output: OutputFile,
    temp_path: Option<TempPath>,
    destination: Destination,
    cancel: Cancel,
}

impl StagedFile {
    pub(super) fn create(
        destination: Destination,
        staging: Staging,
        cancel: &Cancel,
    ) -> Result<Self> {
        let folder = folder_of(&destination.path);
        let mode = if staging.content == Content::Secret { 0o600 } else { 0o666 };
        let mut temp_files = cancel.temp_files();
        cancel.check()?;
        let anonymous = if staging.needs_path { None } else { anonymous::create(folder, mode) };
        let (file, temp_path) = match anonymous {
            Some(file) => (file, None),
            None => {
                let create = |path: &Path| {
                    File::options().write(true).create_new(true).mode(mode).open(path)
                };
                let (file, path) = under_temp_name(folder, create)
                    .map_err(|error| destination.name.cannot("create", error))?;
                temp_files.push(path.to_path_buf());
                (file, Some(path))
            }
        };
        drop(temp_files);

        let may_share_blocks = staging.is_copy && FileSystem::at(folder).may_share_blocks();
        let output = OutputFile::new(file, destination.name.clone(), may_share_blocks);
        let staged = StagedFile { output, temp_path, destination, cancel: cancel.clone() };
        match staging.len {
            // Blocks that are about to be shared with the input need no room of their own.
            Some(len) if may_share_blocks => {
                staged.output.set_len(len)?;
            }
            Some(len) => staged.output.reserve(len)?,
            None => {}
        }
        Ok(staged)
    }

    pub(crate) fn file(&self) -> &OutputFile {
        &self.output
    }

    pub(crate) fn temp_path(&self) -> Option<&Path> {
        self.temp_path.as_deref()
    }

    pub(crate) fn is_durable(&self) -> bool {
        self.destination.is_durable
    }

    /// Syncs the data, gives the file its name in one step, and syncs that name.
    pub(crate) fn commit(mut self) -> Result<()> {
        self.output.flush(self.is_durable())?;
        self.give_name()?;
        if self.is_durable() { self.sync_name() } else { Ok(()) }
    }

    pub(super) fn sync_name(&self) -> Result<()> {
        // The link count is the file's; the entry is the folder's.
        let synced = self.output.file.sync_all().and_then(|()| sync_folder(self.folder()));
        synced.map_err(|error| self.destination.name.cannot("sync", error))
    }

    pub(super) fn folder(&self) -> &Path {
        folder_of(&self.destination.path)
    }

    pub(super) fn give_name(&mut self) -> Result<()> {
        let Destination { path, name, may_overwrite, .. } = &self.destination;
        let mut temp_files = self.cancel.temp_files();
        self.cancel.check()?;
        let named = match self.temp_path.take() {
            Some(temp_path) => {
                temp_files.retain(|other| *other != *temp_path);
                rename(temp_path, path, *may_overwrite)
            }
            None => link(&self.output.file, path, *may_overwrite),
        };
        named.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => name.error(ErrorKind::OutputExists, "already exists"),
            _ => name.cannot("create", error),
        })
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(temp_path) = self.temp_path.take() {
            let mut temp_files = self.cancel.temp_files();
            temp_files.retain(|other| *other != *temp_path);
            drop(temp_path);
        }
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn under_temp_name<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let mut names = tempfile::Builder::new();
    Ok(names.prefix(TEMP_PREFIX).rand_bytes(12).make_in(folder, create)?.into_parts())
}

fn link(file: &File, path: &Path, may_overwrite: bool) -> io::Result<()> {
    match anonymous::link(file, path) {
        // A link cannot replace a file; only a rename can.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && may_overwrite => {
            let ((), temp) = under_temp_name(folder_of(path), |temp| anonymous::link(file, temp))?;
            rename(temp, path, true)
        }
        linked => linked,
    }
}

fn rename(temp_path: TempPath, path: &Path, may_overwrite: bool) -> io::Result<()> {
    if may_overwrite {
        return Ok(temp_path.persist(path)?);
    }
    match temp_path.persist_noclobber(path) {
        Ok(()) => Ok(()),
        Err(_) if fs::symlink_metadata(path).is_ok() => Err(io::ErrorKind::AlreadyExists.into()),
        // The file system has neither an exclusive rename nor hard links.
        Err(refused) => Ok(refused.path.persist(path)?),
    }
}

pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        // A drop box cannot be opened, and some file systems do not sync folders.
        Err(error) => match error.kind() {
            io::ErrorKind::PermissionDenied
            | io::ErrorKind::InvalidInput
            | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        },
        synced => synced,
    }
}

#[cfg(target_os = "linux")]
mod anonymous {
    use std::fs::{self, File};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    pub(super) fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        // Without /proc the file could be written but never named.
        fs::metadata(proc_path(&file)).is_ok().then_some(file)
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, proc_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn proc_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod anonymous {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_folder: &Path, _mode: u32) -> Option<File> {
        None
    }

    pub(super) fn link(_file: &File, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
