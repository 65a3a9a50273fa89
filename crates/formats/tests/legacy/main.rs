//! `openssl enc` and raw ciphertext. The Python tests compare them with stock OpenSSL.

mod base64;
mod data;
mod modes;
mod search;
mod secrets;

use shoal_ciphers::Kernel;
use shoal_formats::legacy::{
    Fault, OpenError, Opened, PayloadKey, Recipe, Sample, Secret, Settings, Spellings,
};
use shoal_formats::{Direction, Format, Key, Passphrase};

/// Settings from flags as the command line has them.
fn settings(flags: &str) -> Settings {
    let mut settings = Settings::default();
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap();
        match flag {
            "--cipher" => settings.cipher = Some(value().parse().unwrap()),
            "--md" => settings.digest = Some(value().parse().unwrap()),
            "--pbkdf2" => settings.pbkdf2 = true,
            "--iter" => settings.rounds = Some(value().parse().unwrap()),
            "--salt" => settings.salt = Some(hex::decode(value()).unwrap()),
            "--salt-length" => settings.salt_len = Some(value().parse().unwrap()),
            "--nosalt" => settings.no_salt = true,
            "--key-length" => settings.key_len = Some(value().parse().unwrap()),
            "--iv" => settings.iv = Some(hex::decode(value()).unwrap()),
            "--padding" => settings.padding = Some(value().parse().unwrap()),
            _ => panic!("unknown flag {flag}"),
        }
    }
    settings
}

fn typed(passphrase: &str) -> Secret {
    Secret::Passphrase(Spellings::new(&Passphrase::new(passphrase).unwrap()))
}

fn openssl(flags: &str, secret: Secret) -> Recipe {
    Recipe::new(Format::Openssl, settings(flags), secret).unwrap()
}

/// Converts `input` in runs of `run_len`, backwards if the mode allows it.
fn convert(
    key: &PayloadKey,
    direction: Direction,
    kernel: Kernel,
    run_len: usize,
    input: &[u8],
) -> Result<Vec<u8>, Fault> {
    let (geometry, mut codec) = (key.geometry(direction), key.codec(direction, kernel));
    let count = input.len().div_ceil(run_len).max(1);
    let mut outputs = vec![Vec::new(); count];
    for turn in 0..count {
        let index = if geometry.is_serial { turn } else { count - 1 - turn };
        let (start, is_last) = (index * run_len, index + 1 == count);
        let end = input.len().min(start + run_len);
        let room = match direction {
            Direction::Encrypt => geometry.sealed_len((end - start) as u64, is_last),
            Direction::Decrypt => geometry.plain_len((end - start) as u64),
        };
        let mut output = vec![0xa5; room as usize];
        let run = &input[start.saturating_sub(geometry.context as usize)..end];
        let written = codec.convert(start as u64 / geometry.plain_chunk, is_last, run, &mut output);
        outputs[index] = output[..written.map_err(|_| codec.fault().unwrap())?].to_vec();
    }
    Ok(outputs.concat())
}

/// A whole file. Its salt depends only on the flags, so that every run of a test is the same.
fn encrypt(flags: &str, secret: Secret, plain: &[u8]) -> Vec<u8> {
    let mut fixed = settings(flags);
    let mut header = Vec::new();
    if fixed.salt.is_none() && !fixed.no_salt {
        let salt =
            blake3::hash(flags.as_bytes()).as_bytes()[..fixed.salt_len.unwrap_or(8)].to_vec();
        header = [b"Salted__", &salt[..]].concat();
        fixed.salt = Some(salt);
    }
    let key = Recipe::new(Format::Openssl, fixed, secret).unwrap().seal().unwrap().0;
    [header, convert(&key, Direction::Encrypt, Kernel::best(), 1 << 16, plain).unwrap()].concat()
}

fn open(recipe: &Recipe, file: &[u8]) -> Result<Opened, OpenError> {
    let sample = Sample::of_file(file.len() as u64, |part, offset| {
        part.copy_from_slice(&file[offset as usize..][..part.len()]);
        Ok::<_, ()>(())
    });
    recipe.open(&sample.unwrap(), Kernel::best(), &|| true)
}

fn payload(opened: &Opened, file: &[u8]) -> Vec<u8> {
    let input = &file[opened.header_len..];
    convert(&opened.key, Direction::Decrypt, Kernel::best(), 1 << 16, input).unwrap()
}
