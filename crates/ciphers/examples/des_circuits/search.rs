//! Grows a population of circuits one output at a time, keeping the smallest.

use crate::anneal::anneal;
use crate::chain::add_chain;
use crate::circuit::{Circuit, INPUTS, NO_OUTPUT, Signal, Truth, truth};
use crate::goal::Goal;
use crate::random::Random;

/// Circuits tried for each added output, and how many of them go on to the next.
const CHILDREN: usize = 256;
const SURVIVORS: usize = 16;

/// The search for one S-box.
pub(crate) struct Search {
    /// Inputs to a gate: 2 or 3.
    pub(crate) arity: usize,
    pub(crate) random: Random,
}

impl Search {
    /// A small circuit for `outputs`.
    pub(crate) fn run(&mut self, outputs: [Truth; 4]) -> Circuit {
        let mut population = vec![Circuit::new()];
        for _ in 0..4 {
            let parents = population.iter().cycle().take(CHILDREN).cloned();
            let children = parents.map(|parent| self.add_output(parent, outputs)).collect();
            population = self.select(children);
        }
        population.swap_remove(0)
    }

    /// Like [`Self::run`], for an S-box whose last input only swaps and inverts its outputs.
    pub(crate) fn run_on_five_inputs(&mut self, outputs: [Truth; 4]) -> Circuit {
        let mut circuit = self.run(outputs.map(|output| truth(|x| output >> (x & !1) & 1 == 1)));
        circuit.outputs = [NO_OUTPUT; 4];
        let complete = |_| (0..4).fold(circuit.clone(), |part, _| self.add_output(part, outputs));
        let children = (0..CHILDREN).map(complete).collect();
        self.select(children).swap_remove(0)
    }

    /// Anneals in heats, each of which halves the field and doubles the effort. Smallest first.
    fn select(&mut self, mut field: Vec<Circuit>) -> Vec<Circuit> {
        let mut steps = if self.arity == 3 { 200 } else { 800 };
        while field.len() > SURVIVORS {
            field
                .iter_mut()
                .for_each(|circuit| anneal(circuit, self.arity, steps, &mut self.random));
            field.sort_by_key(|circuit| circuit.gates().len());
            field.truncate(field.len() / 2);
            steps *= 2;
        }
        field
    }

    fn add_output(&mut self, mut circuit: Circuit, outputs: [Truth; 4]) -> Circuit {
        let missing: Vec<_> = (0..4).filter(|&i| circuit.outputs[i] == NO_OUTPUT).collect();
        let output = self.random.pick(&missing);
        let mut selectors: Vec<_> = (0..INPUTS as Signal).collect();
        selectors.sort_by_cached_key(|_| self.random.bits());
        let goal = Goal::new(outputs[output], Truth::MAX);
        circuit.outputs[output] = self.build(&mut circuit, goal, &selectors);
        circuit
    }

    /// Meets `goal` or its inverse with a chain, or else by halves on each side of an input.
    fn build(&mut self, circuit: &mut Circuit, goal: Goal, selectors: &[Signal]) -> Signal {
        if let Some(signal) =
            circuit.signals().find(|&signal| goal.is_met_by(circuit.value(signal)))
        {
            return signal;
        }
        if let Some(signal) = add_chain(circuit, goal, self.arity, &mut self.random) {
            return signal;
        }

        let (selector, selectors) = (selectors[0], &selectors[1..]);
        let side = circuit.value(selector) ^ self.random.pick(&[0, Truth::MAX]);
        let first = self.build(circuit, goal.within(side), selectors);
        let inputs = if self.arity == 3 {
            let remainder = goal.remainder(side, circuit.value(first), self.random.bits());
            [selector, first, self.build(circuit, remainder, selectors)]
        } else {
            let errors = Goal::new(goal.ones ^ circuit.value(first), goal.ones | goal.zeros);
            let second = self.build(circuit, errors.within(!side), selectors);
            let correction = errors.gate(circuit, [selector, selector, second], &mut self.random);
            [first, first, circuit.push(correction)]
        };
        circuit.push(goal.gate(circuit, inputs, &mut self.random))
    }
}
