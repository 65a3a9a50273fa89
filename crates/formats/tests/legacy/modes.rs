//! Every mode against its definition, a byte or a block at a time.

use shoal_ciphers::{
    Aes, BlockCipher, Blowfish, Des, Kernel, KeyLengthError, Rc4, TripleDes, Twofish,
};
use shoal_formats::Direction::{Decrypt, Encrypt};
use shoal_formats::legacy::{Cipher, Fault, GivenKey, PayloadKey, Recipe, Secret};
use shoal_formats::{Format, Payload};

use crate::data::noise;
use crate::{convert, settings};

fn raw_key(cipher: Cipher, key: &[u8], iv: &[u8], padding: &str) -> PayloadKey {
    let mut settings = settings(&format!("--cipher {cipher} --padding {padding}"));
    settings.iv = Some(iv.to_vec());
    Recipe::new(Format::Raw, settings, Secret::Key(GivenKey::new(key))).unwrap().seal().unwrap().0
}

fn one_block(algorithm: &str, key: &[u8]) -> impl Fn(&[u8]) -> Vec<u8> + use<> {
    fn boxed<C: BlockCipher + 'static>(cipher: Result<C, KeyLengthError>) -> Box<dyn BlockCipher> {
        Box::new(cipher.unwrap())
    }
    let cipher = match algorithm {
        "bf" | "bf-compat" => boxed(Blowfish::new(key, Kernel::Portable)),
        "des" => boxed(Des::new(key, Kernel::Portable)),
        "des-ede" | "des-ede3" => boxed(TripleDes::new(key, Kernel::Portable)),
        "twofish" => boxed(Twofish::new(key, Kernel::Portable)),
        _ => boxed(Aes::new(key, Kernel::Portable)),
    };
    let word_len = if algorithm == "bf-compat" { 4 } else { 1 };
    let reverse = move |block: &[u8]| -> Vec<u8> {
        block.chunks(word_len).flat_map(|word| word.iter().rev().copied()).collect()
    };
    move |block| {
        let mut output = vec![0; block.len()];
        cipher.encrypt(&reverse(block), &mut output);
        reverse(&output)
    }
}

fn by_definition(cipher: Cipher, key: &[u8], iv: &[u8], plain: &[u8]) -> Vec<u8> {
    let xor = |a: &[u8], b: &[u8]| -> Vec<u8> { a.iter().zip(b).map(|(a, b)| a ^ b).collect() };
    if cipher.block_len() == 1 {
        let mut output = plain.to_vec();
        Rc4::new(key).unwrap().xor(plain, &mut output);
        return output;
    }
    let (algorithm, mode) = cipher.name().rsplit_once('-').unwrap();
    let encrypt = one_block(algorithm, key);
    let (mut register, mut output) = (iv.to_vec(), Vec::new());
    for piece in plain.chunks(if mode.ends_with('8') { 1 } else { cipher.block_len() }) {
        let pad = match mode {
            "ecb" => encrypt(piece),
            "cbc" => encrypt(&xor(piece, &register)),
            _ => encrypt(&register),
        };
        let sealed = if matches!(mode, "ecb" | "cbc") { pad.clone() } else { xor(piece, &pad) };
        match mode {
            "ctr" => {
                for byte in register.iter_mut().rev() {
                    *byte = byte.wrapping_add(1);
                    if *byte != 0 {
                        break;
                    }
                }
            }
            "ofb" | "ofb8" => register = [&register[piece.len()..], &pad[..piece.len()]].concat(),
            "ecb" => {}
            _ => register = [&register[piece.len()..], &sealed].concat(),
        }
        output.extend(sealed);
    }
    output
}

#[test]
fn every_cipher_and_mode_on_every_kernel_in_any_runs() {
    for (seed, cipher) in (0..).zip(Cipher::all()) {
        // The counter wraps in the second run.
        let iv = [vec![0xff; 14], vec![0xfd, 0x80]].concat().split_off(16 - cipher.iv_len());
        let (secret, plain) = (noise(seed, cipher.key_len()), noise(seed + 100, 19_000 + 24));
        let key = raw_key(cipher, &secret, &iv, "none");
        let expected = by_definition(cipher, &secret, &iv, &plain);
        let is_padded = cipher.name().ends_with("cb") || cipher.name().ends_with("cbc");
        for &kernel in Kernel::ALL {
            for (len, run_len) in [(0, 16), (7, 16), (17, 16), (33, 16), (19_003, 9216)] {
                let len = if is_padded { usize::next_multiple_of(len, 16) } else { len };
                let (plain, expected) = (&plain[..len], &expected[..len]);
                let context = format!("{cipher}, {kernel}, {len} bytes");
                let sealed = convert(&key, Encrypt, kernel, run_len, plain).unwrap();
                assert!(sealed == expected, "{context}");
                assert!(
                    convert(&key, Decrypt, kernel, run_len, expected).unwrap() == plain,
                    "{context}"
                );
            }
        }
    }
}

/// From FIPS 197, appendix C.
#[test]
fn published_aes_answers() {
    let plain = hex::decode("00112233445566778899aabbccddeeff").unwrap();
    for (name, expected) in [
        ("aes-128-ecb", "69c4e0d86a7b0430d8cdb78070b4c55a"),
        ("aes-192-ecb", "dda97ca4864cdfe06eaf70a0ec0d7191"),
        ("aes-256-ecb", "8ea2b7ca516745bfeafc49904b496089"),
    ] {
        let cipher: Cipher = name.parse().unwrap();
        let key = raw_key(cipher, &Vec::from_iter(0..cipher.key_len() as u8), &[], "none");
        assert_eq!(
            hex::encode(convert(&key, Encrypt, Kernel::best(), 16, &plain).unwrap()),
            expected
        );
    }
}

#[test]
fn padding_is_independent_of_the_mode() {
    for cipher in Cipher::all().filter(|cipher| cipher.block_len() > 1) {
        let (secret, iv) = (noise(1, cipher.key_len()), noise(2, cipher.iv_len()));
        let block_len = cipher.block_len();
        for len in 0..=33 {
            let plain = vec![b'x'; len];
            let missing = block_len - len % block_len;
            for (padding, added) in
                [("pkcs7", vec![missing as u8; missing]), ("zero", vec![0; missing % block_len])]
            {
                let key = raw_key(cipher, &secret, &iv, padding);
                let sealed = convert(&key, Encrypt, Kernel::best(), 16, &plain).unwrap();
                assert_eq!(
                    sealed,
                    by_definition(cipher, &secret, &iv, &[&plain[..], &added].concat())
                );
                assert_eq!(convert(&key, Decrypt, Kernel::best(), 16, &sealed).unwrap(), plain);
            }
        }
    }
}

#[test]
fn a_bad_end_is_a_fault() {
    let cipher = "bf-ecb".parse().unwrap();
    let [bare, padded] = ["none", "pkcs7"].map(|padding| raw_key(cipher, b"key", &[], padding));
    let run = |key, direction, input: &[u8]| convert(key, direction, Kernel::best(), 16, input);
    assert_eq!(run(&bare, Encrypt, b"seven.."), Err(Fault::PartialPlainBlock(8)));
    assert_eq!(run(&bare, Decrypt, b"seven.."), Err(Fault::PartialBlock(8)));
    for plain in [&b""[..], b"abcdefg\0", b"abcdef\x01\x02", &[9; 16]] {
        let sealed = run(&bare, Encrypt, plain).unwrap();
        assert_eq!(run(&padded, Decrypt, &sealed), Err(Fault::BadPadding), "{plain:?}");
    }
}

#[test]
fn a_key_survives_its_bytes() {
    for cipher in Cipher::all() {
        let key =
            raw_key(cipher, &vec![b' '; cipher.key_len()], &noise(1, cipher.iv_len()), "none");
        let bytes = Payload::from(key).export();
        assert_eq!(Payload::import(&bytes).unwrap().export(), bytes);
        assert!(Payload::import(&bytes[..bytes.len() - cipher.key_len()]).is_none());
    }
}

#[test]
fn short_names_mean_what_they_do_in_openssl() {
    let name = |given: &str| given.parse::<Cipher>().map(Cipher::name).map_err(|e| e.to_string());
    for (given, full) in [
        ("bf", "bf-cbc"),
        ("DES3", "des-ede3-cbc"),
        ("des-ede", "des-ede-ecb"),
        ("des-ede3", "des-ede3-ecb"),
        ("-aes256", "aes-256-cbc"),
        ("blowfish-compat-ecb", "bf-compat-ecb"),
    ] {
        assert_eq!(name(given), Ok(full));
    }
    assert!(name("cast5-cbc").unwrap_err().contains("lacks"));
    assert!(name("aes-128-cfb1").unwrap_err().contains("lacks"));
    assert!(name("bf-cbd").unwrap_err().contains("unknown"));
}
