//! The arithmetic of a plan: which bytes belong to which unit.

use std::iter;

use shoal_formats::Geometry;

use crate::{Error, ErrorKind, Result};

/// The plaintext bytes in a work unit. It does not change a byte of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitSize(u64);

impl UnitSize {
    const MIN: UnitSize = UnitSize(64 << 10);
    /// Aligned to 4 KiB in both the plaintext and the encrypted file.
    const DEFAULT: UnitSize = UnitSize(4 << 20);
    /// A unit of a stream is held in memory, so it is smaller, and no setting makes it large.
    const STREAM_DEFAULT: UnitSize = UnitSize(1 << 20);
    const STREAM_MAX: UnitSize = UnitSize(4 << 20);

    /// A size in bytes: any multiple of 64 KiB.
    pub fn new(bytes: u64) -> Result<UnitSize> {
        if bytes == 0 || !bytes.is_multiple_of(UnitSize::MIN.0) {
            let message = format!("a unit size is a multiple of 64 KiB, and {bytes} bytes is not");
            return Err(Error::new(ErrorKind::InvalidSetting, message));
        }
        Ok(UnitSize(bytes))
    }

    /// The size in chunks for a job, given what the user asked for.
    pub(crate) fn settle(asked: Option<UnitSize>, geometry: &Geometry, job: Workload) -> u64 {
        let chunk_len = geometry.plain_chunk as u64;
        let mut size = match (asked, job.has_stream) {
            (Some(size), false) => size,
            (Some(size), true) => size.min(UnitSize::STREAM_MAX),
            (None, false) => UnitSize::DEFAULT,
            (None, true) => {
                UnitSize::STREAM_DEFAULT.max(UnitSize(geometry.step_chunks * chunk_len))
            }
        };
        if let (None, Some(len)) = (asked, job.plain_len) {
            while size > UnitSize::MIN && len.div_ceil(size.0) < job.units_wanted as u64 {
                size.0 /= 2;
            }
        }
        size.0 / chunk_len
    }
}

/// What the choice of a unit size depends on.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub(crate) plain_len: Option<u64>,
    pub(crate) has_stream: bool,
    pub(crate) units_wanted: usize,
}

/// Consecutive chunks: a unit, or one step of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) first_chunk: u64,
    pub(crate) input_len: u64,
    /// Whether the run ends with the short chunk that ends the payload.
    pub(crate) is_last: bool,
}

/// Where the chunks lie in the input and the output, and how many make a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) geometry: Geometry,
    pub(crate) input_start: u64,
    pub(crate) output_start: u64,
    pub(crate) unit_chunks: u64,
}

impl Layout {
    /// The units of a payload that has `payload_len` bytes in the input. An empty one has one.
    pub(crate) fn units(&self, payload_len: u64) -> u64 {
        let plain_len = self.geometry.plain_len(payload_len);
        plain_len.div_ceil(self.geometry.plain_chunk as u64).div_ceil(self.unit_chunks).max(1)
    }

    /// A unit of such a payload. The last one also takes a final chunk that is empty.
    pub(crate) fn unit(&self, unit: u64, payload_len: u64) -> Run {
        let first_chunk = unit * self.unit_chunks;
        let is_last = unit + 1 == self.units(payload_len);
        let rest = payload_len - first_chunk * self.geometry.input_chunk();
        Run { first_chunk, input_len: if is_last { rest } else { self.unit_len() }, is_last }
    }

    /// Input bytes in a unit other than the last.
    pub(crate) fn unit_len(&self) -> u64 {
        self.unit_chunks * self.geometry.input_chunk()
    }

    /// Cuts a unit into runs that are short enough to stay in cache.
    pub(crate) fn steps(&self, unit: Run) -> impl Iterator<Item = Run> + use<> {
        let step_chunks = self.geometry.step_chunks;
        let step_len = step_chunks * self.geometry.input_chunk();
        let mut rest = Some(unit);
        iter::from_fn(move || {
            let run = rest.take()?;
            if run.input_len <= step_len {
                return Some(run);
            }
            let first_chunk = run.first_chunk + step_chunks;
            rest = Some(Run { first_chunk, input_len: run.input_len - step_len, ..run });
            Some(Run { input_len: step_len, is_last: false, ..run })
        })
    }

    pub(crate) fn input_offset(&self, chunk: u64) -> u64 {
        self.input_start + chunk * self.geometry.input_chunk()
    }

    pub(crate) fn output_offset(&self, chunk: u64) -> u64 {
        self.output_start + chunk * self.geometry.output_chunk()
    }
}

#[cfg(test)]
mod tests {
    use shoal_formats::Direction;
    use shoal_formats::shoal::{PayloadKey, Suite};

    use super::*;

    fn geometry(direction: Direction) -> Geometry {
        PayloadKey::random(Suite::default()).geometry(direction)
    }

    #[test]
    fn steps_cover_a_payload_once_and_only_one_is_last() {
        for direction in [Direction::Encrypt, Direction::Decrypt] {
            for unit_chunks in [4, 20, 256, 1 << 49] {
                let geometry = geometry(direction);
                let layout = Layout { geometry, input_start: 0, output_start: 0, unit_chunks };
                for chunks in [0, 1, 4, 16, 20, 40, 256, 257] {
                    for extra in [0, 1, 15, 16, 17, geometry.input_chunk() - 1] {
                        let len = chunks * geometry.input_chunk() + extra;
                        let units = (0..layout.units(len)).map(|unit| layout.unit(unit, len));
                        let steps: Vec<_> = units.flat_map(|unit| layout.steps(unit)).collect();
                        let mut end = 0;
                        for (index, step) in steps.iter().enumerate() {
                            assert_eq!(layout.input_offset(step.first_chunk), end);
                            assert_eq!(step.is_last, index + 1 == steps.len());
                            end += step.input_len;
                        }
                        assert_eq!(end, len);
                    }
                }
            }
        }
    }

    #[test]
    fn only_the_default_shrinks_and_only_streams_are_capped() {
        let kib = |asked: Option<u64>, plain_len, has_stream, units_wanted| {
            let asked = asked.map(|kib| UnitSize::new(kib << 10).unwrap());
            let job = Workload { plain_len, has_stream, units_wanted };
            16 * UnitSize::settle(asked, &geometry(Direction::Encrypt), job)
        };
        assert_eq!(kib(None, Some(160_000_000), false, 2), 4096);
        assert_eq!(kib(None, Some(160_000_000), false, 128), 1024);
        assert_eq!(kib(None, Some(10), false, 8), 64);
        assert_eq!(kib(None, None, true, 8), 1024);
        assert_eq!(kib(Some(1 << 20), Some(10), false, 8), 1 << 20);
        assert_eq!(kib(Some(1 << 20), None, true, 8), 4096);
    }
}
