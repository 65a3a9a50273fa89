//! An unfinished output that is written at offsets.

use std::fs::File;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use crate::Result;
use crate::error::Name;

pub(crate) struct OutputFile {
    pub(super) file: File,
    pub(super) name: Name,
}

impl OutputFile {
    /// Opens the output of a job that was planned elsewhere.
    pub(crate) fn reopen(path: &Path, name: Name) -> Result<OutputFile> {
        let file = File::options().write(true).custom_flags(sharing_flags(path)).open(path);
        let file = file.map_err(|error| name.cannot("open its temp file", error))?;
        Ok(OutputFile { file, name })
    }

    pub(crate) fn name(&self) -> &Name {
        &self.name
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

/// An NFS client widens a cached write to whole pages, over what a neighbour wrote on another
/// host. It does not do so for a synchronous one.
#[cfg(target_os = "linux")]
fn sharing_flags(path: &Path) -> i32 {
    use rustix::fs::{NFS_SUPER_MAGIC, statfs};
    let is_nfs = statfs(path).is_ok_and(|system| system.f_type == NFS_SUPER_MAGIC);
    if is_nfs { nix::libc::O_DSYNC } else { 0 }
}

#[cfg(not(target_os = "linux"))]
fn sharing_flags(_path: &Path) -> i32 {
    0
}
