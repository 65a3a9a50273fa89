//! What is checked of an encrypted OpenSSH key before the `age` crate is given it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// About a minute's work. `ssh-keygen` uses 24, and careful users a few hundred.
pub(crate) const MAX_BCRYPT_ROUNDS: u32 = 10_000;

/// The rounds of its key derivation, as OpenSSH's PROTOCOL.key lays them out.
pub(super) fn bcrypt_rounds(pem: &str) -> Option<u32> {
    let text: String = pem.lines().skip(1).take_while(|line| !line.starts_with('-')).collect();
    let key = BASE64_STANDARD.decode(text).ok()?;
    let rest = &mut key.strip_prefix(b"openssh-key-v1\0")?;
    let (_cipher, _kdf, mut options) = (field(rest)?, field(rest)?, field(rest)?);
    let _salt = field(&mut options)?;
    number(&mut options)
}

fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = number(rest)?;
    rest.split_off(..len as usize)
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?))
}
