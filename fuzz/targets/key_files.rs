//! Any bytes as a file of identities, recipients, a passphrase or a raw key.

#![no_main]

use shoal_formats::legacy::{GivenKey, Recipe, Secret, Settings, Spellings};
use shoal_formats::{Format, Identities, Passphrase, Recipients, envelope};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut identities = Identities::default();
    match identities.add_file(file, "keys") {
        Ok(()) => {
            for recipient in identities.recipients() {
                let _ = Recipients::default().add(&recipient);
            }
        }
        Err(error) => assert!(!shoal::holds_secret_key(&error.to_string())),
    }

    let mut recipients = Recipients::default();
    if recipients.add_file(file, "recipients").is_ok() {
        let _ = envelope::seal(&recipients, b"secret");
    }

    let spellings = Spellings::from_file(file);
    if let Ok(passphrase) = Passphrase::from_file(file) {
        assert!(spellings.is_ok());
        check_saved_again(file, &passphrase);
    }

    for cipher in ["bf-ecb", "aes-128-ecb", "des-ede3-ecb"] {
        let mut settings = Settings::default();
        settings.cipher = cipher.parse().ok();
        let _ = Recipe::new(Format::Raw, settings, Secret::Key(GivenKey::from_file(file)));
    }
});

/// A passphrase file means the same once Windows has saved it as UTF-16.
fn check_saved_again(file: &[u8], passphrase: &Passphrase) {
    let Ok(text) = str::from_utf8(file) else { return };
    let marked = format!("\u{feff}{}", text.strip_prefix('\u{feff}').unwrap_or(text));
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Passphrase::from_file(&wide).as_ref(), Ok(passphrase));
}
