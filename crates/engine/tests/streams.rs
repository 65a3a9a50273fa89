//! Streams run in bounded memory.

mod common;

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use common::*;
use shoal::{Input, Job, Output, Threads};

/// Counts the bytes that pass, and as a writer checks how far the reader is ahead.
struct Gauge<'a> {
    read: &'a AtomicU64,
    written: u64,
}

impl Read for Gauge<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read.fetch_add(buffer.len() as u64, Ordering::SeqCst);
        Ok(buffer.len())
    }
}

impl Write for Gauge<'_> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        std::thread::yield_now();
        assert!(self.read.load(Ordering::SeqCst) <= self.written + 3 * SMALL_UNIT as u64);
        self.written += data.len() as u64;
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stream_is_read_at_most_one_unit_a_thread_ahead() {
    let read = AtomicU64::new(0);
    let gauge = || Gauge { read: &read, written: 0 };
    let job = Job::encrypt(Input::reader(gauge().take(20 << 20)), Output::writer(gauge()), &KEYS.0);
    let report = job.unit_size(small_units()).run(&Threads::new(3).unwrap()).unwrap();
    assert_eq!(report.bytes, 20 << 20);
}
