//! A job from start to end: plan, execute, commit.

use std::time::{Duration, Instant};

use shoal_ciphers::Kernel;
use shoal_formats::Direction;
use shoal_formats::shoal::{self as format, PayloadKey, Suite};

use crate::converter::check_length;
use crate::error::{bad_kernel, bad_key};
use crate::io::{Content, Source, Staging};
use crate::layout::{Layout, Run, Workload};
use crate::plan::Observer;
use crate::{
    Cancel, Error, ErrorKind, Event, Executor, Identities, Input, Output, Plan, Recipients, Result,
    UnitSize,
};

/// One input to encrypt or decrypt into one output.
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    input: Input<'a>,
    output: Output<'a>,
    keys: Keys<'a>,
    suite: Suite,
    allows_broken: bool,
    unit_size: Option<UnitSize>,
    cancel: Cancel,
    observer: Observer<'a>,
}

enum Keys<'a> {
    To(&'a Recipients),
    With(&'a Identities),
}

/// What a job did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The file format: `shoal`.
    pub format: &'static str,
    /// The name of the suite.
    pub cipher: &'static str,
    /// The kernel that this process uses for it: `portable`, `avx2`, `avx512`, or `aws-lc` where
    /// that library chooses.
    pub kernel: &'static str,
    /// Plaintext bytes.
    pub bytes: u64,
    /// Whether the format authenticates the data.
    pub authenticated: bool,
    /// From the first unit started to the last unit written.
    pub data_time: Duration,
    /// The whole job, with its keys and its commit.
    pub total_time: Duration,
    /// The workers that finished a unit.
    pub workers: usize,
    /// The work units.
    pub units: u64,
}

impl<'a> Job<'a> {
    /// A job that writes a `.shoal` file which `recipients` can open.
    pub fn encrypt(input: Input<'a>, output: Output<'a>, recipients: &'a Recipients) -> Job<'a> {
        Job::new(input, output, Keys::To(recipients))
    }

    /// A job that opens a `.shoal` file. An output file has mode 0600.
    ///
    /// Only authenticated bytes are written. A stream, unlike a file, keeps those that came before
    /// a failure, so its reader must learn how the job ended.
    pub fn decrypt(input: Input<'a>, output: Output<'a>, identities: &'a Identities) -> Job<'a> {
        Job::new(input, output, Keys::With(identities))
    }

    fn new(input: Input<'a>, output: Output<'a>, keys: Keys<'a>) -> Job<'a> {
        Job {
            input,
            output,
            keys,
            suite: Suite::default(),
            allows_broken: false,
            unit_size: None,
            cancel: Cancel::new(),
            observer: Box::new(|_| ()),
        }
    }

    /// Sets the suite to encrypt with. Decryption takes it from the file.
    pub fn suite(self, suite: Suite) -> Job<'a> {
        Job { suite, ..self }
    }

    /// Allows encrypting with a suite that [is broken](Suite::is_broken).
    pub fn allow_broken(self, allows_broken: bool) -> Job<'a> {
        Job { allows_broken, ..self }
    }

    /// Sets the unit size. With a stream at either end it is at most 4 MiB.
    ///
    /// The default is 4 MiB, or 1 MiB with a stream, halved until every worker has a unit.
    pub fn unit_size(self, size: UnitSize) -> Job<'a> {
        Job { unit_size: Some(size), ..self }
    }

    /// Lets `cancel` stop this job.
    pub fn cancel_with(self, cancel: &Cancel) -> Job<'a> {
        Job { cancel: cancel.clone(), ..self }
    }

    /// Calls `observer` with each event. Workers call it at once, and wait for it.
    pub fn on_event(self, observer: impl Fn(Event) + Send + Sync + 'a) -> Job<'a> {
        Job { observer: Box::new(observer), ..self }
    }

    /// Plans the job, has `executor` run its units, and commits the output.
    pub fn run(self, executor: &dyn Executor) -> Result<Report> {
        let start = Instant::now();
        let plan = self.plan(executor)?;
        let geometry = plan.layout.geometry;
        let bytes = plan.payload_len().map(|len| geometry.plain_len(len));
        (plan.observer)(Event::Planned { bytes, units: plan.units() });

        plan.sink.with_write_back(bytes, || plan.tally().bytes, || executor.execute(&plan))?;
        plan.cancel.check()?;
        let Plan { key, kernel_cap, sink, observer, tally, .. } = plan;
        let tally = tally.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        let units = tally.units().map_err(|unit| {
            Error::new(ErrorKind::Executor, format!("the executor did not finish unit {unit}"))
        })?;

        observer(Event::Committing);
        sink.commit()?;
        Ok(Report {
            format: "shoal",
            cipher: key.suite().name(),
            kernel: key.codec(geometry.direction, kernel_cap).kernel_name(),
            bytes: tally.bytes,
            authenticated: true,
            data_time: tally.data_time,
            total_time: start.elapsed(),
            workers: tally.workers(),
            units,
        })
    }

    fn plan(self, executor: &dyn Executor) -> Result<Plan<'a>> {
        let Job { input, output, cancel, observer, .. } = self;
        let kernel_cap = Kernel::from_env().map_err(bad_kernel)?;
        output.check(&input)?;
        let source = input.into_source();
        let needs_path = executor.describes_plan();
        if needs_path {
            source.check_shareable()?;
        }

        let (direction, content, key, input_start, header) = match self.keys {
            Keys::To(recipients) => {
                output.check_ending()?;
                let key = new_key(self.suite, self.allows_broken)?;
                let header = format::seal_header(&key, &recipients.0).map_err(bad_key)?;
                (Direction::Encrypt, Content::Encrypted, key, 0, header)
            }
            Keys::With(identities) => {
                let (key, header_len) = read_header(&source, identities, &cancel)?;
                (Direction::Decrypt, Content::Secret, key, header_len, Vec::new())
            }
        };
        let geometry = key.geometry(direction);
        let output_start = header.len() as u64;
        let payload_len = source.len().map(|len| len - input_start);
        if let Some(input_len) = payload_len {
            let payload = Run { first_chunk: 0, input_len, is_last: true };
            check_length(&geometry, payload, source.name())?;
        }

        let len = payload_len.map(|len| output_start + geometry.output_len(len, true));
        let staging = Staging { content, len, needs_path };
        let sink = output.open(staging, &cancel)?;
        sink.write_start(&header, &cancel)?;

        let workload = Workload {
            plain_len: payload_len.map(|len| geometry.plain_len(len)),
            has_stream: payload_len.is_none() || sink.is_stream(),
            units_wanted: executor.units_wanted(),
        };
        let unit_chunks = UnitSize::settle(self.unit_size, &geometry, workload);
        let layout = Layout { geometry, input_start, output_start, unit_chunks };
        Ok(Plan { key, kernel_cap, layout, source, sink, cancel, observer, tally: <_>::default() })
    }
}

fn new_key(suite: Suite, allows_broken: bool) -> Result<PayloadKey> {
    match suite.warning() {
        Some(warning) if suite.is_broken() && !allows_broken => {
            Err(Error::new(ErrorKind::BrokenSuite, warning))
        }
        _ => Ok(PayloadKey::random(suite)),
    }
}

/// Reads exactly the header, so that a stream then stands at the first chunk.
fn read_header(
    source: &Source<'_>,
    identities: &Identities,
    cancel: &Cancel,
) -> Result<(PayloadKey, u64)> {
    let bad_header = |error| source.name().bad_header(error);
    let mut header = Vec::new();
    source.extend_start(&mut header, format::HEADER_ALIGN, cancel)?;
    let len = format::header_len(&header).map_err(bad_header)?;
    source.extend_start(&mut header, len, cancel)?;
    Ok((format::open_header(&header, &identities.0).map_err(bad_header)?, len as u64))
}
