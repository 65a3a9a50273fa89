//! Blowfish on every kernel, against published answers and RustCrypto.

mod common;

use blowfish::cipher::{BlockCipherEncrypt, KeyInit};
use common::Answer;
use shoal_ciphers::{BlockCipher, Blowfish, Kernel};

fn key_lens() -> Vec<usize> {
    (1..=72).collect()
}

/// RustCrypto takes keys of 4 to 56 bytes. Blowfish reads its key in a cycle, so a shorter key
/// equals its own repetition.
fn oracle(key: &[u8], blocks: &mut [u8]) {
    let key = key.repeat(4usize.div_ceil(key.len()));
    let cipher: blowfish::Blowfish = KeyInit::new_from_slice(&key).unwrap();
    for block in blocks.as_chunks_mut::<8>().0 {
        cipher.encrypt_block(block.into());
    }
}

/// From the vectors by Eric Young that Schneier publishes with the cipher.
#[test]
fn published_answers() {
    let long_key = "f0e1d2c3b4a5968778695a4b3c2d1e0f0011223344556677";
    common::check_answers::<Blowfish>(&[
        Answer::from_hex("0000000000000000", "0000000000000000", "4ef997456198dd78"),
        Answer::from_hex("ffffffffffffffff", "ffffffffffffffff", "51866fd5b85ecb8a"),
        Answer::from_hex("3000000000000000", "1000000000000001", "7d856f9a613063f2"),
        Answer::from_hex("0123456789abcdef", "1111111111111111", "61f9c3802281b096"),
        Answer::from_hex("fedcba9876543210", "0123456789abcdef", "0aceab0fc6a0a28d"),
        Answer::from_hex(&long_key[..2], "fedcba9876543210", "f9ad597c49db005e"),
        Answer::from_hex(&long_key[..32], "fedcba9876543210", "93142887ee3be15c"),
        Answer::from_hex(long_key, "fedcba9876543210", "05044b62fa52d080"),
    ]);
}

#[test]
fn shared_answers() {
    common::check_answers::<Blowfish>(&common::shared_answers("bf-ecb"));
}

#[test]
fn every_length() {
    common::check_every_length::<Blowfish>(56, oracle);
}

#[test]
fn counter_carries() {
    common::check_counter_carries::<Blowfish>(56, oracle);
}

#[test]
fn random_inputs() {
    common::check_random::<Blowfish>(&key_lens()[..56], oracle);
}

#[test]
fn key_lengths() {
    common::check_key_lengths::<Blowfish>(&key_lens());
}

#[test]
fn reports_the_kernel_that_runs() {
    for cap in common::kernels() {
        let expected = if cap == Kernel::Avx2 { Kernel::Portable } else { cap };
        assert_eq!(Blowfish::new(b"key", cap).unwrap().kernel(), expected);
    }
}

#[test]
fn long_keys_equal_the_keys_that_they_repeat() {
    let plain = common::pattern(64);
    for (len, copies) in [(19, 3), (29, 2), (13, 5), (35, 2), (36, 2)] {
        let key = common::pattern(len);
        let mut expected = plain.clone();
        oracle(&key, &mut expected);
        let cipher = Blowfish::new(&key.repeat(copies), Kernel::best()).unwrap();
        assert_eq!(common::run(&plain, |i, o| cipher.encrypt(i, o)), expected, "{len} x {copies}");
    }
}

#[test]
#[should_panic(expected = "whole number of blocks")]
fn ecb_refuses_a_partial_block() {
    Blowfish::new(b"key", Kernel::best()).unwrap().encrypt(&[0; 4099], &mut [0; 4099]);
}

#[test]
#[should_panic(expected = "differ in length")]
fn ctr_refuses_unequal_lengths() {
    Blowfish::new(b"key", Kernel::best()).unwrap().ctr(0, &[0; 4096], &mut [0; 8192]);
}
