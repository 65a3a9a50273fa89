//! Headers, keys and chunks. Bytes in, bytes out: no files and no threads.
//!
//! This crate is internal to Shoal. The stable Rust API is the `shoal` crate.

#![forbid(unsafe_code)]

mod age_v1;
pub mod armor;
mod chunks;
mod codec;
mod detect;
mod encoding;
pub mod envelope;
mod error;
mod format;
mod keys;
pub mod legacy;
mod payload;
pub mod shoal;

pub use codec::{BadChunk, Codec, Direction, Ending, Geometry};
pub use detect::{DETECT_LEN, Detected, Foreign, detect};
pub use error::{HeaderError, KeyError, NoMemory};
pub use format::{Format, Outline, Scheme};
pub use keys::{Identities, Identity, KeyKind, Passphrase, Prompter, Recipients, holds_secret_key};
pub use payload::{Key, Payload};
