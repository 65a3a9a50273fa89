//! The arithmetic of a plan: which bytes belong to which unit.

use std::ops::Range;

use shoal_formats::Geometry;

use crate::conversion::Conversion;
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

    /// More than any payload, and small enough that no sum with it overflows.
    const MAX: UnitSize = UnitSize(1 << 62);

    /// A size in bytes: any multiple of 64 KiB.
    pub fn new(bytes: u64) -> Result<UnitSize> {
        if bytes == 0 || !bytes.is_multiple_of(UnitSize::MIN.0) {
            let message = format!("a unit size is a multiple of 64 KiB, and {bytes} bytes is not");
            return Err(Error::new(ErrorKind::InvalidSetting, message));
        }
        Ok(UnitSize(bytes))
    }

    /// The size for a job, given what the user asked for.
    pub(crate) fn settle(asked: Option<UnitSize>, job: Workload) -> u64 {
        let mut size = match (asked, job.has_stream) {
            (Some(size), false) => size.min(UnitSize::MAX),
            (Some(size), true) => size.min(UnitSize::STREAM_MAX),
            (None, false) => UnitSize::DEFAULT,
            (None, true) => UnitSize::STREAM_DEFAULT.max(UnitSize(job.step_len)),
        };
        if let (None, Some(len)) = (asked, job.plain_len) {
            while size > UnitSize::MIN && len.div_ceil(size.0) < job.units_wanted as u64 {
                size.0 /= 2;
            }
        }
        size.0
    }
}

/// What the choice of a unit size depends on.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub(crate) plain_len: Option<u64>,
    pub(crate) step_len: u64,
    pub(crate) has_stream: bool,
    pub(crate) units_wanted: usize,
}

/// Consecutive chunks: all that a job reads, a unit, or one step of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    /// Where it starts in the plaintext.
    pub(crate) start: u64,
    pub(crate) input_len: u64,
    /// Whether it has the chunk that ends the payload.
    pub(crate) is_last: bool,
}

/// The part of the plaintext that a job wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl Window {
    pub(crate) const ALL: Window = Window { start: 0, end: u64::MAX };

    /// Which of the `len` bytes from `start` are wanted, counted from `start`.
    pub(crate) fn cut(self, start: u64, len: u64) -> Range<u64> {
        self.start.saturating_sub(start).min(len)..self.end.saturating_sub(start).min(len)
    }
}

/// Where a position in the plaintext lies in the input and in the output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) from: Geometry,
    pub(crate) to: Geometry,
    pub(crate) input_start: u64,
    pub(crate) output_start: u64,
    /// Plaintext in a unit.
    pub(crate) unit_len: u64,
    /// Less than all only if the output is plaintext.
    pub(crate) window: Window,
}

impl Layout {
    /// The whole plaintext, in one unit.
    pub(crate) fn new(conversion: &Conversion, input_start: u64, output_start: u64) -> Layout {
        let (from, to) = (conversion.input_geometry(), conversion.output_geometry());
        let unit_len = UnitSize::MAX.0;
        Layout { from, to, input_start, output_start, unit_len, window: Window::ALL }
    }

    /// The chunks that the window needs, of an input that has `file_len` bytes with its header.
    ///
    /// A window that reaches the end has the last chunk, which alone vouches for the length.
    pub(crate) fn span(&self, file_len: u64) -> Run {
        let (payload_len, chunk) = (file_len - self.input_start, self.from.plain_chunk);
        let plain_len = self.from.plain_len(payload_len);
        let start = self.window.start.min(plain_len.saturating_sub(1)) / chunk * chunk;
        let end = self.window.end.min(plain_len).next_multiple_of(chunk);
        let is_last = end >= plain_len;
        let input_end = if is_last { payload_len } else { self.from.sealed_len(end, false) };
        Run { start, input_len: input_end - self.from.sealed_len(start, false), is_last }
    }

    /// How many units a span has. An empty one has one.
    pub(crate) fn units(&self, span: Run) -> u64 {
        self.pieces(span, self.unit_len)
    }

    pub(crate) fn unit(&self, span: Run, unit: u64) -> Option<Run> {
        (unit < self.units(span)).then(|| self.piece(span, self.unit_len, unit))
    }

    /// Cuts a unit into runs that are short enough to stay in cache.
    pub(crate) fn steps(self, unit: Run) -> impl Iterator<Item = Run> {
        let len = self.step_len();
        (0..self.pieces(unit, len)).map(move |step| self.piece(unit, len, step))
    }

    pub(crate) fn step_len(&self) -> u64 {
        self.from.step_len.max(self.to.step_len)
    }

    /// Whether one thread must run every unit, in order.
    pub(crate) fn is_serial(&self) -> bool {
        self.from.is_serial || self.to.is_serial
    }

    fn pieces(&self, run: Run, piece_len: u64) -> u64 {
        let input_len = run.input_len.saturating_sub(self.from.slack());
        input_len.div_ceil(self.from.sealed_len(piece_len, false)).max(1)
    }

    fn piece(&self, run: Run, piece_len: u64, index: u64) -> Run {
        let input_len = self.from.sealed_len(piece_len, false);
        let (start, rest) = (run.start + index * piece_len, run.input_len - index * input_len);
        match rest <= input_len + self.from.slack() {
            true => Run { start, input_len: rest, is_last: run.is_last },
            false => Run { start, input_len, is_last: false },
        }
    }

    /// Input bytes in a unit other than the last.
    pub(crate) fn unit_input_len(&self) -> u64 {
        self.from.sealed_len(self.unit_len, false)
    }

    /// A unit of a stream, without the chunks after the window.
    pub(crate) fn trimmed(&self, unit: Run) -> Run {
        let plain_len = self.from.plain_len(unit.input_len);
        let wanted =
            self.window.cut(unit.start, plain_len).end.next_multiple_of(self.from.plain_chunk);
        match wanted < plain_len {
            true => Run { input_len: self.from.sealed_len(wanted, false), is_last: false, ..unit },
            false => unit,
        }
    }

    /// Whether no unit follows this one.
    pub(crate) fn ends_job(&self, unit: Run) -> bool {
        unit.is_last || unit.start + self.from.plain_len(unit.input_len) >= self.window.end
    }

    /// The input bytes before `start` that a run from there needs.
    pub(crate) fn context(&self, start: u64) -> u64 {
        if start == 0 { 0 } else { self.from.context }
    }

    /// Where the chunk that has the plaintext at `start` starts in the input.
    pub(crate) fn input_offset(&self, start: u64) -> u64 {
        self.input_start + self.from.sealed_len(start, false)
    }

    /// What has to be read for a run: its offset and its length, with the context.
    pub(crate) fn input_of(&self, run: Run) -> (u64, usize) {
        let context = self.context(run.start);
        (self.input_offset(run.start) - context, (context + run.input_len) as usize)
    }

    /// The plaintext in a run that the window wants.
    pub(crate) fn plain_len(&self, run: Run) -> u64 {
        let padding_len = self.from.padding_len().filter(|_| run.is_last).unwrap_or(0);
        let len = self.from.plain_len(run.input_len).saturating_sub(padding_len);
        let wanted = self.window.cut(run.start, len);
        wanted.end - wanted.start
    }

    pub(crate) fn output_offset(&self, run: Run) -> u64 {
        self.output_start + self.to.sealed_len(run.start.saturating_sub(self.window.start), false)
    }

    pub(crate) fn output_len(&self, run: Run) -> u64 {
        self.to.sealed_len(self.plain_len(run), run.is_last)
    }
}

#[cfg(test)]
mod tests {
    use shoal_formats::{Direction, Format, Scheme};

    use super::*;

    fn geometry(format: Format) -> Geometry {
        (Scheme::of(format).unwrap().new_payload)(Default::default()).geometry(Direction::Encrypt)
    }

    fn assert_steps_tile(layout: Layout, file_len: u64) {
        let span = layout.span(file_len);
        let units = (0..).map_while(|unit| layout.unit(span, unit));
        let steps: Vec<_> = units.flat_map(|unit| layout.steps(unit)).collect();
        let (mut read, mut written) = (0, 0);
        for (index, &step) in steps.iter().enumerate() {
            assert_eq!((layout.input_of(step).0, layout.output_offset(step)), (read, written));
            assert_eq!(step.is_last, index + 1 == steps.len());
            assert!(layout.plain_len(step) > 0 || steps.len() == 1);
            (read, written) = (read + step.input_len, written + layout.output_len(step));
        }
        assert_eq!((read, written), (file_len, layout.output_len(span)));
    }

    #[test]
    fn steps_cover_both_files_once_and_only_one_is_last() {
        let all = [Geometry::PLAIN, geometry(Format::Shoal), geometry(Format::Age)];
        let pairs = all.into_iter().flat_map(|from| all.map(|to| (from, to)));
        for (from, to) in pairs {
            for unit_len in [64 << 10, 320 << 10, 4 << 20, UnitSize::MAX.0] {
                let layout = Layout { from, to, unit_len, ..Layout::new(&<_>::default(), 0, 0) };
                for kib in [0, 16, 64, 256, 320, 640, 4096, 4160] {
                    for extra in [0, 1, 15, 16, 17, 16_399] {
                        assert_steps_tile(layout, from.sealed_len(kib << 10, false) + extra);
                    }
                }
            }
        }
    }

    #[test]
    fn a_window_takes_only_its_chunks_and_the_last_if_it_reaches_the_end() {
        let span = |start, end| {
            let (from, window) = (geometry(Format::Shoal), Window { start, end });
            let layout = Layout { from, window, ..Layout::new(&<_>::default(), 0, 0) };
            let Run { start, input_len, is_last } = layout.span(3 * 16_400 + 16);
            (start, input_len, is_last)
        };
        assert_eq!(span(16_384, 16_385), (16_384, 16_400, false));
        assert_eq!(span(16_383, 16_385), (0, 32_800, false));
        assert_eq!(span(16_384, 16_384), (16_384, 0, false));
        assert_eq!(span(40_000, 3 * 16_384), (32_768, 16_416, true));
        assert_eq!(span(u64::MAX, u64::MAX), (32_768, 16_416, true));
    }

    #[test]
    fn only_the_default_shrinks_and_only_streams_are_capped() {
        let kib = |asked: Option<u64>, plain_len, has_stream, units_wanted| {
            let asked = asked.map(|kib| UnitSize::new(kib << 10).unwrap());
            let job = Workload { plain_len, step_len: 256 << 10, has_stream, units_wanted };
            UnitSize::settle(asked, job) >> 10
        };
        assert_eq!(kib(None, Some(160_000_000), false, 2), 4096);
        assert_eq!(kib(None, Some(160_000_000), false, 128), 1024);
        assert_eq!(kib(None, Some(10), false, 8), 64);
        assert_eq!(kib(None, None, true, 8), 1024);
        assert_eq!(kib(Some(1 << 20), Some(10), false, 8), 1 << 20);
        assert_eq!(kib(Some(1 << 20), None, true, 8), 4096);
    }
}
