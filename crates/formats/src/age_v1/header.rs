//! The bytes before the first chunk: version line, stanzas, MAC and nonce.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::{MAGIC, NONCE_LEN, PayloadKey};
use crate::{HeaderError, Identities, KeyError, Recipients, envelope};

/// Room for the most post-quantum recipients that a set may have.
const MAX_HEADER_LEN: usize = 2 << 20;
const MAC_LINE_START: &[u8] = b"\n---";

/// The header with which `recipients` can open the chunks of `key`.
pub(super) fn seal_header(key: &PayloadKey, recipients: &Recipients) -> Result<Vec<u8>, KeyError> {
    // The crate has no way to be given a file key, which rekeying needs. So it wraps ours in place
    // of its own, and its MAC, which it made with its own, is replaced.
    let mut header = envelope::header_for(recipients, &key.file_key)?;
    header.truncate(mac_line(&header).expect("the age crate writes a whole header"));
    let mac_key = hmac::Key::new(hmac::HMAC_SHA256, &*key.derive(&[], b"header"));
    let mac = BASE64_STANDARD_NO_PAD.encode(hmac::sign(&mac_key, &header));
    header.extend([b" ", mac.as_bytes(), b"\n", &key.nonce].concat());
    if header.len() > MAX_HEADER_LEN {
        return Err(KeyError::HeaderTooLong(MAX_HEADER_LEN >> 20));
    }
    Ok(header)
}

/// The length of a file's header with its nonce, or a guess that is more than `start` has.
pub(super) fn header_len(start: &[u8]) -> Result<usize, HeaderError> {
    check_version(start)?;
    let line_end = |from| Some(from + start[from..].iter().position(|&byte| byte == b'\n')? + 1);
    match mac_line(start).and_then(line_end).map(|end| end + NONCE_LEN) {
        Some(len) if len <= MAX_HEADER_LEN => Ok(len),
        None if start.len() < MAX_HEADER_LEN => Ok(MAX_HEADER_LEN.min(2 * start.len())),
        _ => Err(HeaderError::damaged(0, "the header has no end in its first 2 MiB")),
    }
}

/// Checks a header's MAC and recovers the key of the chunks that follow it.
pub(super) fn open_header(
    header: &[u8],
    identities: &Identities,
) -> Result<PayloadKey, HeaderError> {
    if has_open_stanza(header) {
        return Err(envelope::not_valid(0));
    }
    let (file_key, _) = envelope::unlock(header, 0, identities)?;
    let nonce = *header.last_chunk().expect("a header that was parsed ends in its nonce");
    Ok(PayloadKey { file_key, nonce })
}

/// Whether a stanza lacks the short line that ends its body. The `age` crate lets that pass, as
/// drafts of the format did.
fn has_open_stanza(header: &[u8]) -> bool {
    let lines = header[..mac_line(header).unwrap_or(0)].split(|&byte| byte == b'\n');
    let is_command = |line: &[u8]| line.starts_with(b"-");
    let mut pairs = lines.clone().zip(lines.skip(1));
    pairs.any(|(line, next)| is_command(next) && (is_command(line) || line.len() == 64))
}

/// Where the `---` of the last line ends.
fn mac_line(header: &[u8]) -> Option<usize> {
    let at = header.windows(MAC_LINE_START.len()).position(|bytes| bytes == MAC_LINE_START)?;
    Some(at + MAC_LINE_START.len())
}

fn check_version(start: &[u8]) -> Result<(), HeaderError> {
    let rest = start.get(MAGIC.len()..).unwrap_or_default();
    match rest.iter().take(32).position(|&byte| byte == b'\n').map(|end| &rest[..end]) {
        None | Some(b"v1") => Ok(()),
        Some(b"v1\r") => Err(HeaderError::line_ends_converted(MAGIC.len() + 2)),
        Some(version) => Err(HeaderError::UnknownVersion(String::from_utf8_lossy(version).into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::MAX_KEYS;
    use crate::{Identity, Key, KeyKind};

    fn key_pair(kind: KeyKind, strangers: usize) -> (Recipients, Identities) {
        let (ours, stranger) = (Identity::generate(kind), Identity::generate(kind).recipient());
        let mut recipients = Recipients::default();
        (0..strangers).for_each(|_| recipients.add(&stranger).unwrap());
        recipients.add(&ours.recipient()).unwrap();
        (recipients, ours.into())
    }

    #[test]
    fn every_byte_of_a_header_counts() {
        let (recipients, identities) = key_pair(KeyKind::Classic, 0);
        let key = PayloadKey::random();
        let header = seal_header(&key, &recipients).unwrap();
        let opens = |header: &[u8]| {
            header_len(header) == Ok(header.len())
                && open_header(header, &identities).is_ok_and(|o| o.to_bytes() == key.to_bytes())
        };
        assert!(opens(&header));
        for at in 0..header.len() {
            let mut flipped = header.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(!opens(&flipped) && !opens(&header[..at]), "byte {at}");
        }
    }

    #[test]
    fn the_most_recipients_make_a_header_that_is_opened() {
        let (recipients, identities) = key_pair(KeyKind::PostQuantum, MAX_KEYS - 1);
        let header = seal_header(&PayloadKey::random(), &recipients).unwrap();
        assert_eq!(header_len(&header), Ok(header.len()));
        assert!(open_header(&header, &identities).is_ok());
    }

    #[test]
    fn a_header_without_an_end_is_given_up() {
        let mut start = b"age-encryption.org/v1\n".to_vec();
        while let Ok(len) = header_len(&start) {
            assert!(start.len() < len && len <= MAX_HEADER_LEN);
            start.resize(len, b'\n');
        }
        assert_eq!(start.len(), MAX_HEADER_LEN);
    }
}
