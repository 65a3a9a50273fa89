//! Any bytes as an `openssl enc` file, and as the plaintext of one whose settings are lost.

#![no_main]

use shoal::legacy::{Cipher, Secret, Settings};
use shoal::{Format, Identities, Input, Job, Output, Passphrase, Recipients, Report, Threads};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[flags, cipher], data)) = input.split_first_chunk() else { return };
    let is_set = |bit: u8| flags >> bit & 1 == 1;
    let cipher = Cipher::all().nth(usize::from(cipher) % Cipher::all().count());
    let mut settings = Settings::default();
    // The default rounds of PBKDF2 would take all the time.
    settings.rounds = Some(1);
    settings.digest = "md5".parse().ok();
    if is_set(0) {
        settings.cipher = cipher;
        return check_found_again(settings, data);
    }
    settings.cipher = cipher.filter(|_| is_set(1) || is_set(2));
    settings.no_salt = is_set(3);
    settings.salt_len = is_set(4).then_some(16);
    settings.padding = is_set(5).then(|| if is_set(6) { "zero" } else { "none" }.parse().unwrap());
    settings.base64 = is_set(7);
    let _ = decrypt(settings, data);
});

fn secret() -> Secret {
    Secret::passphrase(&Passphrase::new("low tide").unwrap())
}

fn decrypt(settings: Settings, file: &[u8]) -> shoal::Result<(Report, Vec<u8>)> {
    let identities = Identities::for_legacy(Format::Openssl, settings, secret())?;
    let mut plain = Vec::new();
    let job = Job::decrypt(Input::reader(file), Output::writer(&mut plain), &identities);
    Ok((job.run(&Threads::new(1)?)?, plain))
}

/// The search may give up, but what it does find must be right.
fn check_found_again(mut settings: Settings, plain: &[u8]) {
    let cipher = settings.cipher.unwrap();
    if !cipher.is_in_openssl() {
        return;
    }
    settings.salt = Some(b"saltsalt".to_vec());
    let recipients = Recipients::for_legacy(Format::Openssl, settings.clone(), secret()).unwrap();
    let mut file = b"Salted__saltsalt".to_vec();
    let job = Job::encrypt(Input::reader(plain), Output::writer(&mut file), &recipients);
    job.allow_broken(true).run(&Threads::new(1).unwrap()).unwrap();

    (settings.cipher, settings.salt) = (None, None);
    if let Ok((report, found)) = decrypt(settings, &file) {
        assert!(found == plain, "{cipher} was taken for {:?}", report.matched);
    }
}
