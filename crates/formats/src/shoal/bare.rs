//! A suite's cipher without rekeying or tags: the baseline against which the suite is timed.

use std::array;

use shoal_ciphers::{BlockCipher, Kernel, Rc4};

use super::keystream::RC4_KEY_LEN;
use super::{CHUNK_LEN, Suite};

/// XORs its input with a keystream under a fixed, public key. It protects nothing.
pub type BareCipher = Box<dyn FnMut(&[u8], &mut [u8])>;

/// The bare cipher of `suite`, which takes whole steps. An AEAD has none.
pub fn bare_cipher(suite: Suite, cap: Kernel) -> Option<BareCipher> {
    suite.classic().map(|classic| (classic.bare)(cap))
}

pub(super) fn ctr<C: BlockCipher + 'static, const KEY_LEN: usize>(cap: Kernel) -> BareCipher {
    let key: [u8; KEY_LEN] = array::from_fn(|i| i as u8);
    let cipher = C::new(&key, cap).expect("the suite sets the length");
    Box::new(move |input, output| {
        let counters = (0..).step_by(CHUNK_LEN / cipher.block_len());
        for ((input, output), counter) in
            input.chunks(CHUNK_LEN).zip(output.chunks_mut(CHUNK_LEN)).zip(counters)
        {
            cipher.ctr(counter, input, output);
        }
    })
}

pub(super) fn rc4() -> BareCipher {
    let mut streams: [Rc4; Rc4::LANES] = array::from_fn(|lane| {
        Rc4::new(&[lane as u8; RC4_KEY_LEN]).expect("the suite sets the length")
    });
    Box::new(move |input, output| {
        let lane_len = input.len().div_ceil(Rc4::LANES);
        let mut lanes: Vec<_> = (streams.iter_mut())
            .zip(input.chunks(lane_len).zip(output.chunks_mut(lane_len)))
            .map(|(stream, (input, output))| (stream, input, output))
            .collect();
        Rc4::xor_many(&mut lanes);
    })
}
