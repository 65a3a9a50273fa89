//! Reads the header of an encrypted input, whichever authenticated format it has.

use shoal_formats::{DETECT_LEN, Detected, HeaderError, Payload, Scheme, armor, detect};

use crate::io::Source;
use crate::{Cancel, Format, Identities, Result};

/// A header that has been read, and nothing of which has been checked.
pub(crate) struct Header<'a> {
    pub(crate) format: Format,
    pub(crate) scheme: &'static Scheme,
    pub(crate) is_armored: bool,
    pub(crate) bytes: Vec<u8>,
    source: Source<'a>,
}

impl<'a> Header<'a> {
    /// `wants_part` says that the job can do with the start of a file whose armor is damaged.
    pub(crate) fn read(
        source: Source<'a>,
        wants_part: bool,
        cancel: &Cancel,
    ) -> Result<Header<'a>> {
        let start = source.peek(DETECT_LEN, cancel)?;
        let refuse = |error| Err(source.name().bad_header(error));
        match detect(&start) {
            Some(Detected::Binary(format)) => Header::read_as(format, source, start, cancel),
            Some(Detected::ArmoredAge) => {
                let source =
                    source.decoded(wants_part, cancel, |text| Box::new(armor::decode_age(text)));
                let start = source.peek(DETECT_LEN, cancel)?;
                if detect(&start) != Some(Detected::Binary(Format::Age)) {
                    let what = "the armor does not hold an age file";
                    return Err(source.name().bad_header(HeaderError::Damaged { offset: 0, what }));
                }
                let header = Header::read_as(Format::Age, source, start, cancel)?;
                Ok(Header { is_armored: true, ..header })
            }
            Some(Detected::Foreign(format)) => refuse(HeaderError::OtherFormat(format)),
            None if start.is_empty() => refuse(HeaderError::Empty),
            None => refuse(HeaderError::UnknownFormat),
        }
    }

    fn read_as(
        format: Format,
        source: Source<'a>,
        mut bytes: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Header<'a>> {
        let scheme = Scheme::of(format).expect("only an authenticated format is detected");
        let bad_header = |error| source.name().bad_header(error);
        loop {
            let (len, known) = ((scheme.header_len)(&bytes).map_err(bad_header)?, bytes.len());
            if len <= known {
                bytes.truncate(len);
                return Ok(Header { format, scheme, is_armored: false, bytes, source });
            }
            bytes = source.peek(len, cancel)?;
            if bytes.len() == known {
                return Err(bad_header(HeaderError::cut_short(known)));
            }
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.bytes.len() as u64
    }

    /// Checks the header, and recovers the key of the data.
    pub(crate) fn open(&self, identities: &Identities) -> Result<Payload> {
        let payload = (self.scheme.open_header)(&self.bytes, &identities.0);
        payload.map_err(|error| self.source.name().bad_header(error))
    }

    /// The input, which if it is a stream now stands at the first chunk.
    pub(crate) fn into_source(self) -> Source<'a> {
        self.source.skip_peeked(self.bytes.len());
        self.source
    }
}
