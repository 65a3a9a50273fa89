//! An input that is read at offsets, and must not change meanwhile.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::name::Name;
use crate::{ErrorKind, Result};

/// A file's size, mtime and ctime. Device and inode are left out: they differ between hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub(crate) [u64; 5]);

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        let [mtime, mtime_nsec, ctime, ctime_nsec] = times.map(i64::cast_unsigned);
        Stamp([file.len(), mtime, mtime_nsec, ctime, ctime_nsec])
    }

    pub(crate) fn len(&self) -> u64 {
        self.0[0]
    }
}

pub(crate) struct InputFile {
    pub(super) file: File,
    name: Name,
    /// Where another process finds the same bytes, if it can.
    path: Option<PathBuf>,
    stamp: Stamp,
    /// Where the input starts: not at 0 if standard input had been read from before.
    pub(super) start: u64,
    len: u64,
}

impl InputFile {
    /// Takes `file` if it has a length and can be read at offsets, and otherwise gives it back.
    pub(super) fn adopt(
        mut file: File,
        metadata: &Metadata,
        path: Option<&Path>,
        name: &Name,
    ) -> Result<std::result::Result<InputFile, File>> {
        if !metadata.is_file() && !metadata.file_type().is_block_device() {
            return Ok(Err(file));
        }
        let cannot_read = |error| name.cannot("read", error);
        let stamp = Stamp::of(metadata);
        if metadata.is_file() && !ends_at(&file, stamp.len()) {
            // Files in /proc and /sys have sizes that mean nothing.
            check_stamp(&file, stamp, name)?;
            return Ok(Err(file));
        }
        let start = file.stream_position().map_err(cannot_read)?;
        let end = file.seek(SeekFrom::End(0)).map_err(cannot_read)?;
        let path = path.filter(|_| metadata.is_file()).and_then(|path| fs::canonicalize(path).ok());
        let len = end.saturating_sub(start);
        Ok(Ok(InputFile { file, name: name.clone(), path, stamp, start, len }))
    }

    /// Opens the input of a job that was planned elsewhere.
    pub(crate) fn reopen(path: &Path, stamp: Stamp) -> Result<InputFile> {
        let name = Name::of_path(path);
        let file = File::open(path).map_err(|error| name.cannot("open", error))?;
        check_stamp(&file, stamp, &name).map_err(|error| match error.kind() {
            ErrorKind::InputChanged => {
                name.error(error.kind(), "has changed, or is another file on this host")
            }
            _ => error,
        })?;
        Ok(InputFile { file, name, path: None, stamp, start: 0, len: stamp.len() })
    }

    /// Fills `buffer`, then checks that the file is still as it was planned.
    ///
    /// A nonce depends only on position, so changed bytes must never reach the cipher.
    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        let read = self.file.read_exact_at(buffer, self.start + offset);
        self.check_unchanged()?;
        read.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.name.changed(),
            _ => self.name.cannot("read", error),
        })
    }

    pub(super) fn check_unchanged(&self) -> Result<()> {
        check_stamp(&self.file, self.stamp, &self.name)
    }

    pub(crate) fn name(&self) -> &Name {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }
}

fn ends_at(file: &File, len: u64) -> bool {
    let last_bytes = len.min(1);
    file.read_at(&mut [0; 2], len - last_bytes).is_ok_and(|read| read as u64 == last_bytes)
}

fn check_stamp(file: &File, planned: Stamp, name: &Name) -> Result<()> {
    let metadata = file.metadata().map_err(|error| name.cannot("read", error))?;
    if Stamp::of(&metadata) == planned { Ok(()) } else { Err(name.changed()) }
}
