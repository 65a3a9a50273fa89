//! Which failure ends a job, and which units still have to run once one has failed.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::lock::{lock, unlocked};
use crate::{Cancel, Error, ErrorKind, Result};

/// The units before a damaged one run on. So the error always names the first damage, and a stream
/// gets the same bytes, whatever the threads' timing. Any other failure stops every unit.
pub(super) struct Verdict {
    cancel: Cancel,
    /// Units from this one on give up.
    cutoff: AtomicU64,
    failure: Mutex<Option<Error>>,
}

impl Verdict {
    pub(super) fn new(cancel: Cancel) -> Verdict {
        Verdict { cancel, cutoff: AtomicU64::new(u64::MAX), failure: Mutex::new(None) }
    }

    /// Fails if `unit` should give up.
    pub(super) fn go_on(&self, unit: u64) -> Result<()> {
        self.cancel.check()?;
        if unit < self.cutoff.load(Ordering::SeqCst) { Ok(()) } else { Err(Error::cancelled()) }
    }

    pub(super) fn fail(&self, unit: u64, error: Error) {
        let cutoff = match error.kind() {
            // The unit gave up, for a cause that is recorded here or in the cancel flag.
            ErrorKind::Cancelled => return,
            ErrorKind::Damaged { .. } => unit + 1,
            _ => 0,
        };
        let mut failure = lock(&self.failure);
        if cutoff < self.cutoff.fetch_min(cutoff, Ordering::SeqCst) {
            *failure = Some(error);
        }
    }

    pub(super) fn stop_all(&self) {
        self.cutoff.store(0, Ordering::SeqCst);
    }

    pub(super) fn into_result(self) -> Result<()> {
        // A cancelled job's temp file is gone, which may have caused other failures.
        self.cancel.check()?;
        unlocked(self.failure).map_or(Ok(()), Err)
    }
}
