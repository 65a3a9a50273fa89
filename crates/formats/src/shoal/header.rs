//! The bytes before the first chunk: intro, envelope, padding, salt and commitment.

use std::ops::Range;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use zeroize::Zeroizing;

use super::{COMMITMENT_LEN, KEY_LEN, MAGIC, PayloadKey, SALT_LEN, Suite};
use crate::payload::fill_random;
use crate::{HeaderError, Identities, KeyError, Recipients, envelope};

/// A header's length is a multiple of this, and its first so many bytes tell that length.
const HEADER_ALIGN: usize = 4096;

const VERSION: &str = "v1";
const MAX_INTRO_LEN: usize = 64;
const MAX_ENVELOPE_LEN: usize = 1 << 20;
const TRAILER_LEN: usize = SALT_LEN + COMMITMENT_LEN;

const FLAGS_PLAIN: u8 = 0;
const FLAGS_BATCH: u8 = 1;

pub(super) fn intro(suite: Suite) -> String {
    format!("{MAGIC}{VERSION} {suite}\n")
}

/// The header of a file that `recipients` can open.
pub(super) fn seal_header(key: &PayloadKey, recipients: &Recipients) -> Result<Vec<u8>, KeyError> {
    Ok(with_trailer(seal_start(key.suite, &key.file_key, FLAGS_PLAIN, recipients)?, key))
}

/// An envelope for many files, so that a passphrase costs one run of scrypt.
pub struct Batch {
    suite: Suite,
    shared_key: Box<Zeroizing<[u8; KEY_LEN]>>,
    header_start: Vec<u8>,
}

impl Batch {
    /// Seals a fresh key to `recipients`.
    pub fn new(suite: Suite, recipients: &Recipients) -> Result<Batch, KeyError> {
        let shared_key = PayloadKey::random(suite).file_key;
        let header_start = seal_start(suite, &shared_key, FLAGS_BATCH, recipients)?;
        Ok(Batch { suite, shared_key, header_start })
    }

    /// The key and the header of one more file.
    pub fn next_file(&self) -> (PayloadKey, Vec<u8>) {
        let mut salt = [0; SALT_LEN];
        fill_random(&mut salt);
        let key = PayloadKey::in_batch(self.suite, &self.shared_key, &salt);
        let header = with_trailer(self.header_start.clone(), &key);
        (key, header)
    }
}

/// A header up to its salt.
fn seal_start(
    suite: Suite,
    key: &[u8; KEY_LEN],
    flags: u8,
    recipients: &Recipients,
) -> Result<Vec<u8>, KeyError> {
    let intro = intro(suite).into_bytes();
    let secret = Zeroizing::new([&intro, &key[..], &[flags]].concat());
    let envelope = envelope::seal(recipients, &secret)?;
    if envelope.len() > MAX_ENVELOPE_LEN {
        return Err(KeyError::HeaderTooLong(MAX_ENVELOPE_LEN >> 20));
    }
    let mut start = [&intro, &(envelope.len() as u32).to_be_bytes()[..], &envelope].concat();
    start.resize(trailer_start(start.len()), 0);
    Ok(start)
}

fn with_trailer(mut header: Vec<u8>, key: &PayloadKey) -> Vec<u8> {
    header.extend(key.salt.iter().chain(&key.commitment()));
    header
}

/// The length of a file's header, from its first 4,096 bytes or all that it has.
pub(super) fn header_len(start: &[u8]) -> Result<usize, HeaderError> {
    let (_, envelope) = outline(start)?;
    Ok(trailer_start(envelope.end) + TRAILER_LEN)
}

/// Checks every byte of a header and recovers the key of the chunks that follow it.
pub(super) fn open_header(
    header: &[u8],
    identities: &Identities,
) -> Result<PayloadKey, HeaderError> {
    let (suite, envelope) = outline(header)?;
    let trailer = trailer_start(envelope.end);
    let (salt, commitment) = header
        .get(trailer..trailer + TRAILER_LEN)
        .and_then(|trailer| trailer.split_first_chunk::<SALT_LEN>())
        .ok_or(cut_short(header))?;
    if let Some(at) = header[envelope.end..trailer].iter().position(|&byte| byte != 0) {
        return Err(damaged(envelope.end + at, "the header's padding is not zero"));
    }

    let intro = intro(suite);
    let offset = envelope.start;
    let secret = envelope::open(&header[envelope], offset, identities)?;
    let key = match secret.strip_prefix(intro.as_bytes()).and_then(<[u8]>::split_first_chunk) {
        Some((key, &[FLAGS_PLAIN])) => PayloadKey::new(suite, key, salt),
        Some((key, &[FLAGS_BATCH])) => PayloadKey::in_batch(suite, key, salt),
        Some((_, &[flags])) => return Err(HeaderError::UnknownFlags(flags)),
        _ => return Err(damaged(0, "the key envelope does not fit the first line")),
    };
    verify_slices_are_equal(&key.commitment(), commitment)
        .map_err(|_| damaged(trailer, "the salt and commitment do not fit the key"))?;
    Ok(key)
}

/// Where the salt starts: as early as lets the first chunk be aligned.
fn trailer_start(envelope_end: usize) -> usize {
    (envelope_end + TRAILER_LEN).next_multiple_of(HEADER_ALIGN) - TRAILER_LEN
}

/// The suite, and where the envelope lies.
pub(super) fn outline(start: &[u8]) -> Result<(Suite, Range<usize>), HeaderError> {
    let suite = parse_intro(start)?;
    let intro_len = intro(suite).len();
    let len = start[intro_len..].first_chunk().ok_or(cut_short(start))?;
    let len = u32::from_be_bytes(*len) as usize;
    if len > MAX_ENVELOPE_LEN {
        return Err(damaged(intro_len, "the key envelope is longer than 1 MiB"));
    }
    let envelope_start = intro_len + size_of::<u32>();
    Ok((suite, envelope_start..envelope_start + len))
}

fn parse_intro(start: &[u8]) -> Result<Suite, HeaderError> {
    if !start.starts_with(MAGIC.as_bytes()) {
        let is_cut = MAGIC.as_bytes().starts_with(start);
        return Err(if is_cut { cut_short(start) } else { HeaderError::UnknownFormat });
    }
    let Some(end) = start.iter().take(MAX_INTRO_LEN).position(|&byte| byte == b'\n') else {
        let is_cut = start.len() < MAX_INTRO_LEN;
        return Err(if is_cut {
            cut_short(start)
        } else {
            damaged(0, "the first line has no end")
        });
    };
    let line = String::from_utf8_lossy(&start[MAGIC.len()..end]);
    if line.ends_with('\r') {
        return Err(HeaderError::line_ends_converted(end - 1));
    }
    match line.split_once(' ').unwrap_or((&line, "")) {
        (VERSION, name) => Suite::from_name(name).ok_or(HeaderError::UnknownSuite(name.into())),
        (version, _) => Err(HeaderError::UnknownVersion(version.into())),
    }
}

fn cut_short(header: &[u8]) -> HeaderError {
    HeaderError::cut_short(header.len())
}

fn damaged(offset: usize, what: &'static str) -> HeaderError {
    HeaderError::damaged(offset, what)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Identity, Key, KeyKind, Passphrase};

    fn key_pair(kind: KeyKind) -> (Recipients, Identities) {
        let identity = Identity::generate(kind);
        let mut recipients = Recipients::default();
        recipients.add(&identity.recipient()).unwrap();
        (recipients, identity.into())
    }

    /// A well-formed header around any envelope.
    fn header_around(envelope: &[u8], key: &PayloadKey) -> Vec<u8> {
        let len = (envelope.len() as u32).to_be_bytes();
        let mut header = [intro(key.suite).as_bytes(), &len, envelope].concat();
        header.resize(trailer_start(header.len()), 0);
        [&header[..], &key.salt, &key.commitment()].concat()
    }

    #[test]
    fn every_byte_of_a_header_is_checked() {
        let (recipients, identities) = key_pair(KeyKind::Classic);
        let key = PayloadKey::random(Suite::Blowfish);
        let header = seal_header(&key, &recipients).unwrap();
        assert_eq!(header_len(&header), Ok(header.len()));
        assert_eq!(open_header(&header, &identities).unwrap().to_bytes(), key.to_bytes());
        for at in 0..header.len() {
            let mut flipped = header.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(open_header(&flipped, &identities).is_err(), "flipped byte {at}");
            assert!(open_header(&header[..at], &identities).is_err(), "cut at {at}");
        }
    }

    #[test]
    fn padding_is_the_least_that_aligns() {
        for (envelope_end, header_len) in [(100, 4096), (4040, 4096), (4041, 8192)] {
            assert_eq!(trailer_start(envelope_end) + TRAILER_LEN, header_len);
        }
    }

    #[test]
    fn an_envelope_must_hold_this_intro_a_key_and_known_flags() {
        let (recipients, identities) = key_pair(KeyKind::Classic);
        let key = PayloadKey::random(Suite::Des);
        let open = |suite, flags: &[u8]| {
            let secret = [intro(suite).as_bytes(), &key.file_key[..], flags].concat();
            let envelope = envelope::seal(&recipients, &secret).unwrap();
            open_header(&header_around(&envelope, &key), &identities).map(|_| ())
        };
        assert_eq!(open(Suite::Des, &[0]), Ok(()));
        assert_eq!(open(Suite::Des, &[2]), Err(HeaderError::UnknownFlags(2)));
        assert_eq!(open(Suite::Des, &[0x81]), Err(HeaderError::UnknownFlags(0x81)));
        for (suite, flags) in [(Suite::Rc4, &[0][..]), (Suite::Des, &[]), (Suite::Des, &[0, 0])] {
            assert!(matches!(open(suite, flags), Err(HeaderError::Damaged { .. })));
        }
    }

    #[test]
    fn strangers_and_future_files_are_named() {
        let cases: [(&[u8], _); 3] = [
            (b"hello", HeaderError::UnknownFormat),
            (b"shoal/v2 des\n", HeaderError::UnknownVersion("v2".into())),
            (b"shoal/v1 serpent\n", HeaderError::UnknownSuite("serpent".into())),
        ];
        for (start, error) in cases {
            assert_eq!(header_len(start), Err(error));
        }
        let too_long = header_len(b"shoal/v1 des\n\0\x10\0\x01");
        assert!(matches!(too_long, Err(HeaderError::Damaged { offset: 13, .. })));
    }

    #[test]
    fn scrypt_is_written_at_18_and_refused_above_22() {
        let passphrase = Passphrase::new("correct horse").unwrap();
        let key = PayloadKey::random(Suite::default());
        let mut header =
            seal_header(&key, &Recipients::from_passphrase(passphrase.clone())).unwrap();
        let factor = header.windows(4).position(|window| window == b" 18\n").unwrap() + 1;
        header[factor..][..2].copy_from_slice(b"23");
        let identities = Identities::from_passphrase(passphrase);
        assert_eq!(open_header(&header, &identities).unwrap_err(), HeaderError::ExcessiveWork(23));
    }

    #[test]
    fn the_longest_header_that_is_written_can_be_opened() {
        let (mut recipients, _) = key_pair(KeyKind::PostQuantum);
        let stranger = Identity::generate(KeyKind::PostQuantum).recipient();
        let ours = Identity::generate(KeyKind::PostQuantum);
        (0..648).for_each(|_| recipients.add(&stranger).unwrap());
        recipients.add(&ours.recipient()).unwrap();
        let key = PayloadKey::random(Suite::default());
        let header = seal_header(&key, &recipients).unwrap();
        let identities = ours.into();
        assert_eq!(open_header(&header, &identities).unwrap().to_bytes(), key.to_bytes());

        (0..50).for_each(|_| recipients.add(&stranger).unwrap());
        assert_eq!(seal_header(&key, &recipients), Err(KeyError::HeaderTooLong(1)));
    }

    #[test]
    fn a_mebibyte_of_empty_stanzas_is_refused() {
        let mut envelope = b"age-encryption.org/v1\n".to_vec();
        envelope.extend(b"-> a\n\n".repeat(170_000));
        envelope.extend(format!("--- {}\n{}", "A".repeat(43), "0".repeat(32)).bytes());
        let header = header_around(&envelope, &PayloadKey::random(Suite::default()));
        let (_, identities) = key_pair(KeyKind::Classic);
        assert_eq!(open_header(&header, &identities).unwrap_err(), HeaderError::TooManyStanzas);
    }
}
