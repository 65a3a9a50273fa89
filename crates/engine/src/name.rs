//! What a file is called in messages, and the errors that start with its name.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use shoal_formats::HeaderError;

use crate::{Error, ErrorKind};

/// What a file or stream is called in messages.
#[derive(Clone, Debug)]
pub(crate) struct Name(Arc<str>);

impl Name {
    pub(crate) fn new(name: &str) -> Name {
        Name(name.into())
    }

    /// The path as it is, or quoted and escaped if it could break a line or steer a terminal.
    pub(crate) fn of_path(path: &Path) -> Name {
        // Not by the path's own escaping, which in some versions of Rust takes apostrophes too.
        let is_plain =
            |text: &&str| !text.is_empty() && text.len() + 2 == format!("{text:?}").len();
        Name(path.to_str().filter(is_plain).map_or_else(|| format!("{path:?}").into(), Arc::from))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn error(&self, kind: ErrorKind, cause: impl fmt::Display) -> Error {
        Error::new(kind, format!("{}: {cause}", self.0))
    }

    /// The failure of an `action`, such as "read".
    pub(crate) fn cannot(&self, action: &str, error: impl Into<io::Error>) -> Error {
        let error = error.into();
        let text = error.to_string();
        let cause = match error.kind() {
            io::ErrorKind::BrokenPipe => "the pipe was closed by its reader",
            _ => text.split(" (os error").next().unwrap_or_default(),
        };
        let cause = format!("cannot {action}: {cause}");
        self.error(ErrorKind::Io(error.kind()), cause).with_os_error(error.raw_os_error())
    }

    pub(crate) fn changed(&self) -> Error {
        self.error(ErrorKind::InputChanged, "changed while it was being read")
    }

    pub(crate) fn bad_header(&self, error: HeaderError) -> Error {
        let kind = match error {
            HeaderError::Damaged { offset, .. } => ErrorKind::Damaged { offset },
            HeaderError::NoMatchingKey | HeaderError::WrongPassphrase => ErrorKind::NoMatchingKey,
            HeaderError::NeedsPassphrase => ErrorKind::NeedsPassphrase,
            HeaderError::NeedsIdentity => ErrorKind::NeedsIdentity,
            HeaderError::Plugin(_) => ErrorKind::BadKey,
            _ => ErrorKind::Unsupported,
        };
        self.error(kind, error)
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn a_name_stays_on_one_line_and_cannot_steer_a_terminal() {
        let shown = |bytes: &[u8]| Name::of_path(OsStr::from_bytes(bytes).as_ref()).0.to_string();
        assert_eq!(shown("Zoë's 写真 1.tar".as_bytes()), "Zoë's 写真 1.tar");
        assert_eq!(shown(b"a\nb\x1b[2J"), r#""a\nb\u{1b}[2J""#);
        assert_eq!(shown("a\u{202e}b".as_bytes()), r#""a\u{202e}b""#);
        assert_eq!(shown(b"\xff"), r#""\xFF""#);
        assert_eq!(shown(b""), r#""""#);
    }
}
