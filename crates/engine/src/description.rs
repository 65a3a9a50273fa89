//! A job in a few hundred bytes, from which any one of its units can be run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use shoal_formats::shoal::PayloadKey;
use shoal_formats::{Direction, Identities, Identity, KeyKind, Recipients, envelope};
use zeroize::Zeroizing;

use crate::error::{Name, bad_key};
use crate::io::Stamp;
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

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
        let keys = vec![Identity::generate(KeyKind::PostQuantum)];
        WorkerKey(Identities { keys, passphrase: None })
    }

    /// The public half, for [`Plan::describe`](crate::Plan::describe).
    pub fn recipient(&self) -> String {
        self.0.keys[0].recipient()
    }
}

pub(crate) struct Description {
    pub(crate) key: PayloadKey,
    pub(crate) layout: Layout,
    pub(crate) input_path: PathBuf,
    pub(crate) input_stamp: Stamp,
    pub(crate) temp_path: PathBuf,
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
        let texts = [
            self.input_path.as_os_str().as_bytes(),
            self.temp_path.as_os_str().as_bytes(),
            self.output_name.as_str().as_bytes(),
        ];
        let numbers = [
            u64::from(self.layout.geometry.direction == Direction::Encrypt),
            u64::from(self.is_durable),
            self.layout.input_start,
            self.layout.output_start,
            self.layout.unit_chunks,
        ];
        let mut public = VERSION.as_bytes().to_vec();
        public.extend(numbers.iter().chain(&self.input_stamp.0).flat_map(|n| n.to_be_bytes()));
        for text in texts {
            public.extend((text.len() as u64).to_be_bytes());
            public.extend(text);
        }
        Zeroizing::new([&public[..], &self.key.to_bytes()].concat())
    }

    fn from_bytes(mut rest: &[u8]) -> Option<Description> {
        let [encrypts, durable, input_start, output_start, unit_chunks] = take_numbers(&mut rest)?;
        let input_stamp = Stamp(take_numbers(&mut rest)?);
        let input_path = Path::new(OsStr::from_bytes(take_text(&mut rest)?)).into();
        let temp_path = Path::new(OsStr::from_bytes(take_text(&mut rest)?)).into();
        let output_name = Name::new(str::from_utf8(take_text(&mut rest)?).ok()?);
        let key = PayloadKey::from_bytes(rest)?;
        let direction = if encrypts == 1 { Direction::Encrypt } else { Direction::Decrypt };
        let geometry = key.geometry(direction);
        let is_sound = unit_chunks > 0
            && input_start <= input_stamp.len()
            && u32::try_from(output_start).is_ok();
        is_sound.then_some(Description {
            key,
            layout: Layout { geometry, input_start, output_start, unit_chunks },
            input_path,
            input_stamp,
            temp_path,
            output_name,
            is_durable: durable == 1,
        })
    }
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
    use shoal_formats::shoal::Suite;

    use super::*;

    fn description() -> Description {
        let key = PayloadKey::random(Suite::default());
        let geometry = key.geometry(Direction::Decrypt);
        Description {
            key,
            layout: Layout { geometry, input_start: 4096, output_start: 0, unit_chunks: 4 },
            input_path: "/data/in".into(),
            input_stamp: Stamp([5000, 1, 2, 3, 4]),
            temp_path: "/data/.shoal-tmp-1".into(),
            output_name: Name::new("out"),
            is_durable: true,
        }
    }

    #[test]
    fn only_its_worker_can_read_a_description() {
        let (description, worker) = (description(), WorkerKey::generate());
        let sealed = description.seal(&worker.recipient()).unwrap();
        let file_key = &description.key.to_bytes()[..32];
        assert!(!sealed.windows(32).any(|window| window == file_key));
        assert_eq!(Description::open(&sealed, &worker).unwrap().to_bytes(), description.to_bytes());
        assert!(Description::open(&sealed, &WorkerKey::generate()).is_err());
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
