//! Twofish on every kernel, against published answers and RustCrypto.

mod common;

use common::Answer;
use shoal_ciphers::{BlockCipher, Kernel, Twofish};
use twofish::cipher::{BlockCipherEncrypt, KeyInit};

const KEY_LENS: [usize; 3] = [16, 24, 32];

fn oracle(key: &[u8], blocks: &mut [u8]) {
    let cipher = twofish::Twofish::new_from_slice(key).unwrap();
    for block in blocks.as_chunks_mut::<16>().0 {
        cipher.encrypt_block(block.into());
    }
}

/// From the appendix of the Twofish paper.
#[test]
fn published_answers() {
    let zeros = "00000000000000000000000000000000";
    let key = "0123456789abcdeffedcba987654321000112233445566778899aabbccddeeff";
    common::check_answers::<Twofish>(&[
        Answer::from_hex(zeros, zeros, "9f589f5cf6122c32b6bfec2f2ae8c35a"),
        Answer::from_hex(&key[..48], zeros, "cfd1d2e5a9be9cdf501f13b892bd2248"),
        Answer::from_hex(key, zeros, "37527be0052334b89f0cfccae87cfa20"),
    ]);
}

#[test]
fn shared_answers() {
    common::check_answers::<Twofish>(&common::shared_answers("twofish-ecb"));
}

#[test]
fn every_length() {
    common::check_every_length::<Twofish>(32, oracle);
}

/// RustCrypto would take half a minute over this much data. Portable ECB, which the other tests
/// hold to RustCrypto, stands in for it.
#[test]
fn counter_carries() {
    common::check_counter_carries::<Twofish>(32, |key, blocks| {
        let plain = blocks.to_vec();
        Twofish::new(key, Kernel::Portable).unwrap().encrypt(&plain, blocks);
    });
}

#[test]
fn random_inputs() {
    common::check_random::<Twofish>(&KEY_LENS, oracle);
}

#[test]
fn key_lengths() {
    common::check_key_lengths::<Twofish>(&KEY_LENS);
}

#[test]
fn reports_the_kernel_that_runs() {
    for cap in common::kernels() {
        assert_eq!(Twofish::new(&[0; 16], cap).unwrap().kernel(), cap);
    }
}

#[test]
#[should_panic(expected = "whole number of blocks")]
fn ecb_refuses_a_partial_block() {
    Twofish::new(&[0; 16], Kernel::best()).unwrap().decrypt(&[0; 4104], &mut [0; 4104]);
}

#[test]
#[should_panic(expected = "differ in length")]
fn ctr_refuses_unequal_lengths() {
    Twofish::new(&[0; 16], Kernel::best()).unwrap().ctr(0, &[0; 4096], &mut [0; 8192]);
}
