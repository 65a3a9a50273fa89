//! Every kernel, mode and padding gives the bytes of another implementation, however it is cut.

#![no_main]

use arbitrary::Arbitrary;
use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use shoal_ciphers::{BlockCipher, Blowfish, Kernel, Rc4, WideChaChaPoly};
use shoal_formats::legacy::{Cipher, GivenKey, Padding, PayloadKey, Recipe, Secret, Settings};
use shoal_formats::{Direction, Format, Key};
use shoal_fuzz::{reference, stretched};

#[derive(Arbitrary, Debug)]
struct Case<'a> {
    subject: Subject,
    kernel: u8,
    len: u16,
    key: [u8; 32],
    iv: [u8; 16],
    seed: &'a [u8],
}

#[derive(Arbitrary, Debug)]
enum Subject {
    Mode { cipher: u8, key_len: u8, is_padded: bool, run_blocks: u16 },
    ManyKeys { count: u8 },
    ChaChaPoly,
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let kernel = Kernel::ALL[usize::from(case.kernel) % Kernel::ALL.len()];
    // Past two of the widest batch.
    let data = stretched(case.seed, usize::from(case.len) % 18_000);
    match case.subject {
        Subject::Mode { cipher, key_len, is_padded, run_blocks } => {
            let cipher = Cipher::all().nth(usize::from(cipher) % Cipher::all().count()).unwrap();
            let run_len = 16 * (1 + usize::from(run_blocks) % 2048);
            check_mode(&case, cipher, key_len.into(), is_padded, (kernel, run_len), data);
        }
        Subject::ManyKeys { count } => check_many_keys(&case, count % 10, kernel, &data),
        Subject::ChaChaPoly => check_chacha_poly(&case, &data[..data.len() / 1024 * 1024]),
    }
});

fn check_mode(
    case: &Case,
    cipher: Cipher,
    key_len: usize,
    is_padded: bool,
    cutting: (Kernel, usize),
    mut plain: Vec<u8>,
) {
    let (block_len, iv) = (cipher.block_len(), &case.iv[..cipher.iv_len()]);
    let is_padded = is_padded && block_len > 1;
    let mut settings = Settings::default();
    (settings.cipher, settings.iv) = (Some(cipher), Some(iv.to_vec()));
    settings.padding = Some(if is_padded { Padding::Pkcs7 } else { Padding::None });
    // RustCrypto's Blowfish takes 4 to 56 bytes.
    let keys = [4 + key_len % 53, cipher.key_len()].map(|len| stretched(&case.key, len));
    let recipe = |key| Recipe::new(Format::Raw, settings.clone(), Secret::Key(GivenKey::new(key)));
    let (key, recipe) = keys.iter().find_map(|key| Some((key, recipe(key).ok()?))).unwrap();

    if cipher.name().ends_with('8') {
        plain.truncate(1200);
    } else if !is_padded && cipher.name().ends_with(['b', 'c']) && !cipher.name().ends_with("fb") {
        plain.truncate(plain.len() / block_len * block_len);
    }
    let padding_len = if is_padded { block_len - plain.len() % block_len } else { 0 };
    let padded = [plain.clone(), vec![padding_len as u8; padding_len]].concat();
    let sealed = reference::encrypt(cipher.name(), block_len, key, iv, &padded);

    let (key, _) = recipe.seal().unwrap();
    assert!(convert(&key, Direction::Encrypt, cutting, &plain) == sealed, "{cipher}");
    assert!(convert(&key, Direction::Decrypt, cutting, &sealed) == plain, "{cipher}");
}

fn convert(key: &PayloadKey, way: Direction, cutting: (Kernel, usize), input: &[u8]) -> Vec<u8> {
    let (kernel, run_len) = cutting;
    let (geometry, mut codec) = (key.geometry(way), key.codec(way, kernel));
    let mut converted = Vec::new();
    for start in (0..input.len().max(1)).step_by(run_len) {
        let end = input.len().min(start + run_len);
        let (len, is_last) = ((end - start) as u64, end == input.len());
        let room = if way == Direction::Encrypt { geometry.sealed_len(len, is_last) } else { len };
        let mut output = vec![0xa5; room as usize];
        let run = &input[start.saturating_sub(geometry.context as usize)..end];
        let written = codec.convert(start as u64 / geometry.plain_chunk, is_last, run, &mut output);
        converted.extend(&output[..written.unwrap()]);
    }
    converted
}

/// The paths that work on several keys side by side.
fn check_many_keys(case: &Case, count: u8, kernel: Kernel, data: &[u8]) {
    let keys: Vec<_> = (0..usize::from(count)).map(|i| &case.key[i..]).collect();
    let block = &case.iv[..8];
    for (cipher, key) in Blowfish::new_many(&keys, kernel).unwrap().iter().zip(&keys) {
        let mut sealed = [0; 8];
        cipher.encrypt(block, &mut sealed);
        assert_eq!(sealed[..], reference::encrypt("bf-ecb", 8, key, &[], block));
    }

    let inputs: Vec<_> = case.iv.iter().map(|&cut| &data[data.len().min(cut.into())..]).collect();
    let mut ciphers: Vec<_> = keys.iter().map(|key| Rc4::new(key).unwrap()).collect();
    let mut outputs: Vec<_> = inputs.iter().map(|input| vec![0; input.len()]).collect();
    let streams = ciphers.iter_mut().zip(&inputs).zip(&mut outputs);
    Rc4::xor_many(&mut streams.map(|((c, &i), o)| (c, i, &mut o[..])).collect::<Vec<_>>());
    for ((key, input), output) in keys.iter().zip(inputs).zip(outputs) {
        assert!(output == reference::encrypt("rc4", 1, key, &[], input));
    }
}

fn check_chacha_poly(case: &Case, plain: &[u8]) {
    let Some(wide) = WideChaChaPoly::new(&case.key, Kernel::best()) else { return };
    let (nonce, mut sealed) = (case.iv.first_chunk().unwrap(), vec![0; plain.len()]);
    wide.apply(nonce, plain, &mut sealed);
    let tag = wide.tag(nonce, &sealed);

    let library = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &case.key).unwrap());
    let (nonce, mut expected) = (Nonce::assume_unique_for_key(*nonce), plain.to_vec());
    library.seal_in_place_append_tag(nonce, Aad::empty(), &mut expected).unwrap();
    assert!([&sealed, &tag[..]].concat() == expected);
}
