//! What each thread does: take a unit, convert it, write it.
//!
//! Between two files a unit moves in small steps at its own offsets. With a stream at either end
//! it is held whole: threads take turns to read or write, and convert side by side. Memory is one
//! unit for each thread.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::verdict::Verdict;
use crate::converter::Converter;
use crate::io::{InputStream, POLL_INTERVAL, Source};
use crate::layout::Run;
use crate::lock::lock;
use crate::{Plan, Result};

pub(super) struct Crew<'p, 'a> {
    plan: &'p Plan<'a>,
    pub(super) verdict: Verdict,
    /// The next unit to hand out, until the input stream has ended.
    next_unit: Mutex<Option<u64>>,
    /// The next unit to write to the output stream.
    turn: Mutex<u64>,
    /// Unit `n` waits on entry `n % threads`, so that a finished turn wakes one thread, not all.
    turn_taken: Vec<Condvar>,
}

impl<'p, 'a> Crew<'p, 'a> {
    pub(super) fn new(plan: &'p Plan<'a>, threads: usize) -> Self {
        // Of a file, each thread starts with the unit of its own number.
        let next_unit = if plan.units().is_some() { threads as u64 } else { 0 };
        Crew {
            plan,
            verdict: Verdict::new(plan.cancel.clone()),
            next_unit: Mutex::new(Some(next_unit)),
            turn: Mutex::new(0),
            turn_taken: (0..threads).map(|_| Condvar::new()).collect(),
        }
    }

    pub(super) fn work(&self, worker: usize) {
        let _guard = StopAllOnPanic(&self.verdict);
        let mut converter = self.plan.converter();
        let mut own_unit = self.plan.unit(worker as u64).map(|run| (worker as u64, run));
        while let Some((unit, run)) = own_unit.take().or_else(|| self.take_unit(&mut converter)) {
            self.plan.unit_started(unit, worker);
            match self.run_unit(unit, run, &mut converter) {
                Ok(bytes) => self.plan.run_finished(unit, run, worker, bytes),
                Err(error) => {
                    self.verdict.fail(unit, error);
                    self.plan.unit_failed(unit, worker);
                    return;
                }
            }
        }
    }

    /// The next unit. That of a stream is read into `converter`, which is how its length is known.
    fn take_unit(&self, converter: &mut Converter) -> Option<(u64, Run)> {
        let mut next_unit = lock(&self.next_unit);
        let unit = next_unit.take()?;
        self.verdict.go_on(unit).ok()?;
        let run = match &self.plan.source {
            Source::File(_) => self.plan.unit(unit)?,
            Source::Stream(stream) => {
                let read = self.read_unit(unit, stream, converter);
                self.plan.layout.trimmed(read.map_err(|error| self.verdict.fail(unit, error)).ok()?)
            }
        };
        *next_unit = (!self.plan.layout.ends_job(run)).then_some(unit + 1);
        Some((unit, run))
    }

    /// Reads a little past the unit, to learn whether it is the last, and puts that back.
    fn read_unit(&self, unit: u64, stream: &InputStream, converter: &mut Converter) -> Result<Run> {
        let layout = &self.plan.layout;
        let start = unit * layout.unit_len;
        let (context, input_len) = (layout.context(start) as usize, layout.unit_input_len());
        let end = context + input_len as usize;
        let buffer = converter.input(end + layout.from.slack() as usize + 1);
        let read = stream.fill(buffer, || self.verdict.go_on(unit))?;
        if read < buffer.len() {
            return Ok(Run { start, input_len: (read - context) as u64, is_last: true });
        }
        stream.put_back(&buffer[end - layout.from.context as usize..]);
        Ok(Run { start, input_len, is_last: false })
    }

    /// Returns the unit's plaintext bytes.
    fn run_unit(&self, unit: u64, run: Run, converter: &mut Converter) -> Result<u64> {
        let go_on = || self.verdict.go_on(unit);
        let sink = &self.plan.sink;
        let file = sink.staged().map(|staged| staged.file());
        match &self.plan.source {
            Source::File(input) if sink.is_ordered() => converter.read(run, input)?,
            Source::File(input) => return converter.run_at_offsets(run, input, file, go_on),
            Source::Stream(_) => {}
        }
        let (converted, verdict) = converter.convert(run);
        if sink.is_ordered() {
            return self.in_turn(unit, || sink.append(converted, go_on).and(verdict));
        }
        let (bytes, offset) = (verdict?, self.plan.layout.output_offset(run));
        file.map_or(Ok(()), |file| file.write_at(converted, offset)).map(|()| bytes)
    }

    /// Runs `write` once every earlier unit has written. If it fails, no later unit gets a turn.
    fn in_turn(&self, unit: u64, write: impl FnOnce() -> Result<u64>) -> Result<u64> {
        let signal = |unit| &self.turn_taken[(unit % self.turn_taken.len() as u64) as usize];
        let mut turn = lock(&self.turn);
        while *turn != unit {
            self.verdict.go_on(unit)?;
            let woken = signal(unit).wait_timeout(turn, POLL_INTERVAL);
            turn = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        let bytes = write()?;
        *turn += 1;
        signal(*turn).notify_all();
        Ok(bytes)
    }
}

/// A panic in a caller's reader, writer or observer must not leave the other threads waiting.
struct StopAllOnPanic<'a>(&'a Verdict);

impl Drop for StopAllOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop_all();
        }
    }
}
