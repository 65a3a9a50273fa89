//! Running units away from the process that planned them.

use std::time::Instant;

use shoal_ciphers::Kernel;

use crate::converter::Converter;
use crate::description::Description;
use crate::error::bad_kernel;
use crate::io::{InputFile, OutputFile};
use crate::layout::Layout;
use crate::{Cancel, Error, ErrorKind, Result, WorkTimes, WorkerKey};

/// Runs units of one job, in any process that sees its files under the same paths.
///
/// A unit's output depends only on the key, its position and its input, so a repeat writes the
/// same bytes. A worker never creates, truncates or renames the output.
pub struct Worker {
    input: InputFile,
    output: OutputFile,
    layout: Layout,
    converter: Converter,
    is_durable: bool,
}

impl Worker {
    /// Opens the files of the job that [`Plan::describe`](crate::Plan::describe) described for
    /// `key`, and checks that the input is as it was planned.
    pub fn open(description: &[u8], key: &WorkerKey) -> Result<Worker> {
        let job = Description::open(description, key)?;
        let cap = Kernel::from_env().map_err(bad_kernel)?;
        let input = InputFile::reopen(&job.input_path, job.input_stamp)?;
        Ok(Worker {
            converter: Converter::new(&job.key, job.layout, cap, input.name().clone()),
            output: OutputFile::reopen(&job.temp_path, job.output_name)?,
            input,
            layout: job.layout,
            is_durable: job.is_durable,
        })
    }

    /// Reads, converts and writes one unit.
    pub fn run(&mut self, unit: u64, cancel: &Cancel) -> Result<()> {
        let payload_len = self.input.len() - self.layout.input_start;
        if unit >= self.layout.units(payload_len) {
            return Err(Error::new(ErrorKind::Executor, format!("the job has no unit {unit}")));
        }
        let run = self.layout.unit(unit, payload_len);
        self.converter.run_at_offsets(run, &self.input, &self.output, || cancel.check())
    }

    /// Hands what this worker wrote to storage. A job must not be committed before this succeeds.
    pub fn flush(&mut self) -> Result<()> {
        let start = Instant::now();
        let flushed = self.output.flush(self.is_durable);
        self.converter.times.write += start.elapsed();
        flushed
    }

    /// Where this worker's time has gone so far.
    pub fn times(&self) -> WorkTimes {
        self.converter.times
    }
}
