//! The key of one file's data, whatever its format.

use std::fmt::Debug;
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use crate::{Codec, Direction, Format, Geometry, KeyError, Recipients, Scheme, legacy};

/// All that is needed to convert the data of one file, and of no other. It is wiped on drop.
pub trait Key: Debug + Send + Sync + RefUnwindSafe {
    /// The format of the file.
    fn format(&self) -> Format;

    /// The name of the suite or cipher.
    fn cipher_name(&self) -> &'static str;

    /// The sizes of the payload, when it is converted in `direction`.
    fn geometry(&self, direction: Direction) -> Geometry;

    /// A codec for one thread, on the best kernel at or below `cap`.
    fn codec(&self, direction: Direction, cap: Kernel) -> Box<dyn Codec>;

    /// A header with which `recipients` can open the payload.
    fn seal_header(&self, recipients: &Recipients) -> Result<Vec<u8>, KeyError>;

    /// The secret bytes from which its format makes this key again.
    fn to_bytes(&self) -> Zeroizing<Vec<u8>>;
}

/// The [`Key`] of any format.
#[derive(Clone, Debug)]
pub struct Payload(Arc<dyn Key>);

impl<K: Key + 'static> From<K> for Payload {
    fn from(key: K) -> Payload {
        Payload(Arc::new(key))
    }
}

impl Deref for Payload {
    type Target = dyn Key;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Payload {
    /// The secret bytes from which [`import`](Self::import) makes this key again.
    pub fn export(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([self.format().name().as_bytes(), b" ", &self.to_bytes()].concat())
    }

    /// The inverse of [`export`](Self::export).
    pub fn import(bytes: &[u8]) -> Option<Payload> {
        let mut fields = bytes.splitn(2, |&byte| byte == b' ');
        let format = Format::from_name(str::from_utf8(fields.next()?).ok()?)?;
        match Scheme::of(format) {
            Some(scheme) => (scheme.payload_from_bytes)(fields.next()?),
            None => legacy::PayloadKey::from_bytes(format, fields.next()?).map(Payload::from),
        }
    }
}

/// Not AWS-LC's generator, which spends 50 ms gathering entropy before its first byte.
pub(crate) fn fill_random(bytes: &mut [u8]) {
    getrandom::fill(bytes).expect("the system has random numbers");
}
