//! An unfinished output that is written at offsets.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

use nix::libc::O_DSYNC;

use super::InputFile;
use super::file_system::FileSystem;
use crate::Result;
use crate::name::Name;

/// Linux caches a long, aligned write in equally large folios. Those come from memory that a virtual
/// machine has often handed back to its host, which was measured to double a job's time.
const ALIGNED_PIECE_LEN: usize = 64 << 10;

pub(crate) struct OutputFile {
    pub(super) file: File,
    name: Name,
    /// False if each write waits for storage.
    is_cached: bool,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    may_share_blocks: bool,
}

impl OutputFile {
    pub(super) fn new(file: File, name: Name, may_share_blocks: bool) -> OutputFile {
        OutputFile { file, name, is_cached: true, may_share_blocks }
    }

    /// Opens the output of a job that was planned elsewhere.
    pub(crate) fn reopen(path: &Path, name: Name) -> Result<OutputFile> {
        // An NFS client widens a cached write to whole pages, over what a neighbour wrote on
        // another host. It does not do so for a synchronous one.
        let system = FileSystem::at(path);
        let is_cached = system != FileSystem::Nfs;
        let flags = if is_cached { 0 } else { O_DSYNC };
        let file = File::options().write(true).custom_flags(flags).open(path);
        let file = file.map_err(|error| name.cannot("open its temp file", error))?;
        Ok(OutputFile { file, name, is_cached, may_share_blocks: system.may_share_blocks() })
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
        self.set_len(len)
    }

    pub(crate) fn set_len(&self, len: u64) -> Result<()> {
        self.file.set_len(len).map_err(|error| self.name.cannot("write", error))
    }

    pub(crate) fn write_at(&self, data: &[u8], offset: u64) -> Result<()> {
        let is_aligned = (offset | data.len() as u64).is_multiple_of(ALIGNED_PIECE_LEN as u64);
        let piece_len =
            if is_aligned && self.is_cached { ALIGNED_PIECE_LEN } else { data.len().max(1) };
        let offsets = (offset..).step_by(piece_len);
        let mut pieces = data.chunks(piece_len).zip(offsets);
        pieces
            .try_for_each(|(piece, offset)| self.file.write_all_at(piece, offset))
            .map_err(|error| self.name.cannot("write", error))
    }

    /// Has the system copy `range` of `input` to `offset`, or share its blocks where it can.
    ///
    /// False says that it cannot do that between these files, and that the caller must copy.
    #[cfg(target_os = "linux")]
    pub(crate) fn copy_from(
        &self,
        input: &InputFile,
        range: Range<u64>,
        mut offset: u64,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<bool> {
        const PIECE_LEN: u64 = 16 << 20;
        // Where the system can only copy, threads that read and write were measured to be faster.
        if !self.may_share_blocks {
            return Ok(false);
        }
        let (mut from, end) = (input.start + range.start, input.start + range.end);
        while from < end {
            go_on()?;
            let len = PIECE_LEN.min(end - from) as usize;
            let (from, to) = (Some(&mut from), Some(&mut offset));
            // A real fault is met again by the caller, who then knows which file has it.
            if let Ok(0) | Err(_) =
                rustix::fs::copy_file_range(&input.file, from, &self.file, to, len)
            {
                return Ok(false);
            }
        }
        input.check_unchanged().map(|()| true)
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn copy_from(
        &self,
        _input: &InputFile,
        _range: Range<u64>,
        _offset: u64,
        _go_on: impl Fn() -> Result<()>,
    ) -> Result<bool> {
        Ok(false)
    }

    pub(crate) fn set_modified(&self, time: SystemTime) -> Result<()> {
        self.file.set_modified(time).map_err(|error| self.name.cannot("set its time", error))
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
