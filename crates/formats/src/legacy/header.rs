//! `Salted__` and the salt, and the formats that are mistaken for it.

use crate::{DETECT_LEN, Detected, Format, detect};

pub(super) const MAGIC: &[u8] = b"Salted__";
pub(super) const SALT_LEN: usize = 8;
pub(super) const MAX_SALT_LEN: usize = 16;

/// What a file looks like instead, with the command that opens it.
pub(super) fn identify_stranger(start: &[u8]) -> Option<String> {
    let own = |format: Format| {
        Some(format!("a file in the {} format, which needs no --format", format.name()))
    };
    match detect(&start[..start.len().min(DETECT_LEN)])? {
        Detected::Binary(format) => own(format),
        Detected::ArmoredAge => own(Format::Age),
        Detected::Foreign(format) if format.name == Format::Openssl.name() => None,
        Detected::Foreign(format) => {
            Some(format!("the output of {}, which `{}` opens", format.tool, format.opener))
        }
    }
}
