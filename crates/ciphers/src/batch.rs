//! Feeds slices of any length to kernels that take batches of one length.

use zeroize::Zeroize;

/// Calls `kernel` on each `N` bytes in order. A short tail is padded with zeros, and cut again.
#[inline(always)]
pub(crate) fn in_batches<const N: usize>(
    input: &[u8],
    output: &mut [u8],
    mut kernel: impl FnMut(&[u8; N], &mut [u8; N]),
) {
    assert_eq!(input.len(), output.len(), "input and output differ in length");
    let (input_batches, input_tail) = input.as_chunks::<N>();
    let (output_batches, output_tail) = output.as_chunks_mut::<N>();
    for (input, output) in input_batches.iter().zip(output_batches) {
        kernel(input, output);
    }
    if !input_tail.is_empty() {
        let (mut input, mut output) = ([0; N], [0; N]);
        input[..input_tail.len()].copy_from_slice(input_tail);
        kernel(&input, &mut output);
        output_tail.copy_from_slice(&output[..output_tail.len()]);
        input.zeroize();
        output.zeroize();
    }
}
