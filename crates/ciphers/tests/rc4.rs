//! RC4 against published answers and RustCrypto.

mod common;

use common::{pattern, run};
use proptest::prelude::*;
use rc4::{KeyInit, StreamCipher};
use shoal_ciphers::Rc4;

/// What `data` becomes from `position` in the stream of `key`.
fn oracle(key: &[u8], position: usize, data: &[u8]) -> Vec<u8> {
    let mut buffer = [&vec![0; position], data].concat();
    rc4::Rc4::new_from_slice(key).unwrap().apply_keystream(&mut buffer);
    buffer.split_off(position)
}

fn stream_at(key: &[u8], position: usize) -> Rc4 {
    let mut stream = Rc4::new(key).unwrap();
    stream.skip(position);
    stream
}

/// A key, a position in its stream, and data.
type Lane = (Vec<u8>, usize, Vec<u8>);

/// Runs the lanes together twice, so that the state left by the first call is checked too.
fn check_many(lanes: &[Lane]) {
    let mut streams: Vec<_> = lanes.iter().map(|(key, at, _)| stream_at(key, *at)).collect();
    for call in 0..2 {
        let mut outputs: Vec<_> = lanes.iter().map(|(.., data)| vec![0xa5; data.len()]).collect();
        let mut jobs: Vec<_> = (streams.iter_mut().zip(lanes).zip(&mut outputs))
            .map(|((stream, (.., data)), output)| (stream, &data[..], &mut output[..]))
            .collect();
        Rc4::xor_many(&mut jobs);
        for ((key, at, data), output) in lanes.iter().zip(outputs) {
            let at = at + call * data.len();
            assert!(output == oracle(key, at, data), "{} bytes from {at}", data.len());
        }
    }
}

#[test]
fn rfc_6229_answers() {
    let (short, long): (Vec<u8>, Vec<u8>) = ((1..=5).collect(), (1..=32).collect());
    for (key, position, keystream) in [
        (&short, 0, "b2396305f03dc027ccc3524a0a1118a8"),
        (&short, 240, "28cb1132c96ce286421dcaadb8b69eae"),
        (&short, 4096, "ff25b58995996707e51fbdf08b34d875"),
        (&long, 0, "eaa6bd25880bf93d3f5d1e4ca2611d91"),
        (&long, 4096, "f3e4c0a2e02d1d01f7f0a74618af2b48"),
    ] {
        let found = run(&[0; 16], |i, o| stream_at(key, position).xor(i, o));
        assert_eq!(hex::encode(found), keystream);
    }
}

#[test]
fn shared_answers() {
    for answer in common::shared_answers("rc4") {
        let found = run(&answer.plain, |i, o| stream_at(&answer.key, 0).xor(i, o));
        assert!(found == answer.cipher_text, "key {}", hex::encode(&answer.key));
    }
}

#[test]
fn every_key_length() {
    let data = pattern(1000);
    for len in 0..300 {
        let key = pattern(len);
        let found = Rc4::new(&key).ok().map(|mut stream| run(&data, |i, o| stream.xor(i, o)));
        let expected = (1..=256).contains(&len).then(|| oracle(&key, 0, &data));
        assert!(found == expected, "{len} bytes");
    }
}

#[test]
fn every_split_point() {
    let (key, data) = (pattern(16), pattern(1100));
    let expected = oracle(&key, 0, &data);
    for split in 0..=data.len() {
        let mut stream = stream_at(&key, 0);
        let parts = [&data[..split], &data[split..]].map(|part| run(part, |i, o| stream.xor(i, o)));
        assert!(parts.concat() == expected, "split at {split}");
        let after_skip = run(&data[split..], |i, o| stream_at(&key, split).xor(i, o));
        assert!(after_skip == expected[split..], "skip of {split}");
    }
}

#[test]
fn every_count_of_streams_in_step() {
    for count in 0..=2 * Rc4::LANES as u8 + 1 {
        for position in [0, 1, 15, 254, 255, 3072] {
            for len in [0, 1, 15, 16, 17, 255, 256, 257, 1000, 16 * 1024] {
                let lane =
                    |n: u8| (vec![n; 32], position, pattern(len + 9)[n.into()..][..len].to_vec());
                check_many(&(0..count).map(lane).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn streams_of_uneven_lengths_and_positions() {
    let bytes = |lens| prop::collection::vec(any::<u8>(), lens);
    let position = prop_oneof![4 => Just(512usize), 1 => 0..600usize];
    let lanes = prop::collection::vec((bytes(1..40), position, bytes(0..2000)), 0..10);
    let result = common::seeded_runner(128).run(&lanes, |lanes| {
        check_many(&lanes);
        Ok(())
    });
    result.unwrap();
}

#[test]
#[should_panic(expected = "differ in length")]
fn unequal_lengths_panic() {
    Rc4::xor_many(&mut [(&mut stream_at(b"key", 0), &[0; 512], &mut [0; 513])]);
}
