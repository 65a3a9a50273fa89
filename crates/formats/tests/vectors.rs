//! The frozen vectors of format version 1, which a second implementation made.

use std::fs;
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use shoal_ciphers::Kernel;
use shoal_formats::shoal::{PayloadKey, Suite};
use shoal_formats::{BadChunk, Direction, Format, Identities, Key, Scheme};

fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/frozen").join(name)
}

fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|i| (i % 251) as u8).collect()
}

/// Converts a whole payload with one codec, in runs of `run_chunks` taken in the given order.
fn convert(
    key: &dyn Key,
    direction: Direction,
    kernel: Kernel,
    input: &[u8],
    (run_chunks, order): (u64, fn(&mut [u64])),
) -> Result<Vec<u8>, BadChunk> {
    let geometry = key.geometry(direction);
    let mut codec = key.codec(direction, kernel);
    let output_len = |len: usize, is_last| match direction {
        Direction::Encrypt => geometry.sealed_len(len as u64, is_last) as usize,
        Direction::Decrypt => geometry.plain_len(len as u64) as usize,
    };
    let chunk_len = if direction == Direction::Encrypt { 16_384 } else { 16_400 };
    let mut output = vec![0; output_len(input.len(), true)];
    let chunks = (input.len() / chunk_len + 1) as u64;
    let mut firsts: Vec<_> = (0..chunks).step_by(run_chunks as usize).collect();
    order(&mut firsts);
    for first in firsts {
        let (is_last, start) = (first + run_chunks >= chunks, first as usize * chunk_len);
        let input = &input[start..input.len().min(start + run_chunks as usize * chunk_len)];
        let output = &mut output[output_len(start, false)..][..output_len(input.len(), is_last)];
        codec.convert(first, is_last, input, output)?;
    }
    Ok(output)
}

const WHOLE: (u64, fn(&mut [u64])) = (1 << 20, |_| ());

#[test]
fn every_suite_matches_on_every_kernel_in_any_order() {
    let vectors: serde_json::Value =
        serde_json::from_slice(&fs::read(frozen("shoal-v1.json")).unwrap()).unwrap();
    let bytes = |field: &str| hex::decode(vectors[field].as_str().unwrap()).unwrap();
    let (file_key, salt) =
        (bytes("file_key").try_into().unwrap(), bytes("salt").try_into().unwrap());
    let cases = vectors["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 7 * Suite::ALL.len());
    let evens_first: fn(&mut [u64]) = |firsts| firsts.sort_by_key(|first| first % 2);

    for case in cases {
        let suite = Suite::from_name(case["suite"].as_str().unwrap()).unwrap();
        let key = PayloadKey::new(suite, &file_key, &salt);
        let plain = pattern(case["length"].as_u64().unwrap() as usize);
        for &kernel in Kernel::ALL {
            for runs in [WHOLE, (7, evens_first), (100, <[u64]>::reverse)] {
                let sealed = convert(&key, Direction::Encrypt, kernel, &plain, runs).unwrap();
                let message = [&salt[..], &key.commitment(), &sealed].concat();
                assert_eq!(hex::encode(digest(&SHA256, &message)), case["sha256"], "{case}");
                assert!(convert(&key, Direction::Decrypt, kernel, &sealed, runs).unwrap() == plain);
            }
        }
    }
}

#[test]
fn every_frozen_file_opens() {
    let mut identities = Identities::default();
    identities.add_file(&fs::read(frozen("shoal-v1/test-identity.txt")).unwrap(), "key").unwrap();
    for name in Suite::ALL.iter().map(|suite| suite.name()).chain(["batch-a", "batch-b"]) {
        let file = fs::read(frozen(&format!("shoal-v1/{name}.shoal"))).unwrap();
        let scheme = Scheme::of(Format::Shoal).unwrap();
        let (header, payload) = file.split_at((scheme.header_len)(&file).unwrap());
        let key = (scheme.open_header)(header, &identities).unwrap();
        let plain = convert(&*key, Direction::Decrypt, Kernel::best(), payload, WHOLE).unwrap();
        assert!(plain == pattern(20_000), "{name}");
    }
}

#[test]
fn a_bad_chunk_releases_only_the_chunks_before_it() {
    let plain = pattern(3 * 16_384 + 5);
    for &suite in Suite::ALL {
        let key = PayloadKey::random(suite);
        let mut sealed = convert(&key, Direction::Encrypt, Kernel::best(), &plain, WHOLE).unwrap();
        sealed[2 * 16_400 - 1] ^= 1;
        let mut output = vec![0; plain.len()];
        let mut codec = key.codec(Direction::Decrypt, Kernel::best());
        assert_eq!(codec.convert(0, true, &sealed, &mut output), Err(BadChunk(1)));
        assert!(output[..16_384] == plain[..16_384], "{suite}");
        assert!(output[16_384..].iter().all(|&byte| byte == 0), "{suite}");
    }
}
