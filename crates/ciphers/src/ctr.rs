//! Counter mode for kernels that only encrypt blocks.

use zeroize::Zeroize;

/// Keystream made at a time: enough for a wide kernel, and little enough to stay in the L1 cache.
const CHUNK_LEN: usize = 2048;

/// [`BlockCipher::ctr`](crate::BlockCipher::ctr), given ECB encryption of `BLOCK_LEN`-byte blocks.
#[inline(always)]
pub(crate) fn ctr_through_ecb<const BLOCK_LEN: usize>(
    mut counter: u128,
    input: &[u8],
    output: &mut [u8],
    mut encrypt: impl FnMut(&[u8], &mut [u8]),
) {
    assert_eq!(input.len(), output.len(), "input and output differ in length");
    let mut counters = [0; CHUNK_LEN];
    for (input, output) in input.chunks(CHUNK_LEN).zip(output.chunks_mut(CHUNK_LEN)) {
        let counters = &mut counters[..input.len().next_multiple_of(BLOCK_LEN)];
        for block in counters.as_chunks_mut::<BLOCK_LEN>().0 {
            block.copy_from_slice(&counter.to_be_bytes()[16 - BLOCK_LEN..]);
            counter = counter.wrapping_add(1);
        }

        // The keystream goes straight to the output, so that no copy of it is left to wipe.
        let whole_len = input.len() - input.len() % BLOCK_LEN;
        let (whole, partial) = output.split_at_mut(whole_len);
        encrypt(&counters[..whole_len], whole);
        if !partial.is_empty() {
            let mut keystream = [0; BLOCK_LEN];
            encrypt(&counters[whole_len..], &mut keystream);
            partial.copy_from_slice(&keystream[..partial.len()]);
            keystream.zeroize();
        }
        for (output, input) in output.iter_mut().zip(input) {
            *output ^= input;
        }
    }
}
