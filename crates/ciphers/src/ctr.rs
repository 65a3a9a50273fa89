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

/// Counters that differ only in their lowest byte.
pub(crate) const RUN_BLOCKS: usize = 256;

/// [`ctr_through_ecb`] for kernels that gain from a run of [`RUN_BLOCKS`] counters having most of
/// their first rounds in common.
///
/// `ctr_run` gets each whole run, with its first counter. `encrypt` serves the blocks around them.
#[inline(always)]
pub(crate) fn ctr_by_runs<const BLOCK_LEN: usize, const RUN_LEN: usize>(
    mut counter: u128,
    input: &[u8],
    output: &mut [u8],
    mut ctr_run: impl FnMut(u128, &[u8; RUN_LEN], &mut [u8; RUN_LEN]),
    mut encrypt: impl FnMut(&[u8], &mut [u8]),
) {
    const { assert!(RUN_LEN == RUN_BLOCKS * BLOCK_LEN) };
    assert_eq!(input.len(), output.len(), "input and output differ in length");
    let head_blocks = (counter as u8).wrapping_neg();
    let head_len = input.len().min(usize::from(head_blocks) * BLOCK_LEN);
    let (input_head, input) = input.split_at(head_len);
    let (output_head, output) = output.split_at_mut(head_len);
    let (input_runs, input_tail) = input.as_chunks();
    let (output_runs, output_tail) = output.as_chunks_mut();

    if !input_head.is_empty() {
        ctr_through_ecb::<BLOCK_LEN>(counter, input_head, output_head, &mut encrypt);
    }
    counter = counter.wrapping_add(head_blocks.into());
    for (input, output) in input_runs.iter().zip(output_runs) {
        ctr_run(counter, input, output);
        counter = counter.wrapping_add(RUN_BLOCKS as u128);
    }
    if !input_tail.is_empty() {
        ctr_through_ecb::<BLOCK_LEN>(counter, input_tail, output_tail, &mut encrypt);
    }
}
