//! One stream, made a *lap* at a time: the 256 steps that take `i` round the table.

use std::{array, mem};

use zeroize::Zeroize;

pub(super) const LAP: usize = 256;

pub(super) struct State {
    pub(super) table: [u8; LAP],
    pub(super) j: u8,
    /// The output of the last lap, and how much of it is spent.
    keystream: [u8; LAP],
    used: usize,
}

impl State {
    pub(super) fn new(key: &[u8]) -> Box<State> {
        let table = array::from_fn(|i| i as u8);
        let mut state = Box::new(State { table, j: 0, keystream: [0; LAP], used: 1 });
        let mut j = 0u8;
        for (i, &key_byte) in (0..LAP).zip(key.iter().cycle()) {
            j = j.wrapping_add(state.table[i]).wrapping_add(key_byte);
            state.table.swap(i, j.into());
        }
        // The stream starts at `i` = 1, so its first lap is a step short.
        for i in 1..LAP {
            let at_i = state.table[i];
            state.keystream[i] = step(&mut state.table, i, &mut state.j, at_i);
        }
        state
    }

    /// Bytes left of the last lap.
    pub(super) fn unused(&self) -> usize {
        LAP - self.used
    }

    /// The next bytes of the keystream: `limit` of them, or up to the end of a lap.
    pub(super) fn take(&mut self, limit: usize) -> &[u8] {
        if self.unused() == 0 {
            self.lap();
        }
        let start = self.used;
        self.used += limit.min(self.unused());
        &self.keystream[start..self.used]
    }

    /// Reads four entries before their steps, and again in the rare case that a swap hits one.
    #[inline(never)]
    fn lap(&mut self) {
        let mut j = self.j;
        for group in 0..LAP / 4 {
            let first = 4 * group;
            let (a, mut b) = (self.table[first], self.table[first + 1]);
            let (mut c, mut d) = (self.table[first + 2], self.table[first + 3]);
            let hits = |j: u8, from: usize| usize::from(j).wrapping_sub(first + from) < 4 - from;
            self.keystream[first] = step(&mut self.table, first, &mut j, a);
            if hits(j, 1) {
                rarely();
                (b, c, d) = (self.table[first + 1], self.table[first + 2], self.table[first + 3]);
            }
            self.keystream[first + 1] = step(&mut self.table, first + 1, &mut j, b);
            if hits(j, 2) {
                rarely();
                (c, d) = (self.table[first + 2], self.table[first + 3]);
            }
            self.keystream[first + 2] = step(&mut self.table, first + 2, &mut j, c);
            if hits(j, 3) {
                rarely();
                d = self.table[first + 3];
            }
            self.keystream[first + 3] = step(&mut self.table, first + 3, &mut j, d);
        }
        (self.j, self.used) = (j, 0);
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.table.zeroize();
        self.j.zeroize();
        self.keystream.zeroize();
    }
}

/// One step, given the entry at `i`.
#[inline(always)]
fn step(table: &mut [u8; LAP], i: usize, j: &mut u8, at_i: u8) -> u8 {
    *j = j.wrapping_add(at_i);
    let at_j = mem::replace(&mut table[usize::from(*j)], at_i);
    table[i] = at_j;
    table[usize::from(at_i.wrapping_add(at_j))]
}

/// Marks a branch as unlikely, so that it stays a branch.
#[cold]
fn rarely() {}
