//! Decodes key and passphrase files as editors and shells really save them.

use zeroize::Zeroizing;

use crate::KeyError;
use crate::encoding::Encoding;

const BOM: char = '\u{feff}';

/// Converts a file to UTF-8 bytes without a byte order mark.
///
/// What is not text stays invalid UTF-8, and is an error only on a line that is used.
pub(crate) fn to_utf8(file: &[u8]) -> Zeroizing<Vec<u8>> {
    let (encoding, mark_len) = Encoding::marked(file).unwrap_or((Encoding::Utf8, 0));
    let body = &file[mark_len..];
    let unit_from = match encoding {
        Encoding::Utf8 => return Zeroizing::new(body.to_vec()),
        Encoding::Utf16Le => u16::from_le_bytes,
        Encoding::Utf16Be => u16::from_be_bytes,
    };
    const INVALID: u8 = 0xff;
    let (units, odd_byte) = body.as_chunks::<2>();
    // Growing the buffer would leave a copy of the secret behind.
    let mut text = Zeroizing::new(Vec::with_capacity(3 * units.len() + 1));
    for decoded in char::decode_utf16(units.iter().map(|&unit| unit_from(unit))) {
        match decoded {
            Ok(c) => text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(_) => text.push(INVALID),
        }
    }
    text.extend(odd_byte.iter().map(|_| INVALID));
    text
}

/// A NUL is the mark of UTF-16 without a byte order mark, of UTF-32, or of a binary file.
fn as_text(line: &[u8]) -> Result<&str, KeyError> {
    str::from_utf8(line).ok().filter(|line| !line.contains('\0')).ok_or(KeyError::NotText)
}

/// The first line without its LF or CRLF. Other white space is kept.
pub(super) fn first_line(file: &[u8]) -> Result<Zeroizing<String>, KeyError> {
    let text = to_utf8(file);
    let line = match text.iter().position(|&byte| byte == b'\n') {
        // UTF-16 without a mark: the line alone can look like valid text.
        Some(end) if text.get(end + 1) == Some(&0) => return Err(KeyError::NotText),
        Some(end) => text[..end].strip_suffix(b"\r").unwrap_or(&text[..end]),
        None => &text,
    };
    let line = as_text(line)?;
    if line.contains('\r') {
        return Err(KeyError::LoneCarriageReturn);
    }
    Ok(Zeroizing::new(line.to_owned()))
}

/// Parses each line that is more than white space and a comment.
pub(super) fn for_each_key(
    file: &[u8],
    mut parse: impl FnMut(&str) -> Result<(), KeyError>,
) -> Result<(), KeyError> {
    let text = to_utf8(file);
    let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    for (index, line) in text.split(|&byte| byte == line_end).enumerate() {
        // Comments are cut first: a name in one may be in any encoding.
        let before_comment = line.split(|&byte| byte == b'#').next().unwrap_or_default();
        as_text(before_comment)
            .map(trim)
            .and_then(|key| if key.is_empty() { Ok(()) } else { parse(key) })
            .map_err(|error| KeyError::OnLine(index + 1, Box::new(error)))?;
    }
    Ok(())
}

/// The lines of a file that starts with a PEM block, without comments and white space.
pub(super) fn pem(file: &[u8]) -> Option<Zeroizing<String>> {
    let text = to_utf8(file);
    let lines = as_text(&text).ok()?.split(['\n', '\r']).map(trim);
    let mut pem = Zeroizing::new(String::with_capacity(text.len() + 1));
    pem.extend(
        lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .flat_map(|line| [line, "\n"]),
    );
    // Well above the largest key. The `age` crate takes quadratic time to refuse a long one.
    (pem.starts_with("-----BEGIN ") && pem.len() < 32 << 10).then_some(pem)
}

/// Removes white space, and the invisible marks that pasting and joining files leave.
pub(crate) fn trim(key: &str) -> &str {
    key.trim_matches(|c: char| c.is_whitespace() || matches!(c, BOM | '\u{200b}' | '\u{1a}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    fn encodings(text: &str) -> [Vec<u8>; 4] {
        let marked = format!("{BOM}{text}");
        let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order));
        [text.into(), marked.into(), little, big]
    }

    #[test]
    fn first_line_loses_only_its_ending() {
        for ending in ["", "\n", "\r\n", "\nsecond\n", "\r\n\r\n"] {
            for file in encodings(&format!(" pä\tss #🐟 {ending}")) {
                assert_eq!(*first_line(&file).unwrap(), " pä\tss #🐟 ");
            }
        }
        assert_eq!(*first_line(b"pass\n\xff\xff").unwrap(), "pass");
    }

    #[test]
    fn first_line_refuses_what_it_would_have_to_guess() {
        let files: [&[u8]; 6] = [
            b"caf\xe9\n",
            &utf16("pass\n", u16::to_le_bytes),
            &utf16("\u{430}\u{431}\n", u16::to_le_bytes),
            b"\xff\xfe\0\0p\0\0\0",
            b"\xff\xfep\0a",
            b"\xff\xfe\0\xd8",
        ];
        for file in files {
            assert_eq!(first_line(file).unwrap_err(), KeyError::NotText, "{file:?}");
        }
    }

    #[test]
    fn keys_are_found_among_comments_and_spaces() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "# mine\n\n  one\t\n\u{feff}two\u{a0} # laptop\n \n".replace('\n', ending);
            for file in encodings(&text) {
                let mut keys = Vec::new();
                let result = for_each_key(&file, |key| {
                    keys.push(key.to_owned());
                    Ok(())
                });
                assert_eq!((result, keys), (Ok(()), vec!["one".into(), "two".into()]));
            }
        }
    }

    #[test]
    fn errors_name_the_line_and_comments_may_be_latin_1() {
        let error = for_each_key(b"# Ren\xe9\n\nbad", |_| Err(KeyError::NotIdentity)).unwrap_err();
        assert_eq!(error, KeyError::OnLine(3, Box::new(KeyError::NotIdentity)));
    }
}
