//! The ways in which editors and shells save text.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The byte order marks. Their first bytes tell them apart.
    pub(crate) const MARKS: [(&[u8], Encoding); 3] = [
        (b"\xef\xbb\xbf", Encoding::Utf8),
        (b"\xff\xfe", Encoding::Utf16Le),
        (b"\xfe\xff", Encoding::Utf16Be),
    ];

    /// The encoding of a text that has a byte order mark, and the length of that.
    pub(crate) fn marked(start: &[u8]) -> Option<(Encoding, usize)> {
        let found = Encoding::MARKS.into_iter().find(|(mark, _)| start.starts_with(mark));
        found.map(|(mark, encoding)| (encoding, mark.len()))
    }

    /// The same for a text that is known to be ASCII, whose zeros give UTF-16 away without a mark.
    pub(crate) fn of_ascii(start: &[u8]) -> (Encoding, usize) {
        Encoding::marked(start).unwrap_or(match start {
            [_, 0, _, 0, ..] => (Encoding::Utf16Le, 0),
            [0, _, 0, _, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Utf8, 0),
        })
    }

    pub(crate) fn unit_len(self) -> usize {
        if self == Encoding::Utf8 { 1 } else { 2 }
    }

    /// The character of one unit, or a byte that is not ASCII.
    pub(crate) fn ascii(self, unit: &[u8]) -> u8 {
        match (self, unit) {
            (Encoding::Utf8, &[c])
            | (Encoding::Utf16Le, &[c, 0])
            | (Encoding::Utf16Be, &[0, c]) => c,
            _ => 0xff,
        }
    }
}
