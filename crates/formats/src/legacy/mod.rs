//! The output of `openssl enc`, and raw ciphertext. Neither is authenticated.
//!
//! Neither records its cipher, so a [`Recipe`] holds what the user knows. Opening a file with it
//! finds the rest, from a [`Sample`].

mod algorithms;
pub mod base64;
mod cipher;
mod codec;
mod derive;
mod error;
mod header;
mod key;
mod padding;
mod payload;
mod recipe;
mod search;
mod settings;
mod spellings;

pub use cipher::Cipher;
pub use codec::Fault;
pub use derive::Digest;
pub use error::{OpenError, SettingError};
pub use key::{GivenKey, parse_hex};
pub use padding::Padding;
pub use payload::PayloadKey;
pub use recipe::{Match, Opened, Recipe, Secret};
pub use search::Sample;
pub use settings::Settings;
pub use spellings::Spellings;
