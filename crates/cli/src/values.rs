//! Parsers for the values of flags.

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use shoal::{ErrorKind, Format, Output, Suite, Threads, UnitSize};

type Parsed<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub(crate) fn suite() -> impl TypedValueParser<Value = Suite> {
    PossibleValuesParser::new(Suite::ALL.iter().map(|suite| suite.name()))
        .try_map(|name| parse_suite(&name))
}

/// The suite with this name in either case, or the end of a sentence that starts with its flag.
pub fn parse_suite(name: &str) -> Result<Suite, String> {
    let unknown = || format!("is one of {}, not {name:?}", suite_names(|_| true));
    Suite::from_name(&name.to_ascii_lowercase()).ok_or_else(unknown)
}

pub(crate) fn suite_names(is_wanted: fn(Suite) -> bool) -> String {
    let wanted = Suite::ALL.iter().filter(|&&suite| is_wanted(suite));
    wanted.map(|suite| suite.name()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(|name| Format::from_name(&name.to_ascii_lowercase()).ok_or("not a format"))
}

/// A range such as `1GiB:4096`, or `1GiB:` for all the rest.
pub fn parse_range(text: &str) -> Result<Range<u64>, &'static str> {
    let range = text.split_once(':').and_then(|(start, len)| {
        let len = if len.trim().is_empty() { u64::MAX } else { bytes(len)? };
        bytes(start).map(|start| start..start.saturating_add(len))
    });
    range.ok_or("expected START:LENGTH in bytes, such as 1GiB:4096")
}

pub(crate) fn threads(text: &str) -> Parsed<Threads> {
    Ok(Threads::new(text.trim().parse().map_err(|_| "expected a whole number")?)?)
}

/// A unit size such as `4MiB`.
pub fn parse_size(text: &str) -> shoal::Result<UnitSize> {
    let expected = "a unit size is a whole number and a unit, such as 4MiB";
    UnitSize::new(bytes(text).ok_or(shoal::Error::new(ErrorKind::InvalidSetting, expected))?)
}

/// As in `dd`: `K` and `KiB` are 1,024 bytes, and `KB` is 1,000.
fn bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let scale = match unit.trim_start().as_bytes() {
        b"" | b"b" => 1,
        [prefix, suffix @ ..] => {
            let power = b"kmgt".iter().position(|letter| letter == prefix)? as u32 + 1;
            match suffix {
                b"" | b"ib" => 1024_u64.pow(power),
                b"b" => 1000_u64.pow(power),
                _ => return None,
            }
        }
    };
    number.parse::<u64>().ok()?.checked_mul(scale)
}

/// Whether `path` stands for standard input.
pub(crate) fn is_stdin(path: &Path) -> bool {
    ["-", "/dev/stdin"].map(Path::new).contains(&path)
}

/// Whether `path` stands for standard output.
pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || Output::file(path).is_stdout()
}

#[test]
fn sizes_are_read_as_dd_reads_them() {
    for text in ["4MiB", "4M", " 4 mib ", "4096k", "4194304", "4194304B"] {
        assert_eq!(bytes(text), Some(4 << 20), "{text}");
    }
    assert_eq!(bytes("10MB"), Some(10_000_000));
    for text in ["", "MiB", "-4M", "1.5M", "4X", "4Mi", "4é", "99999999999T"] {
        assert_eq!(bytes(text), None, "{text}");
    }
}
