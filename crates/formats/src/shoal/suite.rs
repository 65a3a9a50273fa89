//! The suites: their names, their standing, and the cipher behind each.

use std::fmt;

use shoal_ciphers::{Blowfish, Des, TripleDes, Twofish};

use super::keystream::Classic;

/// A cipher together with its way of authenticating chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Suite {
    /// AES-256-GCM, as a Cobblestone-256 message. The one to choose.
    #[default]
    Aes256Gcm,
    /// Twofish with a 256-bit key, in CTR mode, with keyed BLAKE3.
    Twofish,
    /// Blowfish with a 448-bit key, in CTR mode, with keyed BLAKE3.
    Blowfish,
    /// Three-key Triple DES, in CTR mode, with keyed BLAKE3.
    TripleDes,
    /// DES, in CTR mode, with keyed BLAKE3. Broken.
    Des,
    /// RC4 without its first 3,072 bytes, with keyed BLAKE3. Broken.
    Rc4,
}

impl Suite {
    /// Every suite, best first.
    pub const ALL: &[Suite] = &[
        Suite::Aes256Gcm,
        Suite::Twofish,
        Suite::Blowfish,
        Suite::TripleDes,
        Suite::Des,
        Suite::Rc4,
    ];

    /// The name, the standing, and the cipher unless that is AES-GCM.
    fn row(self) -> (&'static str, Standing, Option<Classic>) {
        use Standing::*;
        match self {
            Suite::Aes256Gcm => ("aes-256-gcm", Sound, None),
            Suite::Twofish => ("twofish", Sound, Some(Classic::ctr::<Twofish, 32>())),
            Suite::Blowfish => (
                "blowfish",
                Outdated("blowfish is outdated: it has a 64-bit block"),
                Some(Classic::ctr::<Blowfish, 56>()),
            ),
            Suite::TripleDes => (
                "3des",
                Outdated("3des is outdated: it has a 64-bit block"),
                Some(Classic::ctr::<TripleDes, 24>()),
            ),
            Suite::Des => (
                "des",
                Broken("des is broken: its 56-bit key can be found by search"),
                Some(Classic::ctr::<Des, 8>()),
            ),
            Suite::Rc4 => {
                ("rc4", Broken("rc4 is broken: its keystream is biased"), Some(Classic::RC4))
            }
        }
    }

    /// The name in a file's first line and on the command line.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The suite with exactly this name.
    pub fn from_name(name: &str) -> Option<Suite> {
        Suite::ALL.iter().copied().find(|suite| suite.name() == name)
    }

    /// What someone who writes with this suite should be told.
    pub fn warning(self) -> Option<&'static str> {
        match self.row().1 {
            Standing::Sound => None,
            Standing::Outdated(warning) | Standing::Broken(warning) => Some(warning),
        }
    }

    /// Whether the suite fails to keep data secret. Such a suite is written only on request.
    pub fn is_broken(self) -> bool {
        matches!(self.row().1, Standing::Broken(_))
    }

    /// The cipher of a suite that uses the classic construction.
    pub(super) fn classic(self) -> Option<Classic> {
        self.row().2
    }
}

enum Standing {
    Sound,
    Outdated(&'static str),
    Broken(&'static str),
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
