//! Which units of a job have finished.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// What the units have done so far.
#[derive(Default)]
pub(crate) struct Tally {
    /// Start and end of each unbroken range of finished units, so that memory stays flat.
    finished: BTreeMap<u64, u64>,
    last_unit: Option<u64>,
    workers: BTreeSet<usize>,
    first_start: Option<Instant>,
    pub(crate) data_time: Duration,
    pub(crate) bytes: u64,
}

impl Tally {
    pub(crate) fn start(&mut self) {
        self.first_start.get_or_insert_with(Instant::now);
    }

    /// Counts a finished unit, and returns the bytes that it added.
    pub(crate) fn finish(&mut self, unit: u64, worker: usize, bytes: u64, is_last: bool) -> u64 {
        self.workers.insert(worker);
        self.data_time = self.first_start.map_or(Duration::ZERO, |start| start.elapsed());
        let start = match self.finished.range(..=unit).next_back() {
            Some((_, &end)) if unit < end => return 0,
            Some((&start, &end)) if unit == end => start,
            _ => unit,
        };
        let end = self.finished.remove(&(unit + 1)).unwrap_or(unit + 1);
        self.finished.insert(start, end);
        if is_last {
            self.last_unit = Some(unit);
        }
        self.bytes += bytes;
        bytes
    }

    pub(crate) fn has_finished(&self, unit: u64) -> bool {
        self.finished.range(..=unit).next_back().is_some_and(|(_, &end)| unit < end)
    }

    /// The number of units if all have finished, or else the first that has not.
    pub(crate) fn units(&self) -> Result<u64, u64> {
        let unbroken = self.finished.get(&0).copied().unwrap_or(0);
        if self.last_unit.is_some_and(|last| last < unbroken) {
            Ok(unbroken)
        } else {
            Err(unbroken)
        }
    }

    pub(crate) fn workers(&self) -> usize {
        self.workers.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_count_once_in_any_order() {
        let mut tally = Tally::default();
        let steps = [(4, 10, Err(0)), (0, 10, Err(1)), (2, 10, Err(1)), (0, 0, Err(1))];
        let more = [(1, 10, Err(3)), (2, 0, Err(3)), (3, 10, Ok(5)), (4, 0, Ok(5))];
        for (unit, added, units) in steps.into_iter().chain(more) {
            assert_eq!(tally.finish(unit, unit as usize % 2, 10, unit == 4), added);
            assert_eq!(tally.units(), units);
        }
        assert_eq!((tally.bytes, tally.workers(), tally.finished.len()), (50, 2, 1));
    }
}
