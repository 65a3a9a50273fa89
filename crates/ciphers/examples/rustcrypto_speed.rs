//! Times RustCrypto's ciphers and keyed BLAKE3, for `bench/ciphers.py`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use blowfish::cipher::{Array, BlockCipherEncrypt, KeyInit, StreamCipher};
use serde_json::json;

const STEP_LEN: usize = 256 << 10;
const CHUNK_LEN: usize = 16 << 10;

fn key(len: u8) -> Vec<u8> {
    (0..len).map(|i| 7 * i).collect()
}

/// MB/s in the fastest of a quarter second's steps.
fn best_speed(mut step: impl FnMut(&mut [u8])) -> f64 {
    let mut data: Vec<u8> = (0..STEP_LEN).map(|i| (i % 251) as u8).collect();
    let (begin, mut shortest) = (Instant::now(), Duration::MAX);
    while begin.elapsed() < Duration::from_millis(250) {
        let start = Instant::now();
        step(black_box(&mut data));
        shortest = shortest.min(start.elapsed());
    }
    STEP_LEN as f64 / shortest.as_secs_f64() / 1e6
}

fn ecb_speed<C: BlockCipherEncrypt + KeyInit>(key_len: u8) -> f64 {
    let cipher = C::new_from_slice(&key(key_len)).unwrap();
    best_speed(|data| cipher.encrypt_blocks(Array::slice_as_chunks_mut(data).0))
}

fn main() {
    let mut rc4 = rc4::Rc4::new_from_slice(&key(16)).unwrap();
    let speeds = [
        ("twofish", ecb_speed::<twofish::Twofish>(32)),
        ("blowfish", ecb_speed::<blowfish::Blowfish>(16)),
        ("3des", ecb_speed::<des::TdesEde3>(24)),
        ("des", ecb_speed::<des::Des>(8)),
        ("rc4", best_speed(|data| rc4.apply_keystream(data))),
    ];
    let blake3_mb_s = best_speed(|data| {
        for chunk in data.chunks(CHUNK_LEN) {
            black_box(blake3::keyed_hash(&[7; 32], chunk));
        }
    });
    let results = speeds.map(|(cipher, mb_s)| json!({"cipher": cipher, "mb_s": mb_s}));
    println!(
        "{}",
        json!({"library": "RustCrypto", "results": results, "blake3_mb_s": blake3_mb_s})
    );
}
