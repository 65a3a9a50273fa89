//! Stopping a job from another thread, or from a signal handler.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::lock::lock;
use crate::{Error, Result};

/// A flag that stops the jobs that were given it. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    temp_files: Arc<Mutex<Vec<PathBuf>>>,
}

impl Cancel {
    /// A flag that is not raised.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Watches `flag`, which a signal handler may raise.
    ///
    /// Ctrl-C also ends the program that feeds a pipe. Unless the handler itself raises the flag,
    /// a job can take that for the end of its input and commit first.
    pub fn with_flag(flag: Arc<AtomicBool>) -> Cancel {
        Cancel { flag, ..Cancel::default() }
    }

    /// Stops the jobs, each of which then fails with [`Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// When this returns, their temp files are gone and no further output file will appear. The
    /// process may therefore exit at once, even if a job is stuck in a system call. This takes a
    /// lock: call it from a thread, not from a signal handler.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::SeqCst);
        for path in self.temp_files().drain(..) {
            let _ = fs::remove_file(path);
        }
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::SeqCst)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// The files that `cancel` removes. It cannot return while this guard is held.
    pub(crate) fn temp_files(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        lock(&self.temp_files)
    }
}
