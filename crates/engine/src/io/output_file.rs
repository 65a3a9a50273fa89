//! An unfinished output that is written at offsets.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::Result;
use crate::error::Name;

pub(crate) struct OutputFile {
    pub(super) file: File,
    pub(super) name: Name,
}

impl OutputFile {
    /// Opens the output of a job that was planned elsewhere.
    pub(crate) fn reopen(path: &Path) -> Result<OutputFile> {
        let name = Name::of_path(path);
        let file = File::options().write(true).open(path);
        Ok(OutputFile { file: file.map_err(|error| name.cannot("open", error))?, name })
    }

    /// Reserves the file's blocks: a full disk shows at once, and later writes allocate nothing.
    pub(super) fn reserve(&self, len: u64) -> Result<()> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{FallocateFlags, fallocate};
            use rustix::io::{Errno, retry_on_intr};
            match retry_on_intr(|| fallocate(&self.file, FallocateFlags::empty(), 0, len)) {
                Ok(()) => return Ok(()),
                Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG | Errno::IO)) => {
                    return Err(self.name.cannot("write", error));
                }
                // The length is 0, or the file system cannot reserve.
                Err(_) => {}
            }
        }
        self.file.set_len(len).map_err(|error| self.name.cannot("write", error))
    }

    pub(crate) fn write_at(&self, data: &[u8], offset: u64) -> Result<()> {
        self.file.write_all_at(data, offset).map_err(|error| self.name.cannot("write", error))
    }

    pub(super) fn sync_data(&self) -> Result<()> {
        self.file.sync_data().map_err(|error| self.name.cannot("sync", error))
    }

    /// Learns whether the writes so far succeeded, waiting for the disk only if `is_durable`.
    pub(crate) fn flush(&self, is_durable: bool) -> Result<()> {
        if is_durable {
            return self.file.sync_all().map_err(|error| self.name.cannot("sync", error));
        }
        // A network file system reports failed writes on close, which `File` would ignore.
        let closed = self.file.try_clone().and_then(|copy| Ok(nix::unistd::close(copy)?));
        closed.map_err(|error| self.name.cannot("write", error))
    }
}
