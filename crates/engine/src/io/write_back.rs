//! Keeps the disk busy during a durable job, so that its final sync has little left to do.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::OutputFile;
use crate::Result;

/// The least that is worth a sync of its own.
const BATCH_LEN: u64 = 32 << 20;
const LOOK_INTERVAL: Duration = Duration::from_millis(2);

/// Runs `work`, while another thread syncs `file` whenever `written` has grown by a batch.
pub(super) fn during(
    work: impl FnOnce() -> Result<()>,
    file: &OutputFile,
    len: Option<u64>,
    written: impl Fn() -> u64 + Sync,
) -> Result<()> {
    if len.is_some_and(|len| len <= BATCH_LEN) {
        return work();
    }
    let (working, done) = mpsc::channel::<()>();
    let written = &written;
    let sync_batches = move || {
        let mut synced = 0;
        while done.recv_timeout(LOOK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let written = written();
            if written - synced >= BATCH_LEN {
                file.sync_data()?;
                synced = written;
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let syncer = thread::Builder::new().spawn_scoped(scope, sync_batches);
        let worked = work();
        drop(working);
        // The kernel reports a write error only once, so the final sync would not see this one.
        let synced = syncer.map_or(Ok(()), |syncer| syncer.join().expect("syncing does not panic"));
        worked.and(synced)
    })
}
