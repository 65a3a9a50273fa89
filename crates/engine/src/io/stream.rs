//! Pipes, devices, readers and writers: used in order, and never waited on for long.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::Mutex;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use zeroize::Zeroizing;

use super::terminal::NotText;
use crate::lock::{lock, unlocked};
use crate::name::Name;
use crate::{Error, ErrorKind, Result};

/// The longest that a waiting thread goes without looking whether the job has ended.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Reads until `buffer` is full or the input ends, asking `go_on` before each read.
pub(crate) fn fill(
    reader: &mut dyn Read,
    buffer: &mut [u8],
    name: &Name,
    go_on: impl Fn() -> Result<()>,
) -> Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        go_on()?;
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(read_error(name, error)),
        }
    }
    Ok(filled)
}

/// An error of this crate that a reader passes on, or the reader's own.
fn read_error(name: &Name, error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error: io::Error| name.cannot("read", error))
}

pub(crate) struct InputStream<'a> {
    state: Mutex<Unread<'a>>,
    name: Name,
}

struct Unread<'a> {
    /// Bytes that were put back, and come first.
    held: Zeroizing<Vec<u8>>,
    /// Gone once it has ended: a terminal would wait for more.
    reader: Option<Box<dyn Read + Send + 'a>>,
}

impl<'a> InputStream<'a> {
    pub(super) fn new(reader: Box<dyn Read + Send + 'a>, name: Name) -> InputStream<'a> {
        let unread = Unread { held: Zeroizing::default(), reader: Some(reader) };
        InputStream { state: Mutex::new(unread), name }
    }

    /// Reads until `buffer` is full or the input ends.
    pub(crate) fn fill(&self, buffer: &mut [u8], go_on: impl Fn() -> Result<()>) -> Result<usize> {
        let Unread { held, reader } = &mut *lock(&self.state);
        let (from_held, rest) = buffer.split_at_mut(held.len().min(buffer.len()));
        from_held.copy_from_slice(&held[..from_held.len()]);
        held.drain(..from_held.len());
        let read = reader.as_mut().map_or(Ok(0), |reader| fill(reader, rest, &self.name, go_on))?;
        if read < rest.len() {
            *reader = None;
        }
        Ok(from_held.len() + read)
    }

    /// Makes `data` the next bytes to be read.
    pub(crate) fn put_back(&self, data: &[u8]) {
        let held = &mut lock(&self.state).held;
        *held = Zeroizing::new([data, held].concat());
    }

    pub(super) fn name(&self) -> &Name {
        &self.name
    }
}

pub(crate) struct OutputStream<'a> {
    writer: Mutex<Box<dyn Write + Send + 'a>>,
    /// The file or disk behind the stream, if the job ends by syncing it.
    storage: Option<File>,
    name: Name,
}

impl<'a> OutputStream<'a> {
    pub(super) fn new(
        writer: Box<dyn Write + Send + 'a>,
        storage: Option<File>,
        name: Name,
    ) -> Self {
        OutputStream { writer: Mutex::new(writer), storage, name }
    }

    /// Writes all of `data`, asking `go_on` before each write.
    pub(crate) fn write(&self, mut data: &[u8], go_on: impl Fn() -> Result<()>) -> Result<()> {
        let mut writer = lock(&self.writer);
        while !data.is_empty() {
            go_on()?;
            match writer.write(data) {
                Ok(0) => return Err(self.name.cannot("write", io::ErrorKind::WriteZero)),
                Ok(written) => data = &data[written..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(write_error(&self.name, error)),
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        let mut writer = unlocked(self.writer);
        writer.flush().map_err(|error| write_error(&self.name, error))?;
        let synced = self.storage.map_or(Ok(()), |file| file.sync_all());
        synced.map_err(|error| self.name.cannot("sync", error))
    }
}

pub(super) fn write_error(name: &Name, error: io::Error) -> Error {
    match error.downcast::<NotText>() {
        Ok(not_text) => name.error(ErrorKind::BinaryToTerminal, not_text),
        Err(error) => name.cannot("write", error),
    }
}

/// A descriptor that reports `Interrupted` where it would otherwise wait for input, or fail
/// because another process has made it non-blocking.
pub(super) struct Polled(File);

impl Polled {
    pub(super) fn new(file: File) -> Polled {
        // A pipe's default 64 KiB costs a context switch for every four chunks. This is a hint.
        #[cfg(target_os = "linux")]
        if rustix::pipe::fcntl_getpipe_size(&file).is_ok_and(|size| size < 1 << 20) {
            let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        }
        Polled(file)
    }

    fn wait(&self, until: PollFlags) -> io::Result<()> {
        let timeout = Timespec { tv_sec: 0, tv_nsec: POLL_INTERVAL.subsec_nanos().into() };
        match poll(&mut [PollFd::new(&self.0, until)], Some(&timeout))? {
            0 => Err(io::ErrorKind::Interrupted.into()),
            _ => Ok(()),
        }
    }

    fn retry_when(&self, ready: PollFlags, result: io::Result<usize>) -> io::Result<usize> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                self.wait(ready).and(Err(io::ErrorKind::Interrupted.into()))
            }
            result => result,
        }
    }
}

impl Read for Polled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(PollFlags::IN)?;
        self.retry_when(PollFlags::IN, (&self.0).read(buffer))
    }
}

impl Write for Polled {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.retry_when(PollFlags::OUT, (&self.0).write(data))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
