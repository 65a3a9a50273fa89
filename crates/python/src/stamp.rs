//! What the system knows about the regular file behind a path or a file object.
//!
//! The engine sees a file object only as a stream, so its rules for files are kept here.

use pyo3::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, FromPyObject)]
pub(crate) struct Stamp {
    st_mode: u32,
    st_dev: u64,
    st_ino: u128,
    st_size: u64,
    st_mtime_ns: i128,
    st_ctime_ns: i128,
}

impl Stamp {
    /// None if there is no regular file, or the object does not say which.
    pub(crate) fn of(file: &Bound<'_, PyAny>) -> Option<Stamp> {
        const TYPE_BITS: u32 = 0o170_000;
        const REGULAR: u32 = 0o100_000;
        // Asked for its descriptor, a SpooledTemporaryFile would move its content to disk.
        if file.hasattr("rollover").ok()? {
            return None;
        }
        let path_or_descriptor = file.call_method0("fileno").unwrap_or_else(|_| file.clone());
        let status =
            file.py().import("os").ok()?.call_method1("stat", (path_or_descriptor,)).ok()?;
        status.extract::<Stamp>().ok().filter(|stamp| stamp.st_mode & TYPE_BITS == REGULAR)
    }

    pub(crate) fn is_same_file(self, other: Stamp) -> bool {
        (self.st_dev, self.st_ino) == (other.st_dev, other.st_ino)
    }
}
