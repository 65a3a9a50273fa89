//! A worker refuses a job's description, or can run its units.

#![no_main]

use std::sync::LazyLock;

use shoal::{Cancel, Worker};
use shoal_formats::{Recipients, envelope};

static KEY: LazyLock<(shoal::WorkerKey, Recipients)> = LazyLock::new(|| {
    let (key, mut recipients) = (shoal::WorkerKey::generate(), Recipients::default());
    recipients.add(&key.recipient()).unwrap();
    (key, recipients)
});

libfuzzer_sys::fuzz_target!(|description: &[u8]| {
    // A description names files, and none outside the working folder is to be opened.
    if description.contains(&b'/') {
        return;
    }
    let sealed = envelope::seal(&KEY.1, description).unwrap();
    let Ok(mut worker) = Worker::open(&sealed, &KEY.0) else { return };
    for unit in [0, 1, 2, 1 << 32, u64::MAX] {
        // The refusal of a unit without data says how much it takes.
        let Err(refusal) = worker.convert(unit, &[], &Cancel::new()) else { continue };
        let len = refusal.to_string().split(' ').nth(3).and_then(|len| len.parse().ok());
        if let Some(len @ ..200_000) = len {
            let _ = worker.convert(unit, &vec![0; len], &Cancel::new());
        }
    }
});
