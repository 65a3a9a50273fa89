//! Turns the arguments of `encrypt` or `decrypt` into checked values.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;
use shoal::{Passphrase, Suite, Threads, UnitSize};

use crate::errors::{to_python, usage};
use crate::files::End;
use crate::stamp::Stamp;

pub(crate) struct Request {
    pub(crate) src: End,
    pub(crate) dst: End,
    /// None means to decrypt.
    pub(crate) suite: Option<Suite>,
    pub(crate) recipients: Vec<String>,
    pub(crate) key_files: Vec<PathBuf>,
    pub(crate) passphrase: Option<Passphrase>,
    pub(crate) threads: Threads,
    pub(crate) unit_size: Option<UnitSize>,
    pub(crate) force: bool,
    pub(crate) sync: bool,
    pub(crate) progress: Option<Py<PyAny>>,
}

impl Request {
    /// Takes a `shoalcrypt._api.Request`.
    pub(crate) fn check(given: &Bound<'_, PyAny>) -> PyResult<Request> {
        let optional = |name| given.getattr(name).map(|value| (!value.is_none()).then_some(value));
        let mut request = Request {
            src: End::new(given.getattr("src")?, "src", "read")?,
            dst: End::new(given.getattr("dst")?, "dst", "write")?,
            suite: optional("writing")?.map(suite).transpose()?,
            recipients: Vec::new(),
            key_files: Vec::new(),
            passphrase: optional("passphrase")?.map(passphrase).transpose()?,
            threads: optional("threads")?.map(threads).transpose()?.unwrap_or_default(),
            unit_size: optional("unit_size")?.map(unit_size).transpose()?,
            force: given.getattr("force")?.is_truthy()?,
            sync: given.getattr("sync")?.is_truthy()?,
            progress: optional("progress")?.map(Bound::unbind),
        };
        match optional("keys")? {
            Some(key) if key.extract::<PathBuf>().is_ok() => request.add_key(&key)?,
            Some(keys) => keys.try_iter()?.try_for_each(|key| request.add_key(&key?))?,
            None => {}
        }
        if request.passphrase.is_none() && request.recipients.len() + request.key_files.len() == 0 {
            let keys = if request.suite.is_some() { "recipients" } else { "identities" };
            return Err(usage(format!("give {keys} or a passphrase")));
        }
        if matches!(request.src, End::Object(_)) || matches!(request.dst, End::Object(_)) {
            request.check_apart(given.getattr("src")?, given.getattr("dst")?)?;
        }
        Ok(request)
    }

    fn check_apart(&self, src: Bound<'_, PyAny>, dst: Bound<'_, PyAny>) -> PyResult<()> {
        let Some(output) = Stamp::of(&dst) else { return Ok(()) };
        let is_output =
            |file: &Bound<'_, PyAny>| Stamp::of(file).is_some_and(|s| s.is_same_file(output));
        if is_output(&src) {
            return Err(usage("dst is the input, and is not overwritten"));
        }
        for path in &self.key_files {
            if is_output(&path.into_pyobject(dst.py())?) {
                return Err(usage("dst is a key file, and is not overwritten"));
            }
        }
        Ok(())
    }

    fn add_key(&mut self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        if self.suite.is_some() && key.is_instance_of::<PyString>() {
            self.recipients.push(key.extract()?);
        } else {
            self.key_files.push(key.extract()?);
        }
        Ok(())
    }
}

/// Warns of a weak suite, and refuses a broken one unless that was allowed.
fn suite(writing: Bound<'_, PyAny>) -> PyResult<Suite> {
    let (name, allow_broken): (String, bool) = writing.extract()?;
    let suite = Suite::from_name(&name.to_ascii_lowercase()).ok_or_else(|| {
        let names: Vec<_> = Suite::ALL.iter().map(|suite| suite.name()).collect();
        usage(format!("cipher is one of {}, not {name:?}", names.join(", ")))
    })?;
    if let Some(warning) = suite.warning() {
        if suite.is_broken() && !allow_broken {
            return Err(usage(format!("{warning}; allow_broken=True writes it all the same")));
        }
        const CALLER_OF_ENCRYPT: u8 = 3;
        let arguments = (warning, writing.py().get_type::<PyUserWarning>(), CALLER_OF_ENCRYPT);
        writing.py().import("warnings")?.call_method1("warn", arguments)?;
    }
    Ok(suite)
}

fn passphrase(text: Bound<'_, PyAny>) -> PyResult<Passphrase> {
    // Python's own error for text that is not Unicode would carry the text.
    let text: PyBackedStr =
        text.extract().map_err(|_| PyTypeError::new_err("passphrase must be a Unicode str"))?;
    Passphrase::new(&text).map_err(to_python)
}

fn threads(count: Bound<'_, PyAny>) -> PyResult<Threads> {
    let count = count.extract().map_err(|_| usage("threads must be a positive int"))?;
    Threads::new(count).map_err(to_python)
}

fn unit_size(size: Bound<'_, PyAny>) -> PyResult<UnitSize> {
    shoal_cli::parse_size(&size.str()?.to_cow()?).map_err(to_python)
}
