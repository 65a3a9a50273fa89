//! One thread's codec and buffers.

use std::time::{Duration, Instant};

use shoal_ciphers::Kernel;
use shoal_formats::shoal::PayloadKey;
use shoal_formats::{BadChunk, Codec, Geometry};

use crate::error::Name;
use crate::io::{Buffer, InputFile, OutputFile};
use crate::layout::{Layout, Run};
use crate::{ErrorKind, Result};

/// The time that a [`Worker`](crate::Worker) has spent in each part of its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkTimes {
    /// Reading the input.
    pub read: Duration,
    /// Encrypting or decrypting, with the tags.
    pub cipher: Duration,
    /// Writing and flushing the output.
    pub write: Duration,
}

pub(crate) struct Converter {
    codec: Box<dyn Codec>,
    layout: Layout,
    input_name: Name,
    input: Buffer,
    output: Buffer,
    pub(crate) times: WorkTimes,
}

impl Converter {
    pub(crate) fn new(key: &PayloadKey, layout: Layout, cap: Kernel, input_name: Name) -> Self {
        let codec = key.codec(layout.geometry.direction, cap);
        let (input, output, times) = Default::default();
        Converter { codec, layout, input_name, input, output, times }
    }

    /// Where to put the input of the next run.
    pub(crate) fn input(&mut self, len: u64) -> &mut [u8] {
        self.input.first(len as usize)
    }

    pub(crate) fn read(&mut self, run: Run, file: &InputFile) -> Result<()> {
        let offset = self.layout.input_offset(run.first_chunk);
        file.read_at(self.input(run.input_len), offset)
    }

    /// Converts the run in the input buffer. On damage, the output is the chunks before it.
    pub(crate) fn convert(&mut self, run: Run) -> (&[u8], Result<()>) {
        let Run { first_chunk, input_len, is_last } = run;
        let geometry = self.layout.geometry;
        if let Err(error) = check_length(&geometry, run, &self.input_name) {
            return (&[], Err(error));
        }
        let input = self.input.first(input_len as usize);
        let output = self.output.first(geometry.output_len(input_len, is_last) as usize);
        match self.codec.convert(first_chunk, is_last, input, output) {
            Ok(()) => (output, Ok(())),
            Err(BadChunk(chunk)) => {
                let offset = self.layout.input_offset(chunk);
                let cause = format_args!("damaged or truncated at byte {offset}");
                let error = self.input_name.error(ErrorKind::Damaged { offset }, cause);
                (&output[..((chunk - first_chunk) * geometry.output_chunk()) as usize], Err(error))
            }
        }
    }

    /// Runs a unit from file to file, asking `go_on` before each step.
    pub(crate) fn run_at_offsets(
        &mut self,
        unit: Run,
        input: &InputFile,
        output: &OutputFile,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<()> {
        for step in self.layout.steps(unit) {
            go_on()?;
            let start = Instant::now();
            self.read(step, input)?;
            let read = Instant::now();
            let offset = self.layout.output_offset(step.first_chunk);
            let (converted, verdict) = self.convert(step);
            verdict?;
            let ciphered = Instant::now();
            output.write_at(converted, offset)?;
            self.times.read += read - start;
            self.times.cipher += ciphered - read;
            self.times.write += ciphered.elapsed();
        }
        Ok(())
    }
}

/// Refuses a run that ends past the format's last chunk.
pub(crate) fn check_length(geometry: &Geometry, run: Run, input_name: &Name) -> Result<()> {
    if run.first_chunk + geometry.chunks(run.input_len, run.is_last) > geometry.max_chunks {
        let pebibytes = (geometry.max_chunks * geometry.plain_chunk as u64) >> 50;
        let cause = format_args!("too long: the format holds less than {pebibytes} PiB");
        return Err(input_name.error(ErrorKind::Unsupported, cause));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use shoal_formats::Direction;
    use shoal_formats::shoal::Suite;

    use super::*;

    #[test]
    fn no_chunk_is_sealed_past_the_formats_limit() {
        let key = PayloadKey::random(Suite::default());
        let geometry = key.geometry(Direction::Encrypt);
        let layout = Layout { geometry, input_start: 0, output_start: 0, unit_chunks: 4 };
        let mut converter = Converter::new(&key, layout, Kernel::best(), Name::new("in"));
        let run = |first_chunk| Run { first_chunk, input_len: 1, is_last: true };
        assert_eq!(converter.convert(run((1 << 38) - 1)).0.len(), 17);
        let (output, verdict) = converter.convert(run(1 << 38));
        assert_eq!((output.len(), verdict.unwrap_err().kind()), (0, ErrorKind::Unsupported));
    }
}
