//! One thread's codec and buffers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use shoal_ciphers::Kernel;
use shoal_formats::legacy::Fault;
use shoal_formats::{BadChunk, Codec, Direction, Payload};

use crate::conversion::Conversion;
use crate::io::{Buffer, InputFile, OutputFile};
use crate::layout::{Layout, Run};
use crate::name::Name;
use crate::salvage::Losses;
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
    opener: Option<Opener>,
    sealer: Option<Box<dyn Codec>>,
    layout: Layout,
    input_name: Name,
    input: Buffer,
    output: Buffer,
    pub(crate) times: WorkTimes,
}

struct Opener {
    codec: Box<dyn Codec>,
    plain: Buffer,
    /// Where damage is recorded, if it is not to end the job.
    losses: Option<Arc<Losses>>,
}

impl Converter {
    pub(crate) fn new(keys: &Conversion, layout: Layout, cap: Kernel, input_name: Name) -> Self {
        let codec = |key: &Option<Payload>, way| key.as_ref().map(|key| key.codec(way, cap));
        let opener = codec(&keys.opening, Direction::Decrypt);
        let opener = opener.map(|codec| Opener { codec, plain: Buffer::default(), losses: None });
        let sealer = codec(&keys.sealing, Direction::Encrypt);
        let (input, output, times) = Default::default();
        Converter { opener, sealer, layout, input_name, input, output, times }
    }

    /// Goes on past damage, with zeros in its place, if there is somewhere to record it.
    pub(crate) fn salvaging(mut self, losses: Option<Arc<Losses>>) -> Converter {
        if let Some(opener) = &mut self.opener {
            opener.losses = losses;
        }
        self
    }

    /// Where to put the input of the next run, with its context.
    pub(crate) fn input(&mut self, len: usize) -> &mut [u8] {
        self.input.first(len)
    }

    pub(crate) fn read(&mut self, run: Run, file: &InputFile) -> Result<()> {
        let (offset, len) = self.layout.input_of(run);
        file.read_at(self.input(len), offset)
    }

    /// Converts the run in the input buffer: its output, and the plaintext bytes in that.
    ///
    /// On damage, an output of plaintext is the chunks before it.
    pub(crate) fn convert(&mut self, run: Run) -> (&[u8], Result<u64>) {
        let layout = &self.layout;
        if let Err(error) = check_length(layout, run, &self.input_name) {
            return (&[], Err(error));
        }
        let input = &*self.input.first(layout.input_of(run).1);
        let (plain, damage) = match &mut self.opener {
            Some(opener) => opener.open(layout, run, input),
            None => (input, None),
        };
        let wanted = layout.window.cut(run.start, plain.len() as u64);
        let plain = &plain[wanted.start as usize..wanted.end as usize];
        if let Some((start, fault)) = damage.filter(|&(start, _)| start <= layout.window.end) {
            let offset = layout.input_offset(start);
            let plainly = || format!("damaged or truncated at byte {offset}");
            let cause = fault.map_or_else(plainly, |fault| fault.to_string());
            let error = self.input_name.error(ErrorKind::Damaged { offset }, cause);
            return (if self.sealer.is_some() { &[] } else { plain }, Err(error));
        }
        let bytes = plain.len() as u64;
        let Some(sealer) = &mut self.sealer else { return (plain, Ok(bytes)) };
        let output = self.output.first(layout.to.sealed_len(bytes, run.is_last) as usize);
        let sealed = sealer.convert(run.start / layout.to.plain_chunk, run.is_last, plain, output);
        match sealer.fault() {
            Some(fault) => (&[], Err(self.input_name.error(ErrorKind::Unsupported, fault))),
            None => (&output[..sealed.expect("only a fault stops sealing")], Ok(bytes)),
        }
    }

    /// Runs a unit from a file to a file, or to nowhere, asking `go_on` before each step. Returns
    /// its plaintext bytes.
    pub(crate) fn run_at_offsets(
        &mut self,
        unit: Run,
        input: &InputFile,
        output: Option<&OutputFile>,
        go_on: impl Fn() -> Result<()>,
    ) -> Result<u64> {
        if let (None, None, Some(output)) = (&self.opener, &self.sealer, output) {
            let (from, to) =
                (self.layout.input_offset(unit.start), self.layout.output_offset(unit));
            if output.copy_from(input, from..from + unit.input_len, to, &go_on)? {
                return Ok(unit.input_len);
            }
        }
        let mut bytes = 0;
        for step in self.layout.steps(unit) {
            go_on()?;
            let start = Instant::now();
            self.read(step, input)?;
            let read = Instant::now();
            let offset = self.layout.output_offset(step);
            let (converted, verdict) = self.convert(step);
            bytes += verdict?;
            let ciphered = Instant::now();
            output.map_or(Ok(()), |output| output.write_at(converted, offset))?;
            self.times.read += read - start;
            self.times.cipher += ciphered - read;
            self.times.write += ciphered.elapsed();
        }
        Ok(bytes)
    }
}

/// Where in the plaintext it is, and anything more that the codec can say.
type Damage = (u64, Option<Fault>);

impl Opener {
    /// The plaintext of a run up to its first damage.
    fn open(&mut self, layout: &Layout, run: Run, input: &[u8]) -> (&[u8], Option<Damage>) {
        let chunk_len = layout.from.plain_chunk;
        let plain = self.plain.first(layout.from.plain_len(run.input_len) as usize);
        match self.codec.convert(run.start / chunk_len, run.is_last, input, plain) {
            Ok(len) => (&plain[..len], None),
            Err(bad @ BadChunk(chunk)) => match &self.losses {
                None => {
                    let start = chunk * chunk_len;
                    (&plain[..(start - run.start) as usize], Some((start, self.codec.fault())))
                }
                Some(losses) => {
                    losses.open_the_rest(&mut *self.codec, layout, run, bad, input, plain);
                    (plain, None)
                }
            },
        }
    }
}

/// Refuses a run that ends past the last chunk of either format.
pub(crate) fn check_length(layout: &Layout, run: Run, input_name: &Name) -> Result<()> {
    let max_len = layout.from.max_len.min(layout.to.max_len);
    if run.start + layout.from.plain_len(run.input_len) >= max_len {
        let cause = format!("too long: the format holds less than {} PiB", max_len >> 50);
        return Err(input_name.error(ErrorKind::Unsupported, cause));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use shoal_formats::shoal::{PayloadKey, Suite};

    use super::*;

    #[test]
    fn no_chunk_is_sealed_past_the_formats_limit() {
        let sealing = Some(Payload::from(PayloadKey::random(Suite::default())));
        let keys = Conversion { opening: None, sealing };
        let layout = Layout::new(&keys, 0, 0);
        let mut converter = Converter::new(&keys, layout, Kernel::best(), Name::new("in"));
        let run = |chunk: u64| Run { start: chunk << 14, input_len: 1, is_last: true };
        assert_eq!(converter.convert(run((1 << 38) - 1)).0.len(), 17);
        let (output, verdict) = converter.convert(run(1 << 38));
        assert_eq!((output.len(), verdict.unwrap_err().kind()), (0, ErrorKind::Unsupported));
    }
}
