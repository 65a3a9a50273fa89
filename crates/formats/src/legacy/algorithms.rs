//! One row for each cipher that old ciphertext may use.

use shoal_ciphers::{Aes, BlockCipher, Blowfish, BlowfishCompat, Des, Kernel, TripleDes, Twofish};

use super::Cipher;
use super::cipher::Mode::{self, *};

/// A cipher without its mode.
pub(super) struct Algorithm {
    /// 1 for a stream cipher.
    pub(super) block_len: usize,
    /// Bytes in the key that `openssl enc` derives, or would.
    pub(super) key_len: usize,
    /// Every length of key, if it takes more than that one.
    pub(super) key_lens: Option<KeyLens>,
    pub(super) openssl_modes: &'static [Mode],
    /// None for RC4.
    pub(super) expand: Option<Expand>,
    /// The library that chooses its instructions, if Shoal does not.
    pub(super) library: Option<&'static str>,
}

/// In words, and as a test.
type KeyLens = (&'static str, fn(usize) -> bool);
type Expand = fn(&[u8], Kernel) -> Box<dyn BlockCipher>;

macro_rules! in_every_mode {
    ($($name:literal => $algorithm:expr,)+) => {
        &[$(&[
            Cipher::new(concat!($name, "-cbc"), &$algorithm, Cbc),
            Cipher::new(concat!($name, "-ecb"), &$algorithm, Ecb),
            Cipher::new(concat!($name, "-cfb"), &$algorithm, Cfb),
            Cipher::new(concat!($name, "-cfb8"), &$algorithm, Cfb8),
            Cipher::new(concat!($name, "-ofb"), &$algorithm, Ofb),
            Cipher::new(concat!($name, "-ofb8"), &$algorithm, Ofb8),
            Cipher::new(concat!($name, "-ctr"), &$algorithm, Ctr),
        ],)+]
    };
}

/// The likeliest first.
pub(super) const BLOCK_CIPHERS: &[&[Cipher]] = in_every_mode! {
    "aes-256" => aes(32),
    "aes-192" => aes(24),
    "aes-128" => aes(16),
    "bf" => block::<Blowfish>(8, 16, BLOWFISH_KEYS, &[Cbc, Ecb, Cfb, Ofb]),
    "des-ede3" => block::<TripleDes>(8, 24, None, &[Cbc, Ecb, Cfb, Cfb8, Ofb]),
    "des-ede" => block::<TripleDes>(8, 16, None, &[Cbc, Ecb, Cfb, Ofb]),
    "des" => block::<Des>(8, 8, None, &[Cbc, Ecb, Cfb, Cfb8, Ofb]),
    "twofish" => block::<Twofish>(16, 32, TWOFISH_KEYS, &[]),
    "bf-compat" => block::<BlowfishCompat>(8, 16, BLOWFISH_KEYS, &[]),
};

pub(super) const STREAM_CIPHERS: &[Cipher] =
    &[Cipher::new("rc4", &rc4(16, RC4_KEYS), Stream), Cipher::new("rc4-40", &rc4(5, None), Stream)];

const BLOWFISH_KEYS: Option<KeyLens> = Some(("1 to 72", |len| (1..=72).contains(&len)));
const TWOFISH_KEYS: Option<KeyLens> = Some(("16, 24 or 32", |len| [16, 24, 32].contains(&len)));
const RC4_KEYS: Option<KeyLens> = Some(("1 to 256", |len| (1..=256).contains(&len)));

const fn block<C: BlockCipher + 'static>(
    block_len: usize,
    key_len: usize,
    key_lens: Option<KeyLens>,
    openssl_modes: &'static [Mode],
) -> Algorithm {
    let expand: Expand = |key, cap| Box::new(C::new(key, cap).expect("the length was checked"));
    Algorithm { block_len, key_len, key_lens, openssl_modes, expand: Some(expand), library: None }
}

const fn aes(key_len: usize) -> Algorithm {
    let algorithm = block::<Aes>(16, key_len, None, &[Cbc, Ecb, Cfb, Cfb8, Ofb, Ctr]);
    Algorithm { library: Some("rustcrypto"), ..algorithm }
}

const fn rc4(key_len: usize, key_lens: Option<KeyLens>) -> Algorithm {
    let openssl_modes = &[Stream];
    Algorithm { block_len: 1, key_len, key_lens, openssl_modes, expand: None, library: None }
}

#[test]
fn each_row_agrees_with_its_cipher() {
    for cipher in Cipher::all().filter(|cipher| cipher.mode == Ecb) {
        cipher.check_key_len(cipher.key_len()).unwrap();
        for len in (0..300).filter(|&len| cipher.check_key_len(len).is_ok()) {
            let expanded = cipher.expand(&vec![1; len], Kernel::Portable).unwrap();
            assert_eq!(expanded.block_len(), cipher.block_len(), "{cipher}");
        }
    }
}
