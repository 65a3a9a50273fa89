//! The `.shoal` format, version 1, as `docs/format.md` describes it.

mod aes_gcm;
mod bare;
mod classic;
mod header;
mod keystream;
mod payload;
mod suite;

pub use bare::{BareCipher, bare_cipher};
pub use header::Batch;
pub use payload::PayloadKey;
pub use suite::Suite;

use crate::{Ending, Geometry, Outline, Payload, Scheme};

const MAGIC: &str = "shoal/";

pub(crate) const SCHEME: Scheme = Scheme {
    magic: MAGIC,
    header_len: header::header_len,
    outline: |header| {
        let (suite, envelope) = header::outline(header)?;
        Ok(Outline { cipher: suite.name(), geometry: GEOMETRY, envelope })
    },
    open_header: |header, identities| header::open_header(header, identities).map(Payload::from),
    new_payload: |suite| PayloadKey::random(suite).into(),
    payload_from_bytes: |bytes| PayloadKey::from_bytes(bytes).map(Payload::from),
};

/// The sizes of every payload, whatever its suite.
const GEOMETRY: Geometry = Geometry {
    plain_chunk: CHUNK_LEN as u64,
    tag: TAG_LEN as u64,
    ending: Ending::Short,
    max_len: MAX_CHUNKS * CHUNK_LEN as u64,
    ..Geometry::PLAIN
};

/// Plaintext bytes in a whole chunk.
const CHUNK_LEN: usize = 16 * 1024;
const TAG_LEN: usize = 16;
const MAX_CHUNKS: u64 = 1 << 38;

/// Chunks that share one key of a classic cipher.
const SEGMENT_CHUNKS: u64 = 64;

const KEY_LEN: usize = 32;
const SALT_LEN: usize = 24;
const COMMITMENT_LEN: usize = 32;
