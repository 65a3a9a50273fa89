//! DES and Triple DES against published answers and RustCrypto, on every kernel.

mod common;

use common::Answer;
use des::cipher::{Block, BlockCipherEncrypt, KeyInit};
use shoal_ciphers::{BlockCipher, Des, Kernel, TripleDes};

fn oracle(key: &[u8], blocks: &mut [u8]) {
    fn encrypt<C: KeyInit + BlockCipherEncrypt>(key: &[u8], blocks: &mut [u8]) {
        let blocks = Block::<C>::slice_as_chunks_mut(blocks).0;
        C::new_from_slice(key).unwrap().encrypt_blocks(blocks);
    }
    match key.len() {
        8 => encrypt::<des::Des>(key, blocks),
        16 => encrypt::<des::TdesEde2>(key, blocks),
        _ => encrypt::<des::TdesEde3>(key, blocks),
    }
}

#[test]
fn published_answers() {
    common::check_answers::<Des>(&[
        // FIPS 81, table B1.
        Answer::from_hex(
            "0123456789abcdef",
            "4e6f77206973207468652074696d6520666f7220616c6c20",
            "3fa40e8a984d48156a271787ab8883f9893d51ec4b563b53",
        ),
        // NIST SP 800-17: the first variable plaintext (under a weak key) and variable key.
        Answer::from_hex("0101010101010101", "8000000000000000", "95f8a5e5dd31d900"),
        Answer::from_hex("8001010101010101", "0000000000000000", "95a8d72813daa94d"),
    ]);
    // NIST SP 800-67, appendix B.
    common::check_answers::<TripleDes>(&[Answer::from_hex(
        "0123456789abcdef23456789abcdef01456789abcdef0123",
        "54686520717566636b2062726f776e20666f78206a756d70",
        "a826fd8ce53b855fcce21c8112256fe668d5c05dd9b6b900",
    )]);
}

#[test]
fn shared_answers() {
    common::check_answers::<Des>(&common::shared_answers("des-ecb"));
    common::check_answers::<TripleDes>(&common::shared_answers("des-ede-ecb"));
    common::check_answers::<TripleDes>(&common::shared_answers("des-ede3-ecb"));
}

#[test]
fn every_length() {
    common::check_every_length::<Des>(8, oracle);
    common::check_every_length::<TripleDes>(24, oracle);
}

#[test]
fn counter_carries() {
    common::check_counter_carries::<Des>(8, oracle);
    common::check_counter_carries::<TripleDes>(24, oracle);
}

#[test]
fn random_inputs() {
    common::check_random::<Des>(&[8], oracle);
    common::check_random::<TripleDes>(&[16, 24], oracle);
}

#[test]
fn every_level_has_its_own_kernel() {
    for kernel in common::kernels() {
        assert_eq!(Des::new(&[0; 8], kernel).unwrap().kernel(), kernel);
        assert_eq!(TripleDes::new(&[0; 24], kernel).unwrap().kernel(), kernel);
    }
}

#[test]
fn a_short_tail_continues_the_counter_past_its_wrap() {
    let (key, first) = (common::pattern(8), u64::MAX - 511);
    let mut expected: Vec<u8> =
        (0..515).flat_map(|i| first.wrapping_add(i).to_be_bytes()).collect();
    oracle(&key, &mut expected);
    expected.pop();
    for kernel in common::kernels() {
        let cipher = Des::new(&key, kernel).unwrap();
        let found = common::run(&vec![0; expected.len()], |i, o| cipher.ctr(first.into(), i, o));
        assert!(found == expected, "{kernel}");
    }
}

#[test]
fn key_lengths() {
    common::check_key_lengths::<Des>(&[8]);
    common::check_key_lengths::<TripleDes>(&[16, 24]);
}

#[test]
fn equal_keys_make_triple_des_single_whatever_their_parity() {
    let (key, plain) = (*b"8 bytes!", common::pattern(8192));
    let tripled = [key, key.map(|byte| byte ^ 1), key].concat();
    for kernel in common::kernels() {
        let single = Des::new(&key, kernel).unwrap();
        let triple = TripleDes::new(&tripled, kernel).unwrap();
        let expected = common::run(&plain, |i, o| single.encrypt(i, o));
        assert!(common::run(&plain, |i, o| triple.encrypt(i, o)) == expected, "{kernel}");
    }
}

#[test]
#[should_panic(expected = "whole number of blocks")]
fn a_partial_block_panics() {
    Des::new(&[0; 8], Kernel::best()).unwrap().encrypt(&[0; 9], &mut [0; 9]);
}

#[test]
#[should_panic(expected = "differ in length")]
fn unequal_lengths_panic() {
    Des::new(&[0; 8], Kernel::best()).unwrap().ctr(0, &[0; 4096], &mut [0; 4104]);
}
