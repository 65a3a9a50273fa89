//! Writes circuits as the Rust source that the kernels include.

use crate::circuit::{Circuit, Gate, INPUTS, Signal};

/// The source file for the eight S-boxes' normalised circuits.
pub(crate) fn source(circuits: &[Circuit], arity: usize) -> String {
    let (kind, gates_per_line) = if arity == 3 { ("Ternary", 3) } else { ("Binary", 4) };
    let mut text = format!(
        "//! The S-boxes in gates of {arity} inputs. Do not edit: this is the output of\n\
         //! `cargo run --release -p shoal-ciphers --example des_circuits -- {arity}`.\n\n\
         circuits! {{\n    {kind}Gates, [x0, x1, x2, x3, x4, x5];\n"
    );
    for (s_box, circuit) in circuits.iter().enumerate() {
        let define = |signal| format!("{} = {};", name(signal), call(circuit.gate(signal), arity));
        let gates: Vec<_> = circuit.signals().skip(INPUTS).map(define).collect();
        text += &format!("\n    // S{}: {} gates.\n    {s_box} => {{\n", s_box + 1, gates.len());
        for line in gates.chunks(gates_per_line) {
            text += &format!("        {}\n", line.join(" "));
        }
        text += &format!("    }} [{}]\n", circuit.outputs.map(name).join(", "));
    }
    text + "}\n"
}

fn name(signal: Signal) -> String {
    match usize::from(signal).checked_sub(INPUTS) {
        Some(gate) => format!("g{gate}"),
        None => format!("x{signal}"),
    }
}

fn call(gate: Gate, arity: usize) -> String {
    let [a, b, c] = gate.inputs.map(name);
    if arity == 3 {
        return format!("lut<{:#04x}>({a}, {b}, {c})", gate.table);
    }
    // The rows in which the first two inputs, which are one signal, agree.
    match [0, 1, 6, 7].map(|row| gate.table >> row & 1) {
        [0, 0, 0, 1] => format!("and({b}, {c})"),
        [0, 1, 1, 1] => format!("or({b}, {c})"),
        [0, 1, 1, 0] => format!("xor({b}, {c})"),
        [0, 0, 1, 0] => format!("and_not({b}, {c})"),
        [0, 1, 0, 0] => format!("and_not({c}, {b})"),
        rows => panic!("the gate {rows:?} is idle or not normalised"),
    }
}
