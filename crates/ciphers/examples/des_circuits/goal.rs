//! Finds the signals from which one gate can make a partly specified function.

use std::array;

use crate::circuit::{Circuit, Gate, Signal, Truth};
use crate::random::Random;

/// The inputs for which a function must be 1, and must be 0. Elsewhere it is free.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub(crate) ones: Truth,
    pub(crate) zeros: Truth,
}

impl Goal {
    pub(crate) fn new(value: Truth, care: Truth) -> Goal {
        Goal { ones: value & care, zeros: !value & care }
    }

    pub(crate) fn within(self, care: Truth) -> Goal {
        Goal { ones: self.ones & care, zeros: self.zeros & care }
    }

    /// Whether `value` or its inverse will do.
    pub(crate) fn is_met_by(self, value: Truth) -> bool {
        let seen = value & (self.ones | self.zeros);
        seen == self.ones || seen == self.zeros
    }

    fn is_constant(self) -> bool {
        (self.ones == 0) | (self.zeros == 0)
    }

    fn split(self, by: Truth) -> [Goal; 2] {
        [self.within(!by), self.within(by)]
    }

    /// The goal for each pair of values of `a` and `b`.
    fn quarters(self, a: Truth, b: Truth) -> [Goal; 4] {
        [!a & !b, !a & b, a & !b, a & b].map(|care| self.within(care))
    }

    /// A goal for a third input, with which a gate on `a` and `b` meets this one.
    pub(crate) fn remainder(self, a: Truth, b: Truth, inversions: u64) -> Goal {
        let (mut ones, mut zeros) = (0, 0);
        for (i, quarter) in self.quarters(a, b).into_iter().enumerate() {
            if !quarter.is_constant() {
                let inverted = inversions >> i & 1 == 1;
                ones |= if inverted { quarter.zeros } else { quarter.ones };
                zeros |= if inverted { quarter.ones } else { quarter.zeros };
            }
        }
        Goal { ones, zeros }
    }

    /// The gate on `inputs` that meets the goal. Rows of its table that are free are random.
    pub(crate) fn gate(self, circuit: &Circuit, inputs: [Signal; 3], random: &mut Random) -> Gate {
        let [a, b, c] = inputs.map(|input| circuit.value(input));
        let rows = self.quarters(a, b).map(|quarter| quarter.split(c));
        let mut table = random.bits() as u8;
        for (i, row) in rows.as_flattened().iter().enumerate() {
            table = (table | u8::from(row.ones != 0) << i) & !(u8::from(row.zeros != 0) << i);
        }
        Gate { inputs, table }
    }
}

/// Up to 64 signals that a new gate may read. A `u64` here is a set of them.
pub(crate) struct Pool<'a> {
    signals: &'a [Signal],
    values: [Truth; 64],
    /// For each input of the circuit, the signals that are 1. A last entry stands for no input.
    high: [u64; 65],
}

impl<'a> Pool<'a> {
    pub(crate) fn new(circuit: &Circuit, signals: &'a [Signal]) -> Pool<'a> {
        let signals = &signals[..signals.len().min(64)];
        let values = array::from_fn(|i| signals.get(i).map_or(0, |&signal| circuit.value(signal)));
        let mut high = [0; 65];
        high[..64].copy_from_slice(&transpose(values));
        Pool { signals, values, high }
    }

    /// A random choice among the sets of `arity` signals that determine `goal`.
    pub(crate) fn inputs_for(
        &self,
        goal: Goal,
        arity: usize,
        random: &mut Random,
    ) -> Option<[Signal; 3]> {
        let (mut chosen, mut found) = (None, 0);
        // Some input must tell any 1 of the goal from any 0, which prunes each level by half.
        let mut untried = u64::MAX >> (64 - self.signals.len());
        for a in members(untried & self.separating(goal)) {
            untried &= !(1 << a);
            let halves = goal.split(self.values[a]);
            let seconds = match arity {
                2 => 1 << a,
                _ => untried & self.separating(halves[usize::from(halves[0].is_constant())]),
            };
            let mut untried = untried;
            for b in members(seconds) {
                untried &= !(1 << b);
                let quarters = goal.quarters(self.values[a], self.values[b]);
                let likely =
                    quarters.iter().fold(untried, |set, &quarter| set & self.likely(quarter));
                for c in members(likely) {
                    let value = self.values[c];
                    if quarters
                        .iter()
                        .all(|quarter| quarter.is_constant() | quarter.is_met_by(value))
                    {
                        found += 1;
                        if random.below(found) == 0 {
                            chosen = Some([a, b, c].map(|i| self.signals[i]));
                        }
                    }
                }
            }
        }
        chosen
    }

    /// The signals that tell the goal's first 1 from its first 0; all, if it lacks either.
    fn separating(&self, goal: Goal) -> u64 {
        let [one, zero] = [goal.ones, goal.zeros].map(|x| self.high[x.trailing_zeros() as usize]);
        (one ^ zero) | u64::from(goal.is_constant()).wrapping_neg()
    }

    /// Narrows [`Self::separating`] by the goal's last 1 and 0.
    fn likely(&self, goal: Goal) -> u64 {
        let ends = |x: Truth| [x.trailing_zeros(), (x | 1).ilog2()].map(|i| self.high[i as usize]);
        let ([one, last_one], [zero, last_zero]) = (ends(goal.ones), ends(goal.zeros));
        ((one ^ zero) & (last_one ^ last_zero) & (one ^ last_zero))
            | u64::from(goal.is_constant()).wrapping_neg()
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn transpose(mut rows: [u64; 64]) -> [u64; 64] {
    #[inline(always)]
    fn exchange<const WIDTH: usize>(rows: &mut [u64; 64]) {
        let mask = u64::MAX / ((1 << WIDTH) + 1);
        for group in rows.chunks_exact_mut(2 * WIDTH) {
            let (low, high) = group.split_at_mut(WIDTH);
            for (low, high) in low.iter_mut().zip(high) {
                let difference = (*low >> WIDTH ^ *high) & mask;
                *low ^= difference << WIDTH;
                *high ^= difference;
            }
        }
    }
    exchange::<32>(&mut rows);
    exchange::<16>(&mut rows);
    exchange::<8>(&mut rows);
    exchange::<4>(&mut rows);
    exchange::<2>(&mut rows);
    exchange::<1>(&mut rows);
    rows
}
