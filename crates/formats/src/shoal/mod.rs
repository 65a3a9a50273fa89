//! The `.shoal` format, version 1, as `docs/format.md` describes it.

mod aes_gcm;
mod bare;
mod chunks;
mod classic;
mod header;
mod keystream;
mod payload;
mod suite;

pub use bare::{BareCipher, bare_cipher};
pub use header::{HEADER_ALIGN, header_len, open_header, seal_header};
pub use payload::PayloadKey;
pub use suite::Suite;

/// Plaintext bytes in a whole chunk.
const CHUNK_LEN: usize = 16 * 1024;
const TAG_LEN: usize = 16;
const SEALED_CHUNK_LEN: usize = CHUNK_LEN + TAG_LEN;
const MAX_CHUNKS: u64 = 1 << 38;

/// Chunks that share one key of a classic cipher.
const SEGMENT_CHUNKS: u64 = 64;

const KEY_LEN: usize = 32;
const SALT_LEN: usize = 24;
const COMMITMENT_LEN: usize = 32;
