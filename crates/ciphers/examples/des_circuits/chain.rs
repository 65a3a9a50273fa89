//! Builds a function as a chain of gates, by beam search from the output inwards.
//!
//! Each link reads existing signals and the next link. That leaves the next link a goal of its own,
//! which is the easier the more inputs it is free on and the more lopsided it is.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::{array, mem};

use crate::circuit::{Circuit, Gate, Signal, Truth};
use crate::goal::{Goal, Pool};
use crate::random::Random;

/// By the counts of a goal's ones and zeros: the logarithm of the number of such goals, in
/// sixteenths of a bit.
static DIFFICULTY: LazyLock<[[u16; 65]; 65]> = LazyLock::new(|| {
    array::from_fn(|ones| {
        array::from_fn(|zeros| {
            let goals = (1..=ones).fold(1.0, |goals, i| goals * (zeros + i) as f64 / i as f64);
            // A float's leading bits are a logarithm that is the same on every platform.
            ((goals.to_bits() - 1f64.to_bits()) >> 48) as u16
        })
    })
});

const BEAM_WIDTH: usize = 128;

/// One gate all but never meets a goal of more than 32 bits.
const ONE_GATE_LIMIT: u16 = 32 * 16;

/// How many ones and zeros a goal has.
type Counts = [u32; 2];

/// What a link reads besides the next link.
#[derive(Clone, Copy)]
enum Side {
    Signals(Signal, Signal),
    NewGate(Gate),
}

#[derive(Clone, Copy)]
struct Link {
    /// The index of the node whose goal this link meets.
    parent: usize,
    side: Side,
}

#[derive(Clone, Copy)]
struct Node {
    goal: Goal,
    reader: Option<Link>,
}

/// The easiest goals that are left after some number of gates.
struct Beam {
    nodes: BTreeMap<(u16, u64), Node>,
    /// No goal this difficult can get in.
    limit: u16,
    salt: u64,
    difficulty: &'static [[u16; 65]; 65],
}

impl Beam {
    fn new(salt: u64) -> Beam {
        Beam { nodes: BTreeMap::new(), limit: u16::MAX, salt, difficulty: &DIFFICULTY }
    }

    fn offer(&mut self, node: Node) {
        let Goal { ones, zeros } = node.goal;
        let difficulty = self.difficulty[ones.count_ones() as usize][zeros.count_ones() as usize];
        if difficulty < self.limit {
            // The same for a goal and its inverse, so that only one of them is kept.
            let hash = Random(Random(self.salt ^ ones.min(zeros)).bits() ^ ones.max(zeros)).bits();
            self.nodes.insert((difficulty, hash), node);
            if self.nodes.len() > BEAM_WIDTH {
                ((self.limit, _), _) = self.nodes.pop_last().unwrap();
            }
        }
    }

    /// Offers what a link on `a` and `b` can leave of `goal`, whose quarters have these counts.
    #[inline(always)]
    fn offer_link(&mut self, goal: Goal, [a, b]: [Truth; 2], quarters: [Counts; 4], link: Link) {
        let (mut few, mut many, mut mixed) = (0, 0, 0u64);
        for (i, [ones, zeros]) in quarters.into_iter().enumerate() {
            let is_mixed = ones.min(zeros) != 0;
            few += ones.min(zeros);
            many += ones.max(zeros) * u32::from(is_mixed);
            mixed |= u64::from(is_mixed) << i;
        }
        if self.difficulty[few as usize][many as usize] < self.limit {
            let all_but_first = mixed & mixed.wrapping_sub(1);
            for inversions in (0..16).filter(|inversions| inversions & !all_but_first == 0) {
                self.offer(Node { goal: goal.remainder(a, b, inversions), reader: Some(link) });
            }
        }
    }
}

/// Adds the shortest chain found for `goal`, and returns its output.
pub(crate) fn add_chain(
    circuit: &mut Circuit,
    goal: Goal,
    arity: usize,
    random: &mut Random,
) -> Option<Signal> {
    let signals: Vec<_> = circuit.signals().collect();
    let pool = Pool::new(circuit, &signals);
    let mut beams: [Beam; 2] = array::from_fn(|_| Beam::new(random.bits()));
    beams[0].offer(Node { goal, reader: None });
    let mut visited = Vec::new();
    let max_gates = if arity == 3 { 7 } else { 18 };
    for _ in 0..max_gates {
        let beam = mem::replace(&mut beams[0], Beam::new(random.bits()));
        beams.swap(0, 1);
        let first = visited.len();
        for ((difficulty, _), node) in beam.nodes {
            visited.push(node);
            if difficulty <= ONE_GATE_LIMIT
                && let Some(inputs) = pool.inputs_for(node.goal, arity, random)
            {
                return Some(assemble(circuit, &visited, inputs, random));
            }
        }
        for (parent, node) in visited.iter().enumerate().skip(first) {
            expand(circuit, node.goal, parent, arity, &mut beams);
        }
    }
    None
}

/// Offers every link that costs one gate to the first beam, and two gates to the second.
fn expand(circuit: &Circuit, goal: Goal, parent: usize, arity: usize, beams: &mut [Beam; 2]) {
    let count = |within: Truth| [goal.ones, goal.zeros].map(|x| (x & within).count_ones());
    let minus = |x: Counts, y: Counts| [x[0] - y[0], x[1] - y[1]];
    let all = count(Truth::MAX);
    let halves = |high| [minus(all, high), [0; 2], [0; 2], high];
    let link = |side| Link { parent, side };
    let signals: Vec<_> =
        circuit.signals().map(|s| (s, circuit.value(s), count(circuit.value(s)))).collect();
    for (i, &(a, x, in_x)) in signals.iter().enumerate() {
        if arity == 2 {
            beams[0].offer_link(goal, [x, x], halves(in_x), link(Side::Signals(a, a)));
        }
        for &(b, y, in_y) in &signals[..i] {
            let both = count(x & y);
            let (only_x, only_y) = (minus(in_x, both), minus(in_y, both));
            let neither = minus(minus(all, in_x), only_y);
            if arity == 3 {
                let quarters = [neither, only_y, only_x, both];
                beams[0].offer_link(goal, [x, y], quarters, link(Side::Signals(a, b)));
                continue;
            }
            // A two-input link has room for one signal only, so it may bring a gate of its own.
            let mut with_gate = |table, value, high| {
                let gate = Gate { inputs: [a, a, b], table };
                beams[1].offer_link(goal, [value; 2], halves(high), link(Side::NewGate(gate)));
            };
            with_gate(0x05, !x & !y, neither);
            with_gate(0x0a, !x & y, only_y);
            with_gate(0x50, x & !y, only_x);
            with_gate(0xa0, x & y, both);
            with_gate(0x5a, x ^ y, minus(minus(all, both), neither));
        }
    }
}

/// Adds the gates from the last node visited, which a gate on `inputs` meets, out to the first.
fn assemble(
    circuit: &mut Circuit,
    visited: &[Node],
    mut inputs: [Signal; 3],
    random: &mut Random,
) -> Signal {
    let mut node = visited[visited.len() - 1];
    loop {
        let signal = circuit.push(node.goal.gate(circuit, inputs, random));
        let Some(link) = node.reader else { return signal };
        inputs = match link.side {
            Side::Signals(a, b) => [a, b, signal],
            Side::NewGate(gate) => {
                let side = circuit.push(gate);
                [side, side, signal]
            }
        };
        node = visited[link.parent];
    }
}
