//! Decrypting past damage.

use std::fmt;
use std::ops::Range;
use std::sync::Mutex;

use shoal_formats::{BadChunk, Codec};

use crate::layout::{Layout, Run};
use crate::lock::lock;

/// What could not be read of a file. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The parts of the plaintext for which zeros were written, in order and apart.
    pub ranges: Vec<Range<u64>>,
    /// Whether the chunk that ends the file is damaged or missing, so that its length is in doubt.
    pub is_end_lost: bool,
}

impl Loss {
    /// Each range as `START:LENGTH`.
    #[doc(hidden)]
    pub fn listed(&self) -> impl Iterator<Item = String> {
        self.ranges.iter().map(|range| format!("{}:{}", range.start, range.end - range.start))
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: u64 = self.ranges.iter().map(|range| range.end - range.start).sum();
        write!(f, "damaged: the output has zeros in place of {bytes} bytes")?;
        if self.is_end_lost {
            f.write_str(", and may have lost its end")?;
        }
        Ok(())
    }
}

/// The damage that a job's threads have met so far.
#[derive(Default)]
pub(crate) struct Losses(Mutex<Option<Loss>>);

impl Losses {
    /// Goes on with a run whose first bad chunk is `bad`, and puts zeros in place of each.
    pub(crate) fn open_the_rest(
        &self,
        codec: &mut dyn Codec,
        layout: &Layout,
        run: Run,
        BadChunk(mut bad): BadChunk,
        input: &[u8],
        plain: &mut [u8],
    ) {
        let (first, plain_len) = (run.start / layout.from.plain_chunk, plain.len());
        let in_plain = |chunk| plain_len.min(((chunk - first) * layout.from.plain_chunk) as usize);
        let in_input = |chunk| ((chunk - first) * layout.from.sealed_chunk()) as usize;
        loop {
            let lost = in_plain(bad)..in_plain(bad + 1);
            plain[lost.clone()].fill(0);
            let is_at_end = in_input(bad + 1) >= input.len();
            let wanted = layout.window.cut(run.start + lost.start as u64, lost.len() as u64);
            let start = run.start + lost.start as u64;
            let is_end = is_at_end && run.is_last;
            if is_end || lost.is_empty() || !wanted.is_empty() {
                self.record(start + wanted.start..start + wanted.end, is_end);
            }
            if is_at_end {
                return;
            }
            let (input, plain) = (&input[in_input(bad + 1)..], &mut plain[lost.end..]);
            match codec.convert(bad + 1, run.is_last, input, plain) {
                Ok(_) => return,
                Err(BadChunk(next)) => bad = next,
            }
        }
    }

    fn record(&self, range: Range<u64>, is_end: bool) {
        let mut loss = lock(&self.0);
        let loss = loss.get_or_insert_default();
        loss.is_end_lost |= is_end;
        // Threads record in turns, so the neighbour is among the latest.
        match loss.ranges.iter_mut().rev().take(64).find(|known| known.end == range.start) {
            _ if range.is_empty() => {}
            Some(known) => known.end = range.end,
            None => loss.ranges.push(range),
        }
    }

    pub(crate) fn total(&self) -> Option<Loss> {
        let mut loss = lock(&self.0).take()?;
        loss.ranges.sort_by_key(|range| range.start);
        loss.ranges.dedup_by(|next, known| {
            let is_joined = known.end == next.start;
            if is_joined {
                known.end = next.end;
            }
            is_joined
        });
        Some(loss)
    }
}
