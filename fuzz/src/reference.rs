//! The ciphers from RustCrypto, and each mode as SP 800-38A defines it, a block at a time.

use aes::cipher::{Block, BlockCipherEncrypt, KeyInit, StreamCipher};

type Encrypt = Box<dyn Fn(&mut [u8])>;

fn keyed<C: KeyInit + BlockCipherEncrypt + 'static>(key: &[u8]) -> Encrypt {
    let cipher = C::new_from_slice(key).unwrap();
    Box::new(move |block| cipher.encrypt_blocks(Block::<C>::slice_as_chunks_mut(block).0))
}

fn block_cipher(name: &str, key: &[u8]) -> Encrypt {
    match name {
        "aes-128" => keyed::<aes::Aes128>(key),
        "aes-192" => keyed::<aes::Aes192>(key),
        "aes-256" => keyed::<aes::Aes256>(key),
        "bf" => keyed::<blowfish::Blowfish>(key),
        "bf-compat" => keyed::<blowfish::BlowfishLE>(key),
        "des" => keyed::<des::Des>(key),
        "des-ede" => keyed::<des::TdesEde2>(key),
        "des-ede3" => keyed::<des::TdesEde3>(key),
        "twofish" => keyed::<twofish::Twofish>(key),
        _ => panic!("{name} has no reference"),
    }
}

/// Encrypts `data`, which is already padded, with the cipher that OpenSSL would call `name`.
pub fn encrypt(name: &str, block_len: usize, key: &[u8], iv: &[u8], data: &[u8]) -> Vec<u8> {
    let mut data = data.to_vec();
    if name.starts_with("rc4") {
        rc4::Rc4::new_from_slice(key).unwrap().apply_keystream(&mut data);
        return data;
    }
    let (cipher, mode) = name.rsplit_once('-').unwrap();
    let (encrypt, mut register) = (block_cipher(cipher, key), iv.to_vec());
    let mut pad = register.clone();
    for segment in data.chunks_mut(if mode.ends_with('8') { 1 } else { block_len }) {
        if matches!(mode, "ecb" | "cbc") {
            xor(segment, &register);
            encrypt(segment);
        } else {
            pad.copy_from_slice(&register);
            encrypt(&mut pad);
            xor(segment, &pad);
        }
        match mode {
            "ecb" => {}
            "ctr" => increment(&mut register),
            "ofb" | "ofb8" => shift_in(&mut register, &pad[..segment.len()]),
            _ => shift_in(&mut register, segment),
        }
    }
    data
}

fn xor(data: &mut [u8], mask: &[u8]) {
    data.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}

fn shift_in(register: &mut Vec<u8>, bytes: &[u8]) {
    register.drain(..bytes.len());
    register.extend(bytes);
}

fn increment(counter: &mut [u8]) {
    for byte in counter.iter_mut().rev() {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            break;
        }
    }
}
