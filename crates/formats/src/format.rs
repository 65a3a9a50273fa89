//! The formats: their names, and what reads and writes the header of each authenticated one.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::shoal::Suite;
use crate::{Geometry, HeaderError, Identities, Payload, age_v1, shoal};

/// A format that can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Shoal's own, with a choice of [`Suite`].
    #[default]
    Shoal,
    /// The age format, version 1.
    Age,
    /// That of `openssl enc`. It is not authenticated.
    Openssl,
    /// Ciphertext and nothing else. It is not authenticated.
    Raw,
}

impl Format {
    /// Every format.
    pub const ALL: &[Format] = &[Format::Shoal, Format::Age, Format::Openssl, Format::Raw];

    fn row(self) -> (&'static str, Option<&'static Scheme>) {
        match self {
            Format::Shoal => ("shoal", Some(&shoal::SCHEME)),
            Format::Age => ("age", Some(&age_v1::SCHEME)),
            Format::Openssl => ("openssl", None),
            Format::Raw => ("raw", None),
        }
    }

    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// Whether it is one of the legacy formats, which are not authenticated.
    pub fn is_legacy(self) -> bool {
        self.row().1.is_none()
    }

    /// The format with exactly this name.
    pub fn from_name(name: &str) -> Option<Format> {
        Format::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// What a file's name ends in, after a dot.
    fn ending(self) -> &'static str {
        if self.is_legacy() { "enc" } else { self.name() }
    }

    /// `path` with this format's ending added.
    #[doc(hidden)]
    pub fn with_ending(self, path: &Path) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{}", self.ending()));
        name.into()
    }

    /// `path` without its ending, if that is some format's and leaves the name of a file.
    #[doc(hidden)]
    pub fn without_ending(path: &Path) -> Option<PathBuf> {
        let (stem, ending) = (path.file_stem()?, path.extension()?);
        let is_known =
            Format::ALL.iter().any(|format| ending.eq_ignore_ascii_case(format.ending()));
        (is_known && stem != "." && stem != "..").then(|| path.with_file_name(stem))
    }
}

/// All that the engine needs of an authenticated format, until it has a [`Payload`].
pub struct Scheme {
    /// How every file starts.
    pub(crate) magic: &'static str,
    /// The length of the header, from the start of a file. If that is more than was given, ask
    /// again with that much: it may be only a guess.
    pub header_len: fn(&[u8]) -> Result<usize, HeaderError>,
    /// What a header says without a key.
    pub outline: fn(&[u8]) -> Result<Outline, HeaderError>,
    /// Checks a header, and recovers the key of the data.
    pub open_header: fn(&[u8], &Identities) -> Result<Payload, HeaderError>,
    /// A fresh key. A format that has one cipher ignores the suite.
    pub new_payload: fn(Suite) -> Payload,
    /// The inverse of [`Key::to_bytes`](crate::Key::to_bytes).
    pub(crate) payload_from_bytes: fn(&[u8]) -> Option<Payload>,
}

impl Scheme {
    /// None for a legacy format, which has no header that tells how to open it.
    pub fn of(format: Format) -> Option<&'static Scheme> {
        format.row().1
    }
}

/// What a header says about its file. None of it has been authenticated.
pub struct Outline {
    /// The suite or cipher.
    pub cipher: &'static str,
    /// The sizes of the payload.
    pub geometry: Geometry,
    /// Where the age header that wraps the key lies.
    pub envelope: Range<usize>,
}
