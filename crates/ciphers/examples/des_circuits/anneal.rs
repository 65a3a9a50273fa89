//! Shrinks a circuit by a random walk over equivalent ones.
//!
//! A step replaces one gate by no, one or two gates that agree with it wherever an output depends
//! on it. Most steps keep the size; now and then one leaves a gate without readers.

use std::mem;

use crate::circuit::{Circuit, INPUTS, Signal};
use crate::goal::{Goal, Pool};
use crate::random::Random;

/// A rise in energy of this much halves the chance that a step is taken.
const HALVING: u32 = 4;

/// A gate's energy by its number of readers. It is concave, so that readers gather on few gates.
const READER_ENERGY: [u32; 9] = [0, 0, 6, 10, 13, 15, 17, 18, 19];

/// Replaces `smallest` by the last of the smallest circuits met in `steps` steps.
pub(crate) fn anneal(smallest: &mut Circuit, arity: usize, steps: usize, random: &mut Random) {
    let mut circuit = smallest.clone();
    let (mut next, mut independent) = (Circuit::new(), Vec::new());
    let mut current = energy(&circuit, arity);
    for _ in 0..steps {
        let mut draft = circuit.clone();
        if rewire(&mut draft, arity, &mut independent, random).is_none() {
            continue;
        }
        next.copy_live(&draft);
        let proposed = energy(&next, arity);
        if proposed < current + HALVING * (1 + random.bits().trailing_zeros()) {
            current = proposed;
            mem::swap(&mut circuit, &mut next);
            if circuit.gates().len() <= smallest.gates().len() {
                smallest.clone_from(&circuit);
            }
        }
    }
}

fn energy(circuit: &Circuit, arity: usize) -> u32 {
    let gate_energy = if arity == 3 { 32 } else { 24 };
    let mut readers = [0; 256];
    for gate in circuit.gates() {
        gate.distinct_inputs(arity).iter().for_each(|&input| readers[usize::from(input)] += 1u8);
    }
    circuit.outputs.iter().for_each(|&output| readers[usize::from(output)] = u8::MAX);
    let readers = &readers[INPUTS..][..circuit.gates().len()];
    readers.iter().map(|&count| gate_energy + READER_ENERGY[usize::from(count.min(8))]).sum()
}

fn rewire(
    circuit: &mut Circuit,
    arity: usize,
    independent: &mut Vec<Signal>,
    random: &mut Random,
) -> Option<()> {
    let old = (INPUTS + random.below(circuit.gates().len())) as Signal;
    let care = circuit.freedom(old, independent);
    let goal = Goal::new(circuit.value(old), care);
    if let Some(&same) = independent.iter().find(|&&signal| goal.is_met_by(circuit.value(signal))) {
        circuit.redirect(old, same, circuit.value(same) & care != goal.ones);
        return Some(());
    }

    let pool = Pool::new(circuit, independent);
    let inputs = if random.below(4) != 0 {
        pool.inputs_for(goal, arity, random)?
    } else {
        (0..2).find_map(|_| {
            let a = neighbour(circuit, old, arity, independent, random);
            let b =
                if arity == 3 { neighbour(circuit, old, arity, independent, random) } else { a };
            let remainder = goal.remainder(circuit.value(a), circuit.value(b), random.bits());
            let inputs = pool.inputs_for(remainder, arity, random)?;
            Some([a, b, circuit.push(remainder.gate(circuit, inputs, random))])
        })?
    };
    let new = circuit.push(goal.gate(circuit, inputs, random));
    circuit.redirect(old, new, false);
    Some(())
}

/// An input of `gate`, an input of such an input, or any independent signal.
fn neighbour(
    circuit: &Circuit,
    gate: Signal,
    arity: usize,
    independent: &[Signal],
    random: &mut Random,
) -> Signal {
    let input = random.pick(circuit.gate(gate).distinct_inputs(arity));
    match random.below(3) {
        0 => random.pick(independent),
        1 if usize::from(input) >= INPUTS => {
            random.pick(circuit.gate(input).distinct_inputs(arity))
        }
        _ => input,
    }
}
