//! Each kernel on buffers that end where its data does, briefly enough for Miri and valgrind.

mod common;

use common::{kernels, pattern};
use shoal_ciphers::{
    BlockCipher, Blowfish, BlowfishCompat, Chain, Des, Kernel, Rc4, TripleDes, Twofish,
};

/// Empty, scalar tails, a padded batch, and the widest batch with a tail.
const LENS: [usize; 5] = [0, 16, 272, 1040, 4096 + 48];

fn results<C: BlockCipher>(key_len: usize, kernel: Kernel) -> Vec<Vec<u8>> {
    let cipher = C::new(&pattern(key_len), kernel).unwrap();
    let mut results = Vec::new();
    let mut run = |len, operation: &dyn Fn(&[u8], &mut [u8])| {
        let mut output = vec![0; len];
        operation(&pattern(len), &mut output);
        results.push(output);
    };
    for len in LENS {
        run(len, &|input, output| cipher.encrypt(input, output));
        run(len, &|input, output| cipher.decrypt_masked(input, input, output));
        run(len + 3, &|input, output| cipher.ctr(255, input, output));
    }
    for chain in [Chain::Cbc, Chain::Cfb, Chain::Cfb8, Chain::Ofb, Chain::Ofb8] {
        let register = || pattern(cipher.block_len());
        run(32, &|input, output| cipher.encrypt_chained(chain, &mut register(), input, output));
    }
    results
}

fn check<C: BlockCipher>(key_len: usize) {
    let portable = results::<C>(key_len, Kernel::Portable);
    for kernel in kernels().into_iter().skip(1) {
        assert!(results::<C>(key_len, kernel) == portable, "{kernel}");
    }
    let (cipher, mut plain) = (C::new(&pattern(key_len), Kernel::Portable).unwrap(), [0; 16]);
    cipher.decrypt(&portable[3], &mut plain);
    assert_eq!(plain[..], pattern(16));
}

#[test]
fn blowfish() {
    check::<Blowfish>(56);
    check::<BlowfishCompat>(16);
}

#[test]
fn twofish() {
    check::<Twofish>(32);
}

#[test]
fn des() {
    check::<Des>(8);
    check::<TripleDes>(24);
}

#[test]
fn rc4() {
    let inputs = LENS.map(|len| pattern(len + 1));
    let (mut ciphers, mut outputs) = (LENS.map(|_| Rc4::new(b"key").unwrap()), inputs.clone());
    let streams = ciphers.iter_mut().zip(&inputs).zip(&mut outputs);
    Rc4::xor_many(&mut streams.map(|((c, i), o)| (c, &i[..], &mut o[..])).collect::<Vec<_>>());
    for (input, output) in inputs.iter().zip(outputs) {
        let mut plain = vec![0; input.len()];
        Rc4::new(b"key").unwrap().xor(&output, &mut plain);
        assert!(plain == *input);
    }
}
