//! Cuts a run of bytes into its chunks, for either kind of suite.

use super::{CHUNK_LEN, SEALED_CHUNK_LEN, TAG_LEN};

/// One chunk on its way from `input` to `output`, which have the same length.
pub(super) struct Chunk<'a> {
    pub(super) index: u64,
    pub(super) input: &'a [u8],
    pub(super) output: &'a mut [u8],
}

/// The chunks of a run of plaintext, each with the place for its tag.
pub(super) fn to_seal<'a>(
    first: u64,
    is_last: bool,
    plain: &'a [u8],
    sealed: &'a mut [u8],
) -> impl Iterator<Item = (Chunk<'a>, &'a mut [u8])> {
    let mut sealed = sealed;
    (first..).zip(cut(plain, CHUNK_LEN, is_last)).map(move |(index, input)| {
        let output = take(&mut sealed, input.len());
        (Chunk { index, input, output }, take(&mut sealed, TAG_LEN))
    })
}

/// The chunks of a run of ciphertext, each with its tag. A truncated last chunk has a short tag,
/// which then fails like any other wrong one.
pub(super) fn to_open<'a>(
    first: u64,
    is_last: bool,
    sealed: &'a [u8],
    plain: &'a mut [u8],
) -> impl Iterator<Item = (Chunk<'a>, &'a [u8])> {
    let mut plain = plain;
    (first..).zip(cut(sealed, SEALED_CHUNK_LEN, is_last)).map(move |(index, chunk)| {
        let (input, tag) = chunk.split_at(chunk.len().saturating_sub(TAG_LEN));
        (Chunk { index, input, output: take(&mut plain, input.len()) }, tag)
    })
}

/// Whole chunks and, at the end of a payload, the short one, even if it is empty.
fn cut(run: &[u8], chunk_len: usize, is_last: bool) -> impl Iterator<Item = &[u8]> {
    let whole = run.chunks_exact(chunk_len);
    let short = whole.remainder();
    assert!(is_last || short.is_empty(), "only the last chunk may be short");
    whole.chain(is_last.then_some(short))
}

fn take<'a>(buffer: &mut &'a mut [u8], len: usize) -> &'a mut [u8] {
    buffer.split_off_mut(..len).expect("the geometry gives the output's length")
}
