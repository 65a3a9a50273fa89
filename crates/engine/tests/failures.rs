//! A job that fails says why, ends, and leaves the folder as it found it.

mod common;

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::SystemTime;

use common::*;
use shoal::{Cancel, ErrorKind, Event, Input, Job, Output, Suite, Threads};

/// Encrypts ten units over an existing output, and does `act` at the event that `is_moment` picks.
fn fail_at(is_moment: fn(Event) -> bool, act: impl Fn(&Folder, &Cancel) + Sync) -> ErrorKind {
    let (folder, cancel) = (Folder::new(), Cancel::new());
    folder.write("out", b"old");
    let job = folder.encrypt_job(&pattern(10 * SMALL_UNIT)).cancel_with(&cancel);
    let job = job.on_event(|event| {
        if is_moment(event) {
            act(&folder, &cancel);
        }
    });
    let error = job.run(&Threads::new(2).unwrap()).unwrap_err();
    assert_eq!(
        (folder.names(), folder.read("out")),
        (vec!["in".into(), "out".into()], b"old".into())
    );
    error.kind()
}

fn is_midway(event: Event) -> bool {
    matches!(event, Event::UnitStarted { unit: 5, .. })
}

#[test]
fn cancelling_works_until_the_last_moment() {
    let is_planned = |event| matches!(event, Event::Planned { .. });
    for is_moment in [is_planned, is_midway, |event| event == Event::Committing] {
        assert_eq!(fail_at(is_moment, |_, cancel| cancel.cancel()), ErrorKind::Cancelled);
    }
}

#[test]
fn an_input_that_changes_fails_the_job() {
    let changes: [fn(&File); 3] = [
        |file| file.set_len(100).unwrap(),
        |file| file.write_all_at(b"more", 10 * SMALL_UNIT as u64).unwrap(),
        |file| {
            file.write_all_at(b"same size", 0).unwrap();
            // The clock that stamps files may not have ticked since this one was made.
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        },
    ];
    for change in changes {
        let kind = fail_at(is_midway, |folder, _| {
            change(&File::options().write(true).open(folder.path("in")).unwrap());
        });
        assert_eq!(kind, ErrorKind::InputChanged);
    }
}

#[test]
fn an_output_that_appears_during_the_job_is_kept() {
    let folder = Folder::new();
    let job = Job::encrypt(Input::reader(&b"new"[..]), Output::file(folder.path("out")), &KEYS.0);
    let job = job.on_event(|_| drop(folder.write("out", b"theirs")));
    assert_eq!(job.run(&Threads::default()).unwrap_err().kind(), ErrorKind::OutputExists);
    assert_eq!((folder.names(), folder.read("out")), (vec!["out".into()], b"theirs".into()));
}

#[test]
fn the_input_is_not_overwritten_under_another_name() {
    let folder = Folder::new();
    let path = folder.write("in", b"only copy");
    fs::hard_link(&path, folder.path("out")).unwrap();
    let output = Output::file(folder.path("out")).overwrite(true);
    let result =
        Job::encrypt(Input::open(&path).unwrap(), output, &KEYS.0).run(&Threads::default());
    assert_eq!(result.unwrap_err().kind(), ErrorKind::OutputProtected);
    assert_eq!(folder.read("out"), b"only copy");
}

#[test]
fn broken_suites_are_written_only_on_request() {
    for &suite in Suite::ALL {
        let result = Folder::new().encrypt_job(b"text").suite(suite).run(&Threads::default());
        let expected = matches!(suite, Suite::Des | Suite::Rc4).then_some(ErrorKind::BrokenSuite);
        assert_eq!(result.err().map(|error| error.kind()), expected);
    }
}

/// A reader that always fails in one way.
struct Failing(io::ErrorKind);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0.into())
    }
}

#[test]
fn a_read_error_is_not_taken_for_the_end() {
    let folder = Folder::new();
    let reader = io::repeat(1).take(200_000).chain(Failing(io::ErrorKind::TimedOut));
    let job = Job::encrypt(Input::reader(reader), Output::file(folder.path("out")), &KEYS.0);
    let error = job.unit_size(small_units()).run(&Threads::new(4).unwrap()).unwrap_err();
    assert_eq!((error.kind(), folder.names()), (ErrorKind::Io(io::ErrorKind::TimedOut), vec![]));
}

#[test]
fn a_write_error_ends_a_job_whose_input_has_stalled() {
    let reader = io::repeat(1).take(200_000).chain(Failing(io::ErrorKind::Interrupted));
    let mut room = [0; 100_000];
    let job = Job::encrypt(Input::reader(reader), Output::writer(&mut room[..]), &KEYS.0);
    let error = job.unit_size(small_units()).run(&Threads::new(4).unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::WriteZero));
}

#[test]
fn a_panic_in_the_observer_does_not_hang_the_other_threads() {
    let job = Job::encrypt(Input::reader(io::repeat(1)), Output::writer(io::sink()), &KEYS.0);
    let job = job.on_event(|event| assert!(!is_midway(event)));
    assert!(catch_unwind(AssertUnwindSafe(|| job.run(&Threads::new(4).unwrap()))).is_err());
}
