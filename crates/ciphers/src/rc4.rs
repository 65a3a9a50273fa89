//! RC4. Both the key schedule and the stream index memory by secrets.

use std::array;

use zeroize::Zeroize;

use crate::KeyLengthError;

/// An RC4 keystream. Its state is wiped on drop.
///
/// The keystream is biased, most of all at its start: [`skip`](Self::skip) that where you can.
pub struct Rc4(Box<State>);

struct State {
    table: [u8; 256],
    i: u8,
    j: u8,
}

impl Rc4 {
    /// How many streams [`xor_many`](Self::xor_many) runs side by side.
    pub const LANES: usize = 4;

    /// Starts the stream of a key of 1 to 256 bytes.
    pub fn new(key: &[u8]) -> Result<Rc4, KeyLengthError> {
        if !(1..=256).contains(&key.len()) {
            return Err(KeyLengthError { cipher: "RC4", allowed: "1 to 256", found: key.len() });
        }
        let mut state = Box::new(State { table: array::from_fn(|i| i as u8), i: 0, j: 0 });
        let mut j = 0u8;
        for (i, &key_byte) in (0..256).zip(key.iter().cycle()) {
            j = j.wrapping_add(state.table[i]).wrapping_add(key_byte);
            state.table.swap(i, j.into());
        }
        Ok(Rc4(state))
    }

    /// Discards the next `bytes` of the keystream.
    pub fn skip(&mut self, bytes: usize) {
        for _ in 0..bytes {
            self.0.next();
        }
    }

    /// Writes `input` XOR the next bytes of the keystream to `output`.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn xor(&mut self, input: &[u8], output: &mut [u8]) {
        assert_eq!(input.len(), output.len(), "input and output differ in length");
        for (input, output) in input.iter().zip(output) {
            *output = input ^ self.0.next();
        }
    }

    /// Does [`xor`](Self::xor) for each stream, input and output.
    ///
    /// # Panics
    /// If an input and its output differ in length.
    pub fn xor_many(streams: &mut [(&mut Rc4, &[u8], &mut [u8])]) {
        for (stream, input, output) in streams {
            stream.xor(input, output);
        }
    }
}

impl State {
    fn next(&mut self) -> u8 {
        self.i = self.i.wrapping_add(1);
        let at_i = self.table[usize::from(self.i)];
        self.j = self.j.wrapping_add(at_i);
        let at_j = self.table[usize::from(self.j)];
        self.table.swap(self.i.into(), self.j.into());
        self.table[usize::from(at_i.wrapping_add(at_j))]
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.table.zeroize();
        self.j.zeroize();
    }
}
