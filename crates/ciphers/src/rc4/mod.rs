//! RC4. Both the key schedule and the stream index memory by secrets.
//!
//! Each step's swap may change the entry that the next step starts from, so the CPU waits for it.
//! To fill that wait, a single stream reads ahead, and several streams take turns.

mod interleaved;
mod state;

use crate::KeyLengthError;
use state::State;

/// An RC4 keystream. Its state is wiped on drop.
///
/// The keystream is biased, most of all at its start: [`skip`](Self::skip) that where you can.
pub struct Rc4(Box<State>);

impl Rc4 {
    /// How many streams [`xor_many`](Self::xor_many) runs side by side.
    pub const LANES: usize = interleaved::LANES;

    /// Starts the stream of a key of 1 to 256 bytes.
    pub fn new(key: &[u8]) -> Result<Rc4, KeyLengthError> {
        if !(1..=256).contains(&key.len()) {
            return Err(KeyLengthError { cipher: "RC4", allowed: "1 to 256", found: key.len() });
        }
        Ok(Rc4(State::new(key)))
    }

    /// Discards the next `bytes` of the keystream.
    pub fn skip(&mut self, bytes: usize) {
        let mut left = bytes;
        while left > 0 {
            left -= self.0.take(left).len();
        }
    }

    /// Writes `input` XOR the next bytes of the keystream to `output`.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn xor(&mut self, input: &[u8], output: &mut [u8]) {
        assert_eq!(input.len(), output.len(), "input and output differ in length");
        let mut done = 0;
        while done < input.len() {
            let keystream = self.0.take(input.len() - done);
            apply(keystream, &input[done..], &mut output[done..]);
            done += keystream.len();
        }
    }

    /// Does [`xor`](Self::xor) for each stream, input and output.
    ///
    /// This is fastest for a multiple of [`LANES`](Self::LANES) streams of equal length.
    ///
    /// # Panics
    /// If an input and its output differ in length.
    pub fn xor_many(streams: &mut [(&mut Rc4, &[u8], &mut [u8])]) {
        for (_, input, output) in &*streams {
            assert_eq!(input.len(), output.len(), "input and output differ in length");
        }
        for streams in streams.chunks_mut(Self::LANES) {
            let done = streams.try_into().map_or([0; Self::LANES], interleaved::xor_prefixes);
            for ((stream, input, output), done) in streams.iter_mut().zip(done) {
                stream.xor(&input[done..], &mut output[done..]);
            }
        }
    }
}

/// XORs as many bytes as `keystream` has.
fn apply(keystream: &[u8], input: &[u8], output: &mut [u8]) {
    for ((output, input), pad) in output.iter_mut().zip(input).zip(keystream) {
        *output = input ^ pad;
    }
}
