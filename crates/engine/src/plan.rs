//! A planned job, as an executor sees it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use shoal_ciphers::Kernel;
use shoal_formats::shoal::PayloadKey;

use crate::converter::Converter;
use crate::description::Description;
use crate::io::{Sink, Source};
use crate::layout::{Layout, Run};
use crate::progress::Tally;
use crate::{Cancel, Error, ErrorKind, Event, Result};

/// Decides where the units of a job run. [`Threads`](crate::Threads) runs them in this process.
///
/// Any other executor hands [`Plan::describe`] to a [`Worker`](crate::Worker) wherever it likes,
/// has each unit run at least once, and tells the plan as it goes.
pub trait Executor {
    /// How many units it takes to give every worker work. The default unit size shrinks to fit.
    fn units_wanted(&self) -> usize;

    /// Whether [`Plan::describe`] will be called. If so, both ends must be regular files, and the
    /// unfinished output has a name for workers to open, so it outlives a killed process.
    fn describes_plan(&self) -> bool {
        true
    }

    /// Runs every unit, and returns when all have been written or the job has failed.
    fn execute(&self, plan: &Plan<'_>) -> Result<()>;
}

pub(crate) type Observer<'a> = Box<dyn Fn(Event) + Send + Sync + 'a>;

/// A job whose keys are settled and whose output is open.
///
/// The output is committed only if every unit was reported as finished.
pub struct Plan<'a> {
    pub(crate) key: PayloadKey,
    pub(crate) kernel_cap: Kernel,
    pub(crate) layout: Layout,
    pub(crate) source: Source<'a>,
    pub(crate) sink: Sink<'a>,
    pub(crate) cancel: Cancel,
    pub(crate) observer: Observer<'a>,
    pub(crate) tally: Mutex<Tally>,
}

impl Plan<'_> {
    /// The number of units, unless the input is a stream.
    pub fn units(&self) -> Option<u64> {
        self.payload_len().map(|len| self.layout.units(len))
    }

    /// The job's cancel flag. An executor checks it while it waits.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// All that a [`Worker`](crate::Worker) needs, encrypted to the `recipient` of its
    /// [`WorkerKey`](crate::WorkerKey): two paths, the layout, and the key of this one file.
    pub fn describe(&self, recipient: &str) -> Result<Vec<u8>> {
        if let (Source::File(input), Sink::File(output)) = (&self.source, &self.sink)
            && let (Some(input_path), Some(temp_path)) = (input.path(), output.temp_path())
        {
            // Other hosts must find the output's size and header before they write beside them.
            output.file().flush(false)?;
            let description = Description {
                key: self.key.clone(),
                layout: self.layout,
                input_path: input_path.into(),
                input_stamp: input.stamp(),
                temp_path: temp_path.into(),
                output_name: output.file().name().clone(),
                is_durable: output.is_durable(),
            };
            return description.seal(recipient);
        }
        Err(Error::new(
            ErrorKind::Executor,
            "the executor said that it would not describe the plan",
        ))
    }

    /// Reports that `worker` began `unit`.
    pub fn unit_started(&self, unit: u64, worker: usize) {
        self.tally().start();
        (self.observer)(Event::UnitStarted { unit, worker });
    }

    /// Reports that `worker` has written all of `unit`. A unit outside the plan is ignored.
    pub fn unit_finished(&self, unit: u64, worker: usize) {
        if let Some(run) = self.unit(unit) {
            self.run_finished(unit, run, worker);
        }
    }

    /// Reports that `worker` did not finish `unit`.
    pub fn unit_failed(&self, unit: u64, worker: usize) {
        (self.observer)(Event::UnitFailed { unit, worker });
    }

    pub(crate) fn run_finished(&self, unit: u64, run: Run, worker: usize) {
        let bytes = self.layout.geometry.plain_len(run.input_len);
        let bytes = self.tally().finish(unit, worker, bytes, run.is_last);
        (self.observer)(Event::UnitFinished { unit, worker, bytes });
    }

    /// The chunks of a unit, if the input is a file and has that unit.
    pub(crate) fn unit(&self, unit: u64) -> Option<Run> {
        let len = self.payload_len()?;
        (unit < self.layout.units(len)).then(|| self.layout.unit(unit, len))
    }

    pub(crate) fn payload_len(&self) -> Option<u64> {
        self.source.len().map(|len| len - self.layout.input_start)
    }

    pub(crate) fn converter(&self) -> Converter {
        Converter::new(&self.key, self.layout, self.kernel_cap, self.source.name().clone())
    }

    pub(crate) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
