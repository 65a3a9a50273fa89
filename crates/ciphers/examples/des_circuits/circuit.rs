//! A circuit from six inputs to four outputs, with the truth table of each signal.

/// A signal's value for each of the 64 inputs.
pub(crate) type Truth = u64;

/// The index of an input or a gate.
pub(crate) type Signal = u8;

pub(crate) const INPUTS: usize = 6;
const CAPACITY: usize = 128;

/// Stands for an output that is not built yet.
pub(crate) const NO_OUTPUT: Signal = 0;

/// Any function of three signals. A two-input gate names its first input twice.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gate {
    pub(crate) inputs: [Signal; 3],
    /// Bit `4a + 2b + c` is the output for the inputs `a`, `b` and `c`.
    pub(crate) table: u8,
}

impl Gate {
    pub(crate) fn distinct_inputs(&self, arity: usize) -> &[Signal] {
        &self.inputs[3 - arity..]
    }

    fn apply(self, values: &[Truth; CAPACITY]) -> Truth {
        let [a, b, c] = self.inputs.map(|input| values[usize::from(input)]);
        let row = |row: u8| Truth::from(self.table >> row & 1).wrapping_neg();
        let select = |by: Truth, zero: Truth, one: Truth| zero ^ (by & (zero ^ one));
        let pair = |first| select(c, row(first), row(first + 1));
        select(a, select(b, pair(0), pair(2)), select(b, pair(4), pair(6)))
    }

    /// Adapts the table to `signal` being inverted.
    fn invert_input(&mut self, signal: Signal) {
        let flip = self.inputs.iter().fold(0, |flip, &input| flip << 1 | u8::from(input == signal));
        self.table = (0..8).map(|row| (self.table >> (row ^ flip) & 1) << row).sum();
    }
}

/// Gates follow their inputs. An output may be the inverse of the function that it stands for.
#[derive(Clone)]
pub(crate) struct Circuit {
    len: usize,
    gates: [Gate; CAPACITY],
    values: [Truth; CAPACITY],
    pub(crate) outputs: [Signal; 4],
}

impl Circuit {
    /// The inputs alone, most significant first.
    pub(crate) fn new() -> Circuit {
        let mut values = [0; CAPACITY];
        for (input, value) in values[..INPUTS].iter_mut().enumerate() {
            *value = truth(|x| x >> (INPUTS - 1 - input) & 1 == 1);
        }
        Circuit { len: INPUTS, gates: [Gate::default(); CAPACITY], values, outputs: [NO_OUTPUT; 4] }
    }

    pub(crate) fn gates(&self) -> &[Gate] {
        &self.gates[INPUTS..self.len]
    }

    pub(crate) fn signals(&self) -> impl Iterator<Item = Signal> + use<> {
        0..self.len as Signal
    }

    pub(crate) fn gate(&self, signal: Signal) -> Gate {
        self.gates[usize::from(signal)]
    }

    pub(crate) fn value(&self, signal: Signal) -> Truth {
        self.values[usize::from(signal)]
    }

    pub(crate) fn push(&mut self, gate: Gate) -> Signal {
        self.values[self.len] = gate.apply(&self.values);
        self.gates[self.len] = gate;
        self.len += 1;
        (self.len - 1) as Signal
    }

    /// Returns where `signal` matters to an output, and lists the signals that do not depend on it.
    pub(crate) fn freedom(&self, signal: Signal, independent: &mut Vec<Signal>) -> Truth {
        let mut flipped = self.values;
        let mut depends = [false; CAPACITY];
        flipped[usize::from(signal)] ^= Truth::MAX;
        depends[usize::from(signal)] = true;
        independent.clear();
        independent.extend(0..signal);
        for later in usize::from(signal) + 1..self.len {
            let gate = self.gates[later];
            if gate.inputs.iter().fold(false, |any, &input| any | depends[usize::from(input)]) {
                depends[later] = true;
                flipped[later] = gate.apply(&flipped);
            } else {
                independent.push(later as Signal);
            }
        }
        let changes = self.outputs.map(|output| self.value(output) ^ flipped[usize::from(output)]);
        changes.into_iter().fold(0, |any, change| any | change)
    }

    /// Makes the readers of `old` read `new`, or its inverse. Call [`Self::copy_live`] next.
    pub(crate) fn redirect(&mut self, old: Signal, new: Signal, inverted: bool) {
        let rename = |signal| if signal == old { new } else { signal };
        for gate in &mut self.gates[INPUTS..self.len] {
            if inverted {
                gate.invert_input(old);
            }
            gate.inputs = gate.inputs.map(rename);
        }
        self.outputs = self.outputs.map(rename);
    }

    /// Becomes the gates of `source` that its outputs need, in depth-first order.
    pub(crate) fn copy_live(&mut self, source: &Circuit) {
        let mut copies = [None; CAPACITY];
        (0..INPUTS).for_each(|input| copies[input] = Some(input as Signal));
        self.len = INPUTS;
        self.outputs = source.outputs.map(|output| self.copy(source, output, &mut copies));
    }

    fn copy(
        &mut self,
        from: &Circuit,
        signal: Signal,
        copies: &mut [Option<Signal>; CAPACITY],
    ) -> Signal {
        let mut gate = from.gate(signal);
        if let Some(copy) = copies[usize::from(signal)] {
            return copy;
        }
        for input in &mut gate.inputs {
            *input = copies[usize::from(*input)].unwrap_or_else(|| self.copy(from, *input, copies));
        }
        *copies[usize::from(signal)].insert(self.push(gate))
    }

    /// Inverts each gate that gives 1 for the input 0. Of two-input gates, this leaves only AND,
    /// OR, XOR and AND-NOT.
    pub(crate) fn normalise(&mut self) {
        for signal in INPUTS..self.len {
            if self.values[signal] & 1 == 1 {
                self.gates[signal].table ^= u8::MAX;
                self.values[signal] ^= Truth::MAX;
                self.redirect(signal as Signal, signal as Signal, true);
            }
        }
    }
}

pub(crate) fn truth(function: impl Fn(usize) -> bool) -> Truth {
    (0..64).map(|x| Truth::from(function(x)) << x).sum()
}
