//! A planned job, as an executor sees it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use crate::conversion::Conversion;
use crate::converter::Converter;
use crate::description::{Description, SharedFiles};
use crate::error::{misuse, no_such_unit};
use crate::io::{InputFile, Sink, Source};
use crate::layout::{Layout, Run};
use crate::lock::lock;
use crate::name::Name;
use crate::salvage::Losses;
use crate::tally::Tally;
use crate::{Cancel, Error, ErrorKind, Event, Result, Threads};

/// Decides where the units of a job run. [`Threads`](crate::Threads) runs them in this process.
///
/// Any other executor hands [`Plan::describe`] or [`Plan::describe_shipped`] to a
/// [`Worker`](crate::Worker) wherever it likes, has each unit run at least once, and tells the
/// plan as it goes. For a folder it is given one plan after another.
pub trait Executor {
    /// How many units it takes to give every worker work. The default unit size shrinks to fit.
    fn units_wanted(&self) -> usize;

    /// Whether [`Plan::describe`] will be called. If so, both ends must be regular files, and the
    /// unfinished output has a name for workers to open, so it outlives a killed process.
    fn describes_plan(&self) -> bool {
        true
    }

    /// The threads of this process, which take the small files of a folder.
    fn local_threads(&self) -> Threads {
        Threads::default()
    }

    /// Runs every unit, and returns when all have been written or the job has failed.
    fn execute(&self, plan: &Plan<'_>) -> Result<()>;
}

pub(crate) type Observer<'a> = Arc<dyn Fn(Event) + Send + Sync + 'a>;

/// A job whose keys are settled and whose output is open.
///
/// The output is committed only if every unit was reported as finished.
pub struct Plan<'a> {
    pub(crate) conversion: Conversion,
    pub(crate) kernel_cap: Kernel,
    pub(crate) layout: Layout,
    pub(crate) source: Source<'a>,
    pub(crate) sink: Sink<'a>,
    pub(crate) cancel: Cancel,
    pub(crate) observer: Observer<'a>,
    pub(crate) tally: Mutex<Tally>,
    /// Where damage is recorded, if the job salvages.
    pub(crate) losses: Option<Arc<Losses>>,
    /// What was shipped for each unit that has not finished.
    pub(crate) shipped: Mutex<HashMap<u64, blake3::Hash>>,
}

impl Plan<'_> {
    /// The number of units, unless the input is a stream.
    pub fn units(&self) -> Option<u64> {
        self.span().map(|span| self.layout.units(span))
    }

    /// Input bytes in a whole unit.
    pub fn unit_len(&self) -> u64 {
        self.layout.unit_input_len()
    }

    /// The job's cancel flag. An executor checks it while it waits.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// All that a [`Worker`](crate::Worker) needs, encrypted to the `recipient` of its
    /// [`WorkerKey`](crate::WorkerKey): two paths, the layout, and the key of this one file.
    pub fn describe(&self, recipient: &str) -> Result<Vec<u8>> {
        let input = self.input_to_spread()?;
        let staged = self.sink.staged();
        let temp_path = staged.and_then(|staged| staged.temp_path());
        let (Some(input_path), true) = (input.path(), temp_path.is_some() == staged.is_some())
        else {
            return Err(misuse("the executor said that it would not describe the plan"));
        };
        // Other hosts must find the output's size and header before they write beside them.
        staged.map(|staged| staged.file().flush(false)).transpose()?;
        let files = SharedFiles {
            input_path: input_path.into(),
            input_stamp: input.stamp(),
            temp_path: temp_path.map(Into::into),
            output_name: staged.map_or(Name::new(""), |staged| staged.file().name().clone()),
            is_durable: staged.is_some_and(|staged| staged.is_durable()),
        };
        self.description(input, Some(files)).seal(recipient)
    }

    /// As [`describe`](Self::describe), but with no paths, for a worker that is sent its data.
    pub fn describe_shipped(&self, recipient: &str) -> Result<Vec<u8>> {
        self.description(self.input_to_spread()?, None).seal(recipient)
    }

    /// The input of a unit, for [`Worker::convert`](crate::Worker::convert).
    ///
    /// A unit can be read again until it has finished. The job fails unless the bytes are the
    /// same, since they will meet the same nonces.
    pub fn read_unit(&self, unit: u64) -> Result<Zeroizing<Vec<u8>>> {
        let input = self.input_to_spread()?;
        let (offset, len) = self.layout.input_of(self.unit(unit).ok_or(no_such_unit(unit))?);
        let mut data = Zeroizing::new(Vec::new());
        data.try_reserve_exact(len).map_err(|_| misuse("a unit does not fit in memory"))?;
        data.resize(len, 0);
        input.read_at(&mut data, offset)?;
        if self.conversion.sealing.is_some() {
            let hash = blake3::hash(&data);
            let mut shipped = lock(&self.shipped);
            if self.tally().has_finished(unit) {
                return Err(misuse(format_args!("unit {unit} has finished")));
            } else if *shipped.entry(unit).or_insert(hash) != hash {
                return Err(input.name().changed());
            }
        }
        Ok(data)
    }

    /// Writes what [`Worker::convert`](crate::Worker::convert) made of a unit.
    pub fn write_unit(&self, unit: u64, output: &[u8]) -> Result<()> {
        self.input_to_spread()?;
        let run = self.unit(unit).ok_or(no_such_unit(unit))?;
        let len = self.sink.staged().map_or(0, |_| self.layout.output_len(run));
        if output.len() as u64 != len {
            return Err(misuse(format_args!(
                "unit {unit} makes {len} bytes, not {}",
                output.len()
            )));
        }
        let offset = self.layout.output_offset(run);
        self.sink.staged().map_or(Ok(()), |staged| staged.file().write_at(output, offset))
    }

    /// The input, if this job's units can run outside this process.
    fn input_to_spread(&self) -> Result<&InputFile> {
        let refused = match &self.source {
            _ if self.losses.is_some() => "salvaging",
            _ if self.layout.is_serial() => "a serial cipher mode",
            Source::File(input) if !self.sink.is_ordered() => return Ok(input),
            _ => "reading or writing a pipe or armor",
        };
        Err(Error::new(ErrorKind::InvalidSetting, format!("{refused} works only on threads")))
    }

    fn description(&self, input: &InputFile, files: Option<SharedFiles>) -> Description {
        Description {
            conversion: self.conversion.clone(),
            layout: self.layout,
            input_len: input.len(),
            input_name: input.name().clone(),
            has_output: self.sink.staged().is_some(),
            files,
        }
    }

    /// Reports that `worker` began `unit`.
    pub fn unit_started(&self, unit: u64, worker: usize) {
        self.tally().start();
        (self.observer)(Event::UnitStarted { unit, worker });
    }

    /// Reports that what `worker` made of a shipped `unit` has arrived and is being written.
    pub fn unit_writing(&self, unit: u64, worker: usize) {
        (self.observer)(Event::UnitWriting { unit, worker });
    }

    /// Reports that `worker` has written all of `unit`. A unit outside the plan is ignored.
    pub fn unit_finished(&self, unit: u64, worker: usize) {
        if let Some(run) = self.unit(unit) {
            self.run_finished(unit, run, worker, self.layout.plain_len(run));
            lock(&self.shipped).remove(&unit);
        }
    }

    /// Reports that `worker` did not finish `unit`.
    pub fn unit_failed(&self, unit: u64, worker: usize) {
        (self.observer)(Event::UnitFailed { unit, worker });
    }

    pub(crate) fn run_finished(&self, unit: u64, run: Run, worker: usize, bytes: u64) {
        let bytes = self.tally().finish(unit, worker, bytes, self.layout.ends_job(run));
        (self.observer)(Event::UnitFinished { unit, worker, bytes });
    }

    /// The chunks of a unit, if the input is a file and has that unit.
    pub(crate) fn unit(&self, unit: u64) -> Option<Run> {
        self.layout.unit(self.span()?, unit)
    }

    /// All the chunks that the job reads, if the input is a file.
    pub(crate) fn span(&self) -> Option<Run> {
        self.source.len().map(|len| self.layout.span(len))
    }

    pub(crate) fn converter(&self) -> Converter {
        Converter::new(&self.conversion, self.layout, self.kernel_cap, self.source.name().clone())
            .salvaging(self.losses.clone())
    }

    pub(crate) fn tally(&self) -> MutexGuard<'_, Tally> {
        lock(&self.tally)
    }
}
