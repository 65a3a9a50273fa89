//! A job in a few hundred bytes, from which any one of its units can be run.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use shoal_formats::Direction;
use shoal_formats::shoal::PayloadKey;
use zeroize::Zeroizing;

use crate::io::Stamp;
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

/// A description is read only by the version that wrote it, so its layout is free to change.
const VERSION: &str = concat!("shoal job ", env!("CARGO_PKG_VERSION"), "\n");

/// What a [`Worker`](crate::Worker) needs to run units of one job.
///
/// It holds the key of that one file, though never a passphrase or an identity: send it only over
/// an encrypted channel. It is wiped on drop.
#[derive(Clone)]
pub struct Description(Zeroizing<Vec<u8>>);

pub(crate) struct Parts<'a> {
    pub(crate) key: PayloadKey,
    pub(crate) layout: Layout,
    pub(crate) input_path: &'a Path,
    pub(crate) input_stamp: Stamp,
    pub(crate) output_path: &'a Path,
    pub(crate) is_durable: bool,
}

impl Description {
    /// Takes the bytes from [`as_secret_bytes`](Self::as_secret_bytes), in another process.
    pub fn from_bytes(bytes: &[u8]) -> Description {
        Description(Zeroizing::new(bytes.to_vec()))
    }

    /// The bytes to send. They include the file's key.
    pub fn as_secret_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn new(parts: &Parts<'_>) -> Description {
        let Parts { layout, input_stamp, .. } = parts;
        let input_path = parts.input_path.as_os_str().as_bytes();
        let output_path = parts.output_path.as_os_str().as_bytes();
        let numbers = [
            u64::from(layout.geometry.direction == Direction::Encrypt),
            u64::from(parts.is_durable),
            layout.input_start,
            layout.output_start,
            layout.unit_chunks,
            input_path.len() as u64,
            output_path.len() as u64,
        ];
        let (numbers, stamp) = (numbers.map(u64::to_be_bytes), input_stamp.0.map(u64::to_be_bytes));
        let (numbers, stamp) = (numbers.as_flattened(), stamp.as_flattened());
        let key = parts.key.to_bytes();
        let fields = [VERSION.as_bytes(), numbers, stamp, input_path, output_path, &key];
        Description(Zeroizing::new(fields.concat()))
    }

    pub(crate) fn parts(&self) -> Result<Parts<'_>> {
        let refuse =
            |cause| Error::new(ErrorKind::Executor, format!("the job description {cause}"));
        let body = self.0.strip_prefix(VERSION.as_bytes());
        let body = body.ok_or_else(|| refuse("is not from this version of Shoal"))?;
        parse(body).ok_or_else(|| refuse("is damaged"))
    }
}

fn parse(mut rest: &[u8]) -> Option<Parts<'_>> {
    let [encrypts, durable, input_start, output_start, unit_chunks, input_len, output_len] =
        take_numbers(&mut rest)?;
    let input_stamp = Stamp(take_numbers(&mut rest)?);
    let input_path = take_path(&mut rest, input_len)?;
    let output_path = take_path(&mut rest, output_len)?;
    let key = PayloadKey::from_bytes(rest)?;
    let geometry =
        key.geometry(if encrypts == 1 { Direction::Encrypt } else { Direction::Decrypt });
    let layout = Layout { geometry, input_start, output_start, unit_chunks };
    let is_sound =
        unit_chunks > 0 && input_start <= input_stamp.len() && u32::try_from(output_start).is_ok();
    let is_durable = durable == 1;
    is_sound.then_some(Parts { key, layout, input_path, input_stamp, output_path, is_durable })
}

fn take_numbers<const N: usize>(rest: &mut &[u8]) -> Option<[u64; N]> {
    let (words, _) = rest.split_off(..8 * N)?.as_chunks();
    Some(std::array::from_fn(|i| u64::from_be_bytes(words[i])))
}

fn take_path<'a>(rest: &mut &'a [u8], len: u64) -> Option<&'a Path> {
    Some(Path::new(OsStr::from_bytes(rest.split_off(..usize::try_from(len).ok()?)?)))
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Description(..)")
    }
}
