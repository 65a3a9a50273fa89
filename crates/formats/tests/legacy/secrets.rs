//! Passphrase files, key files, and settings that do not fit.

use shoal_formats::legacy::{GivenKey, Recipe, Secret, SettingError, Spellings};
use shoal_formats::{Format, Key};

use crate::data::{ledger, noise};
use crate::{encrypt, open, openssl, payload, settings, typed};

fn from_file(file: &[u8]) -> Secret {
    Secret::Passphrase(Spellings::from_file(file).unwrap())
}

#[test]
fn a_passphrase_is_tried_as_old_tools_read_it() {
    let long = "0123456789".repeat(110);
    let cases: [(&[u8], Secret); 11] = [
        (b"reef\r", from_file(b"reef\r\n")),
        (b"reef", from_file(b"reef\r\n")),
        (b"reef\r", typed("reef")),
        (b"\xef\xbb\xbfreef \r", from_file(b"\xef\xbb\xbfreef \r\nmore")),
        (b"\xef\xbb\xbfreef", from_file(b"\xef\xbb\xbfreef\r\n")),
        (b"\xff\xfer", from_file(b"\xff\xfer\0e\0e\0f\0\n\0")),
        (b"reef", from_file(b"reef\0rest\n")),
        (b"caf\xe9", typed("café")),
        ("cafe\u{301}".as_bytes(), typed("café")),
        (&long.as_bytes()[..127], from_file(long.as_bytes())),
        (&long.as_bytes()[..1023], from_file(long.as_bytes())),
    ];
    for (taken, given) in cases {
        let exact = str::from_utf8(taken).map_or_else(|_| from_file(taken), typed);
        let file = encrypt("--cipher bf --md md5", exact, &ledger(5));
        let opened = open(&openssl("--cipher bf", given), &file).unwrap();
        assert_eq!(payload(&opened, &file), ledger(5), "{taken:?}");
    }
}

#[test]
fn padding_picks_the_form_of_a_passphrase_file_when_all_else_is_given() {
    let flags = "--cipher bf --md md5";
    let file = encrypt(flags, typed("reef\r"), &noise(1, 100));
    let opened = open(&openssl(flags, from_file(b"reef\r\n")), &file).unwrap();
    assert_eq!(payload(&opened, &file), noise(1, 100));
}

#[test]
fn an_empty_passphrase_is_refused() {
    for file in [&b""[..], b"\n", b"\r\n", b"\xef\xbb\xbf\n", b"\0abc"] {
        assert!(Spellings::from_file(file).is_err(), "{file:?}");
    }
}

fn read_key_file(cipher: &str, file: &[u8]) -> Result<Vec<u8>, SettingError> {
    let secret = Secret::Key(GivenKey::from_file(file));
    let recipe = Recipe::new(Format::Raw, settings(&format!("--cipher {cipher}")), secret)?;
    let bytes = recipe.seal()?.0.to_bytes();
    Ok(bytes.splitn(3, |&byte| byte == b' ').last().unwrap().to_vec())
}

#[test]
fn a_key_file_is_hexadecimal_or_text_or_bytes() {
    let key = b"sixteen byte key";
    let hex = hex::encode(key);
    let utf16: Vec<u8> =
        format!("\u{feff}{hex}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = format!(" 0x{} \n\n", hex.to_uppercase());
    for file in [&key[..], b"sixteen byte key\r\n", hex.as_bytes(), spaced.as_bytes(), &utf16] {
        for cipher in ["aes-128-ecb", "bf-ecb"] {
            assert_eq!(read_key_file(cipher, file).unwrap(), key, "{cipher}, {file:?}");
        }
    }
    for binary in [&b"\xef\xbb\xbf\x01bin\n"[..], b"1234567\n", b"12345678"] {
        assert_eq!(read_key_file("des-ecb", binary).unwrap(), binary);
    }
    assert_eq!(read_key_file("bf-ecb", b"\xff\xfe\xfc\0b\0").unwrap(), "üb".as_bytes());
    assert!(read_key_file("bf-ecb", b"\r\n").unwrap_err().to_string().contains("an empty key"));
    assert_eq!(read_key_file("aes-128-ecb", b" sixteen byte key \n").unwrap(), key);
    for file in [&b"tulip \n"[..], b"tulip\nrose\n"] {
        assert_eq!(read_key_file("bf-ecb", file), Err(SettingError::AmbiguousKeyFile));
    }
}

#[test]
fn settings_that_do_not_fit_are_refused_by_name() {
    let key = |len| Secret::Key(GivenKey::new(&noise(1, len)));
    let unmarked_utf_16 = Spellings::from_file(b"p\0a\0s\0s\0").unwrap();
    let cases = [
        (Format::Raw, "--cipher bf-cbc", key(5), "IV is missing"),
        (Format::Raw, "--cipher bf-cbc --iv 00", key(5), "8 bytes, not 1"),
        (Format::Raw, "--cipher bf-ecb", key(73), "1 to 72"),
        (Format::Raw, "--cipher aes-256-ecb", key(16), "32 bytes, not 16"),
        (Format::Raw, "--cipher des-ede3", key(16), "des-ede,"),
        (Format::Raw, "--cipher rc4 --padding zero", key(5), "no padding"),
        (Format::Raw, "--cipher rc4 --md md5", key(5), "--md"),
        (Format::Raw, "", key(5), "--cipher"),
        (Format::Raw, "--cipher rc4", typed("x"), "--key-hex"),
        (Format::Openssl, "--cipher aes-256-ecb", key(0), "an empty key"),
        (Format::Openssl, "", Secret::Passphrase(unmarked_utf_16), "only its first letter"),
        (Format::Openssl, "--iv 00", typed("x"), "--iv"),
        (Format::Openssl, "--iter 0", typed("x"), "--iter"),
        (Format::Openssl, "--iter 100000001", typed("x"), "--iter"),
        (Format::Openssl, "--salt 00 --nosalt", typed("x"), "--nosalt"),
        (Format::Openssl, "--salt-length 17", typed("x"), "not 17"),
        (Format::Openssl, "--salt-length 16", typed("x"), "--pbkdf2"),
        (Format::Openssl, "--key-length 257", typed("x"), "257"),
        (Format::Openssl, "--cipher des --key-length 16", typed("x"), "8 bytes, not 16"),
    ];
    for (format, flags, secret, cause) in cases {
        let sealed = Recipe::new(format, settings(flags), secret).and_then(|recipe| recipe.seal());
        let message = sealed.unwrap_err().to_string();
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn a_degenerate_triple_des_key_warns() {
    let warnings = |key: &[u8]| {
        let secret = Secret::Key(GivenKey::new(key));
        let recipe = Recipe::new(Format::Raw, settings("--cipher des-ede"), secret).unwrap();
        recipe.warnings(false).len()
    };
    assert_eq!((warnings(b"0000000011111111"), warnings(b"0000000022222222")), (1, 0));
}

#[test]
fn a_key_file_that_may_or_may_not_be_utf_16_warns() {
    let warnings = |file: &[u8]| {
        let secret = Secret::Key(GivenKey::from_file(file));
        Recipe::new(Format::Raw, settings("--cipher bf-ecb"), secret).unwrap().warnings(false).len()
    };
    assert_eq!((warnings(b"\xff\xfeNNNN"), warnings(b"\xff\xfeN\0N\0")), (1, 0));
}
