//! The age format, version 1 (c2sp.org/age).
//!
//! Stanzas and keys are the `age` crate's. The chunks are converted here, so that any run of them
//! can be converted alone.

mod header;
mod payload;
mod stream;

use payload::PayloadKey;

use crate::{Ending, Geometry, Outline, Payload, Scheme};

const MAGIC: &str = "age-encryption.org/";

pub(crate) const SCHEME: Scheme = Scheme {
    magic: MAGIC,
    header_len: header::header_len,
    outline: |header| {
        Ok(Outline { cipher: CIPHER_NAME, geometry: GEOMETRY, envelope: 0..header.len() })
    },
    open_header: |header, identities| header::open_header(header, identities).map(Payload::from),
    new_payload: |_| PayloadKey::random().into(),
    payload_from_bytes: |bytes| PayloadKey::from_bytes(bytes).map(Payload::from),
};

/// The name of the format's one cipher.
const CIPHER_NAME: &str = "chacha20-poly1305";

/// The sizes of every age payload.
const GEOMETRY: Geometry =
    Geometry { plain_chunk: 64 << 10, tag: 16, ending: Ending::Marked, ..Geometry::PLAIN };

const FILE_KEY_LEN: usize = 16;
const NONCE_LEN: usize = 16;
