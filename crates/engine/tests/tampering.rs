//! No change to a file goes unnoticed, and nothing after the first change is released.

mod common;

use common::*;
use proptest::prelude::*;
use proptest::sample::Index;
use shoal::{ErrorKind, Suite};

#[derive(Clone, Debug)]
enum Tamper {
    FlipBit(Index, u8),
    DropChunk(Index),
    RepeatChunk(Index),
    SwapChunks(Index, Index),
    /// Puts in the same chunk of another file with the same plaintext and recipient.
    SpliceChunk(Index),
    Append(usize),
    Truncate(Index),
    TruncateAfterChunk(Index, usize),
}

fn any_tamper() -> impl Strategy<Value = Tamper> {
    let index = any::<Index>;
    prop_oneof![
        (index(), 0..8_u8).prop_map(|(at, bit)| Tamper::FlipBit(at, bit)),
        index().prop_map(Tamper::DropChunk),
        index().prop_map(Tamper::RepeatChunk),
        (index(), index()).prop_map(|(a, b)| Tamper::SwapChunks(a, b)),
        index().prop_map(Tamper::SpliceChunk),
        prop_oneof![1..40_usize, Just(SEALED_CHUNK)].prop_map(Tamper::Append),
        index().prop_map(Tamper::Truncate),
        (index(), prop_oneof![Just(0), 1..=17_usize])
            .prop_map(|(chunk, extra)| Tamper::TruncateAfterChunk(chunk, extra)),
    ]
}

fn apply(tamper: Tamper, payload: &[u8], twin: &[u8]) -> Vec<u8> {
    let mut chunks: Vec<_> = payload.chunks(SEALED_CHUNK).map(<[u8]>::to_vec).collect();
    let count = chunks.len();
    let mut keep = usize::MAX;
    match tamper {
        Tamper::FlipBit(at, bit) => {
            let at = at.index(payload.len());
            chunks[at / SEALED_CHUNK][at % SEALED_CHUNK] ^= 1 << bit;
        }
        Tamper::DropChunk(at) => chunks[at.index(count)].clear(),
        Tamper::RepeatChunk(at) => chunks[at.index(count)].extend_from_within(..),
        Tamper::SwapChunks(a, b) => chunks.swap(a.index(count), b.index(count)),
        Tamper::SpliceChunk(at) => {
            let at = at.index(count);
            chunks[at] = twin.chunks(SEALED_CHUNK).nth(at).unwrap().to_vec();
        }
        Tamper::Append(len) => chunks.push(vec![0; len]),
        Tamper::Truncate(at) => keep = at.index(payload.len()),
        Tamper::TruncateAfterChunk(at, extra) => keep = at.index(count) * SEALED_CHUNK + extra,
    }
    let mut tampered = chunks.concat();
    tampered.truncate(keep);
    tampered
}

/// Decryption must name the first changed chunk, having given a stream exactly those before it.
fn check_refused(reader: Setup, plain: &[u8], file: &[u8], payload: &[u8]) {
    let same = file[HEADER..].iter().zip(payload).take_while(|(a, b)| a == b).count();
    let good_chunks = same / SEALED_CHUNK;
    let opened = reader.decrypt(&[&file[..HEADER], payload].concat());
    let offset = (HEADER + good_chunks * SEALED_CHUNK) as u64;
    assert_eq!(opened.result.unwrap_err().kind(), ErrorKind::Damaged { offset });
    let released = if reader.writes_stream { good_chunks * CHUNK } else { 0 };
    assert!(opened.output == plain[..released], "{} bytes released", opened.output.len());
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_change_is_refused(
        suite in any_suite(),
        chunks in prop_oneof![0..3_usize, 0..70_usize],
        tail in prop_oneof![Just(0), 0..CHUNK],
        tamper in any_tamper(),
        reader in any_setup(),
    ) {
        let plain = pattern(chunks * CHUNK + tail);
        let [file, twin] = [(); 2].map(|()| PLAIN_SETUP.encrypt(suite, &plain).output);
        let payload = apply(tamper, &file[HEADER..], &twin[HEADER..]);
        prop_assume!(payload != file[HEADER..]);
        check_refused(reader, &plain, &file, &payload);
    }
}

#[test]
fn an_empty_last_chunk_is_authenticated() {
    for &suite in Suite::ALL {
        for len in [0, CHUNK, SMALL_UNIT, 4 * SMALL_UNIT] {
            let plain = pattern(len);
            let file = PLAIN_SETUP.encrypt(suite, &plain).output;
            let payload = &file[HEADER..];
            let mut flipped = payload.to_vec();
            *flipped.last_mut().unwrap() ^= 1;
            for streams in 0..4 {
                let reader = Setup {
                    threads: 2,
                    unit_size: Some(small_units()),
                    reads_stream: streams & 1 != 0,
                    writes_stream: streams & 2 != 0,
                };
                check_refused(reader, &plain, &file, &flipped);
                for cut in [1, 8, 15, 16] {
                    check_refused(reader, &plain, &file, &payload[..payload.len() - cut]);
                }
            }
        }
    }
}

#[test]
fn a_file_cut_inside_its_header_is_truncated() {
    let file = PLAIN_SETUP.encrypt(Suite::default(), b"text").output;
    for reads_stream in [false, true] {
        for offset in [3, 10, 23, 100, HEADER as u64 - 1] {
            let opened = Setup { reads_stream, ..PLAIN_SETUP }.decrypt(&file[..offset as usize]);
            assert_eq!(opened.result.unwrap_err().kind(), ErrorKind::Damaged { offset });
        }
    }
}
