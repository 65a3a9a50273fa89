//! Any bytes as an encrypted file: telling the format, and the `.shoal` and age headers.

#![no_main]

use std::sync::LazyLock;

use shoal::Input;
use shoal_formats::{Format, Identities, Passphrase, Scheme};
use shoal_fuzz::IDENTITY;

static KEYS: LazyLock<[Identities; 2]> = LazyLock::new(|| {
    let with_passphrase = Identities::from_passphrase(Passphrase::new("low tide").unwrap());
    [Identities::default(), with_passphrase].map(|mut identities| {
        identities.add_file(IDENTITY, "the test identity").unwrap();
        identities
    })
});

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let identities = &KEYS[usize::from(is_scrypt_cheap(file))];
    let opened = Format::ALL.iter().find_map(|&format| {
        let scheme = Scheme::of(format)?;
        let header = file.get(..(scheme.header_len)(file).ok()?)?;
        (scheme.open_header)(header, identities).ok().map(|_| header)
    });

    let inspection = shoal::inspect(Input::reader(file));
    if let Some(header) = opened {
        let inspection = inspection.expect("what a key opens can be inspected");
        assert_eq!(inspection.header_bytes, Some(header.len() as u64));
        assert_eq!(inspection.file_bytes, file.len() as u64);
    }
});

/// Whether no stanza has a work factor of two digits.
fn is_scrypt_cheap(file: &[u8]) -> bool {
    let is_costly = |line: &[u8]| {
        line.starts_with(b"-> scrypt") && matches!(line, [.., b' ', b'1' | b'2', b'0'..=b'9'])
    };
    !file.split(|&byte| byte == b'\n').any(is_costly)
}
