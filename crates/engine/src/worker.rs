//! Running units away from the process that planned them.

use shoal_ciphers::Kernel;

use crate::converter::Converter;
use crate::error::bad_kernel;
use crate::io::{InputFile, OutputFile};
use crate::layout::Layout;
use crate::{Cancel, Description, Error, ErrorKind, Result};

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
    /// Opens the job's files, and checks that the input is as it was planned.
    pub fn open(description: &Description) -> Result<Worker> {
        let parts = description.parts()?;
        let cap = Kernel::from_env().map_err(bad_kernel)?;
        let input = InputFile::reopen(parts.input_path, parts.input_stamp)?;
        Ok(Worker {
            converter: Converter::new(&parts.key, parts.layout, cap, input.name().clone()),
            output: OutputFile::reopen(parts.output_path)?,
            input,
            layout: parts.layout,
            is_durable: parts.is_durable,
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

    /// Hands what this worker wrote to storage. On another host, its units count only after this.
    pub fn flush(&self) -> Result<()> {
        self.output.flush(self.is_durable)
    }
}
