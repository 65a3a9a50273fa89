//! Searches for small circuits that compute the S-boxes of DES, for the bitsliced kernels.
//!
//! ```text
//! des_circuits ARITY                   print the source file, from the best known seeds
//! des_circuits ARITY S_BOX FROM TO     print the gate count that each of these seeds gives
//! ```
//!
//! ARITY is 2 or 3, the inputs to a gate, and S_BOX is 1 to 8. A seed takes some seconds, and gives
//! the same circuit on every machine.

mod anneal;
mod chain;
mod circuit;
mod goal;
mod print;
mod random;
mod search;
#[allow(dead_code)]
#[path = "../../src/des/tables.rs"]
mod tables;

use std::{env, process::ExitCode};

use circuit::{Circuit, truth};
use random::Random;
use search::Search;

/// The best seeds found for each S-box. Any change to the search makes them ordinary ones.
const BINARY_SEEDS: [usize; 8] = [0, 0, 0, 0, 0, 0, 0, 0];
const TERNARY_SEEDS: [usize; 8] = [3, 1, 3, 2, 0, 5, 23, 1];

fn main() -> ExitCode {
    let arguments: Result<Vec<usize>, _> = env::args().skip(1).map(|text| text.parse()).collect();
    match arguments.unwrap_or_default()[..] {
        [arity @ 2..=3] => {
            let seeds = if arity == 3 { TERNARY_SEEDS } else { BINARY_SEEDS };
            let circuits: Vec<_> = (0..8).map(|s_box| find(arity, s_box, seeds[s_box])).collect();
            print!("{}", print::source(&circuits, arity));
        }
        [arity @ 2..=3, s_box @ 1..=8, from, to] => {
            for seed in from..=to {
                let gates = find(arity, s_box - 1, seed).gates().len();
                println!("S{s_box}, seed {seed}: {gates} gates");
            }
        }
        _ => {
            eprintln!("usage: des_circuits ARITY [S_BOX FROM TO]");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// A circuit for `S(x) ^ S(0)`. The kernels fold the constant into the key, and so need no NOT.
fn find(arity: usize, s_box: usize, seed: usize) -> Circuit {
    let entry = |x| tables::substitute(s_box, x) ^ tables::substitute(s_box, 0);
    let outputs = [3, 2, 1, 0].map(|bit| truth(|x| entry(x) >> bit & 1 == 1));
    let mut search = Search { arity, random: Random(seed as u64) };
    let is_s4 = s_box == 3;
    let mut circuit = if is_s4 { search.run_on_five_inputs(outputs) } else { search.run(outputs) };
    circuit.normalise();
    assert_eq!(circuit.outputs.map(|output| circuit.value(output)), outputs);
    circuit
}
