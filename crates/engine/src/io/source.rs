//! An input that is open.

use std::io::{self, Read};

use shoal_formats::armor::BadText;

use super::{InputFile, InputStream, not_shareable};
use crate::name::Name;
use crate::{Cancel, ErrorKind, Result};

pub(crate) enum Source<'a> {
    File(InputFile),
    Stream(InputStream<'a>),
}

type Reader<'a> = Box<dyn Read + Send + 'a>;

impl<'a> Source<'a> {
    pub(crate) fn name(&self) -> &Name {
        match self {
            Source::File(file) => file.name(),
            Source::Stream(stream) => stream.name(),
        }
    }

    pub(crate) fn len(&self) -> Option<u64> {
        match self {
            Source::File(file) => Some(file.len()),
            Source::Stream(_) => None,
        }
    }

    /// Fails unless other processes can open this input.
    pub(crate) fn check_shareable(&self) -> Result<()> {
        match self {
            Source::File(file) if file.path().is_some() => Ok(()),
            _ => Err(not_shareable(self.name())),
        }
    }

    /// The first `len` bytes, or all that there are. A stream keeps them.
    pub(crate) fn peek(&self, len: usize, cancel: &Cancel) -> Result<Vec<u8>> {
        let mut start = vec![0; len];
        let read = self.fill(&mut start, 0, cancel)?;
        start.truncate(read);
        if let Source::Stream(stream) = self {
            stream.put_back(&start);
        }
        Ok(start)
    }

    /// Moves a stream past bytes that were peeked at.
    pub(crate) fn skip_peeked(&self, len: usize) {
        if let Source::Stream(stream) = self {
            stream.fill(&mut vec![0; len], || Ok(())).expect("the bytes are held");
        }
    }

    /// The bytes after `position`, where a stream stands. It is read to its end.
    pub(crate) fn len_of_rest(self, position: u64) -> Result<u64> {
        if let Some(len) = self.len() {
            return Ok(len - position);
        }
        let (mut buffer, mut len) = (vec![0; 1 << 20], 0);
        while let read @ 1.. = self.fill(&mut buffer, 0, &Cancel::new())? {
            len += read as u64;
        }
        Ok(len)
    }

    /// The stream of bytes that `decode` finds in this text. If `ends_at_fault`, bad text is taken
    /// for the end, so that the chunks before it can be had.
    pub(crate) fn decoded(
        self,
        ends_at_fault: bool,
        cancel: &Cancel,
        decode: impl FnOnce(Reader<'a>) -> Reader<'a>,
    ) -> Source<'a> {
        let name = self.name().clone();
        let decoder =
            decode(Box::new(InOrder { source: self, position: 0, cancel: cancel.clone() }));
        let decoded = Decoded { decoder, ends_at_fault, position: 0, name: name.clone() };
        Source::Stream(InputStream::new(Box::new(decoded), name))
    }

    /// Reads from `position`, where a stream stands, until `buffer` is full or the input ends.
    fn fill(&self, buffer: &mut [u8], position: u64, cancel: &Cancel) -> Result<usize> {
        match self {
            Source::File(file) => {
                let len = (file.len() - position).min(buffer.len() as u64) as usize;
                file.read_at(&mut buffer[..len], position).map(|()| len)
            }
            Source::Stream(stream) => stream.fill(buffer, || cancel.check()),
        }
    }
}

/// A source as a reader that is never interrupted, since a decoder would not look at `cancel`.
struct InOrder<'a> {
    source: Source<'a>,
    position: u64,
    cancel: Cancel,
}

impl Read for InOrder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cancel.check()?;
        let read = self.source.fill(buffer, self.position, &self.cancel)?;
        self.position += read as u64;
        Ok(read)
    }
}

/// Gives a decoder's complaint its place in the decoded bytes.
struct Decoded<'a> {
    decoder: Reader<'a>,
    ends_at_fault: bool,
    position: u64,
    name: Name,
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, offset) = (self.decoder.read(buffer), self.position);
        match read.map_err(io::Error::downcast::<BadText>) {
            Ok(read) => {
                self.position += read as u64;
                Ok(read)
            }
            Err(Ok(_)) if self.ends_at_fault => Ok(0),
            Err(Ok(what)) => {
                let cause = format!("damaged or truncated at byte {offset}: {what}");
                Err(self.name.error(ErrorKind::Damaged { offset }, cause).into())
            }
            Err(Err(error)) => Err(error),
        }
    }
}
