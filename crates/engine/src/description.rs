//! A job in a few hundred bytes, from which any one of its units can be run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use shoal_formats::{Identities, Identity, KeyKind, Payload, Recipients, envelope};
use zeroize::Zeroizing;

use crate::conversion::Conversion;
use crate::error::bad_key;
use crate::io::Stamp;
use crate::layout::{Layout, Window};
use crate::name::Name;
use crate::{Error, ErrorKind, Result, UnitSize};

/// A description is read only by the version that wrote it, so its layout is free to change.
const VERSION: &str = concat!("shoal job ", env!("CARGO_PKG_VERSION"), "\n");

/// A throwaway key pair, with which a [`Worker`](crate::Worker) receives a job.
///
/// A description holds the key of its one file, so it exists outside a process only encrypted.
#[derive(Debug)]
pub struct WorkerKey(Identities);

impl WorkerKey {
    /// A new key. It is post-quantum, since recorded traffic could outlast a classic one.
    pub fn generate() -> WorkerKey {
        WorkerKey(Identity::generate(KeyKind::PostQuantum).into())
    }

    /// The public half, for [`Plan::describe`](crate::Plan::describe).
    pub fn recipient(&self) -> String {
        self.0.recipients().concat()
    }
}

pub(crate) struct Description {
    pub(crate) conversion: Conversion,
    pub(crate) layout: Layout,
    pub(crate) input_len: u64,
    pub(crate) input_name: Name,
    /// False if the job only verifies.
    pub(crate) has_output: bool,
    /// None if the data is shipped.
    pub(crate) files: Option<SharedFiles>,
}

pub(crate) struct SharedFiles {
    pub(crate) input_path: PathBuf,
    pub(crate) input_stamp: Stamp,
    pub(crate) temp_path: Option<PathBuf>,
    pub(crate) output_name: Name,
    pub(crate) is_durable: bool,
}

impl Description {
    pub(crate) fn seal(&self, recipient: &str) -> Result<Vec<u8>> {
        let mut recipients = Recipients::default();
        recipients.add(recipient).map_err(bad_key)?;
        envelope::seal(&recipients, &self.to_bytes()).map_err(bad_key)
    }

    pub(crate) fn open(sealed: &[u8], key: &WorkerKey) -> Result<Description> {
        let refuse =
            |cause| Error::new(ErrorKind::Executor, format!("the job's description {cause}"));
        let bytes = envelope::open(sealed, 0, &key.0)
            .map_err(|_| refuse("is damaged, or is for another worker"))?;
        let body = bytes.strip_prefix(VERSION.as_bytes());
        let body = body.ok_or_else(|| refuse("is from another version of Shoal"))?;
        Description::from_bytes(body).ok_or_else(|| refuse("is not valid"))
    }

    fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let Layout { input_start, output_start, unit_len, window, .. } = self.layout;
        let mut public = VERSION.as_bytes().to_vec();
        put_numbers(&mut public, [input_start, output_start, unit_len, window.start, window.end]);
        put_numbers(
            &mut public,
            [self.input_len, self.has_output.into(), self.files.is_some().into()],
        );
        put_text(&mut public, self.input_name.as_str().as_bytes());
        if let Some(files) = &self.files {
            put_numbers(&mut public, files.input_stamp.0);
            put_numbers(&mut public, [files.is_durable.into()]);
            put_text(&mut public, files.input_path.as_os_str().as_bytes());
            put_text(
                &mut public,
                files.temp_path.clone().unwrap_or_default().as_os_str().as_bytes(),
            );
            put_text(&mut public, files.output_name.as_str().as_bytes());
        }
        let [opening, sealing] = [&self.conversion.opening, &self.conversion.sealing]
            .map(|key| key.as_ref().map(Payload::export).unwrap_or_default());
        put_numbers(&mut public, [opening.len() as u64]);
        Zeroizing::new([&public[..], &opening, &sealing].concat())
    }

    fn from_bytes(mut rest: &[u8]) -> Option<Description> {
        let rest = &mut rest;
        let [input_start, output_start, unit_len, start, end] = take_numbers(rest)?;
        let [input_len, has_output, is_shared] = take_numbers(rest)?;
        let input_name = take_name(rest)?;
        let files = if is_shared == 1 { Some(SharedFiles::from_bytes(rest)?) } else { None };
        let key = |bytes: &[u8]| match bytes {
            [] => Some(None),
            _ => Payload::import(bytes).map(Some),
        };
        let conversion = Conversion { opening: key(take_text(rest)?)?, sealing: key(rest)? };
        let layout = Layout::new(&conversion, input_start, output_start);
        let window = Window { start, end };
        let only_decrypts = conversion.opening.is_some() && conversion.sealing.is_none();
        let is_sound = UnitSize::new(unit_len).is_ok()
            && (window == Window::ALL || only_decrypts && conversion.is_authenticated())
            && !layout.is_serial()
            && unit_len.max(input_len) <= layout.unit_len
            && input_start <= input_len
            && start <= end
            && u32::try_from(output_start).is_ok();
        let layout = Layout { unit_len, window, ..layout };
        let has_output = has_output == 1;
        is_sound.then_some(Description {
            conversion,
            layout,
            input_len,
            input_name,
            has_output,
            files,
        })
    }
}

impl SharedFiles {
    fn from_bytes(rest: &mut &[u8]) -> Option<SharedFiles> {
        let take_path = |rest: &mut &[u8]| Some(PathBuf::from(OsStr::from_bytes(take_text(rest)?)));
        Some(SharedFiles {
            input_stamp: Stamp(take_numbers(rest)?),
            is_durable: take_numbers(rest)? == [1],
            input_path: take_path(rest)?,
            temp_path: Some(take_path(rest)?).filter(|path| !path.as_os_str().is_empty()),
            output_name: take_name(rest)?,
        })
    }
}

fn put_numbers<const N: usize>(bytes: &mut Vec<u8>, numbers: [u64; N]) {
    bytes.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
}

fn put_text(bytes: &mut Vec<u8>, text: &[u8]) {
    put_numbers(bytes, [text.len() as u64]);
    bytes.extend(text);
}

fn take_name(rest: &mut &[u8]) -> Option<Name> {
    str::from_utf8(take_text(rest)?).ok().map(Name::new)
}

fn take_numbers<const N: usize>(rest: &mut &[u8]) -> Option<[u64; N]> {
    let (words, _) = rest.split_off(..8 * N)?.as_chunks();
    Some(std::array::from_fn(|i| u64::from_be_bytes(words[i])))
}

fn take_text<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let [len] = take_numbers(rest)?;
    rest.split_off(..usize::try_from(len).ok()?)
}

#[cfg(test)]
mod tests {
    use shoal_formats::shoal::{PayloadKey, Suite};

    use super::*;

    fn description() -> Description {
        let opening = Some(PayloadKey::random(Suite::default()).into());
        let conversion = Conversion { opening, sealing: None };
        let files = Some(SharedFiles {
            input_path: "/data/in".into(),
            input_stamp: Stamp([5000, 1, 2, 3, 4]),
            temp_path: Some("/data/.shoal-tmp-1".into()),
            output_name: Name::new("out"),
            is_durable: true,
        });
        let layout = Layout::new(&conversion, 4096, 0);
        Description {
            conversion,
            layout,
            input_len: 5000,
            input_name: Name::new("in"),
            has_output: true,
            files,
        }
    }

    #[test]
    fn only_its_worker_can_read_a_description() {
        let (description, worker) = (description(), WorkerKey::generate());
        let sealed = description.seal(&worker.recipient()).unwrap();
        let file_key = &description.conversion.opening.as_ref().unwrap().to_bytes()[..32];
        assert!(!sealed.windows(32).any(|window| window == file_key));
        assert_eq!(Description::open(&sealed, &worker).unwrap().to_bytes(), description.to_bytes());
        assert!(Description::open(&sealed, &WorkerKey::generate()).is_err());
    }

    #[test]
    fn only_a_decryption_may_have_a_range() {
        let is_taken =
            |job: &Description| Description::from_bytes(&job.to_bytes()[VERSION.len()..]).is_some();
        let mut job = description();
        job.layout.window = Window { start: 0, end: 165 };
        assert!(is_taken(&job));
        job.conversion.sealing = job.conversion.opening.take();
        assert!(!is_taken(&job));
    }

    #[test]
    fn a_short_description_or_another_version_is_refused() {
        let bytes = description().to_bytes();
        for len in VERSION.len()..bytes.len() {
            assert!(Description::from_bytes(&bytes[VERSION.len()..len]).is_none(), "{len}");
        }
        let (worker, mut recipients) = (WorkerKey::generate(), Recipients::default());
        recipients.add(&worker.recipient()).unwrap();
        let sealed = envelope::seal(&recipients, b"shoal job 0.0.0\n").unwrap();
        let error = Description::open(&sealed, &worker).err().unwrap();
        assert!(error.to_string().contains("another version"));
    }
}
