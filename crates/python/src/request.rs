//! Turns the arguments of a job into checked values.

use std::ops::Range;

use pyo3::prelude::*;
use shoal::{Format, Job, Suite, Threads, UnitSize};

use crate::errors::{to_python, usage, warn};
use crate::files::End;
use crate::keys::Keys;
use crate::stamp::Stamp;

pub(crate) struct Request {
    pub(crate) verb: String,
    pub(crate) src: End,
    /// None when verifying.
    pub(crate) dst: Option<End>,
    pub(crate) opening: Keys,
    pub(crate) sealing: Keys,
    pub(crate) settings: Settings,
    pub(crate) threads: Threads,
    pub(crate) force: bool,
    pub(crate) sync: bool,
    pub(crate) progress: Option<Py<PyAny>>,
}

pub(crate) struct Settings {
    format: Option<Format>,
    suite: Option<Suite>,
    armor: bool,
    range: Option<Range<u64>>,
    salvage: bool,
    unit_size: Option<UnitSize>,
}

impl Settings {
    pub(crate) fn apply<'a>(self, job: Job<'a>) -> Job<'a> {
        // A broken suite has been refused already, unless it was allowed.
        let job = job.allow_broken(true).armor(self.armor).salvage(self.salvage);
        let job = self.format.into_iter().fold(job, Job::format);
        let job = self.suite.into_iter().fold(job, Job::suite);
        let job = self.range.into_iter().fold(job, Job::range);
        self.unit_size.into_iter().fold(job, Job::unit_size)
    }
}

impl Request {
    /// Takes a `shoalcrypt._request.Request`.
    pub(crate) fn check(given: &Bound<'_, PyAny>) -> PyResult<Request> {
        let optional = |name| given.getattr(name).map(|value| (!value.is_none()).then_some(value));
        let flag = |name| given.getattr(name)?.is_truthy();
        let verb: String = given.getattr("verb")?.extract()?;
        let (src, dst) = (given.getattr("src")?, given.getattr("dst")?);
        let request = Request {
            src: End::new(src.clone(), "src", "read")?,
            dst: (verb != "verify").then(|| End::new(dst.clone(), "dst", "write")).transpose()?,
            verb,
            settings: Settings {
                format: optional("format")?.map(format).transpose()?,
                suite: optional("cipher")?
                    .map(|name| suite(name, flag("allow_broken")?))
                    .transpose()?,
                armor: flag("armor")?,
                range: optional("range")?.map(range).transpose()?,
                salvage: flag("salvage")?,
                unit_size: optional("unit_size")?.map(unit_size).transpose()?,
            },
            opening: optional("opening")?.map(Keys::identities).transpose()?.unwrap_or_default(),
            sealing: optional("sealing")?.map(Keys::recipients).transpose()?.unwrap_or_default(),
            threads: optional("threads")?.map(threads).transpose()?.unwrap_or_default(),
            force: flag("force")?,
            sync: flag("sync")?,
            progress: optional("progress")?.map(Bound::unbind),
        };
        if matches!(request.src, End::Object(_)) || matches!(request.dst, Some(End::Object(_))) {
            request.check_apart(src, dst)?;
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
        for path in self.opening.files.iter().chain(&self.sealing.files) {
            if is_output(&path.into_pyobject(dst.py())?) {
                return Err(usage("dst is a key file, and is not overwritten"));
            }
        }
        Ok(())
    }
}

/// Warns of a weak suite, and refuses a broken one unless that was allowed.
fn suite(name: Bound<'_, PyAny>, allow_broken: bool) -> PyResult<Suite> {
    let (py, name) = (name.py(), name.extract::<String>()?);
    let suite = shoal_cli::parse_suite(&name).map_err(|it| usage(format!("cipher {it}")))?;
    if let Some(warning) = suite.warning() {
        if suite.is_broken() && !allow_broken {
            return Err(usage(format!("{warning}; allow_broken=True writes it all the same")));
        }
        warn(py, warning)?;
    }
    Ok(suite)
}

fn format(name: Bound<'_, PyAny>) -> PyResult<Format> {
    let name: String = name.extract()?;
    match Format::from_name(&name.to_ascii_lowercase()) {
        Some(format) if !format.is_legacy() => Ok(format),
        Some(_) => Err(usage(format!("that format is asked for with legacy=Legacy({name:?})"))),
        None => Err(usage(format!("format is one of {}, not {name:?}", formats().join(", ")))),
    }
}

/// Each suite's name and whether it is broken, the default first.
#[pyfunction]
pub(crate) fn suites() -> Vec<(&'static str, bool)> {
    Suite::ALL.iter().map(|suite| (suite.name(), suite.is_broken())).collect()
}

/// The authenticated formats, whose names are also their endings, the default first.
#[pyfunction]
pub(crate) fn formats() -> Vec<&'static str> {
    Format::ALL.iter().filter(|format| !format.is_legacy()).map(|format| format.name()).collect()
}

fn range(pair: Bound<'_, PyAny>) -> PyResult<Range<u64>> {
    let expected =
        |_| usage("range is (start, length): whole numbers, or None for all that follows");
    let (start, len): (u64, Option<u64>) = pair.extract().map_err(expected)?;
    Ok(start..start.saturating_add(len.unwrap_or(u64::MAX)))
}

fn threads(count: Bound<'_, PyAny>) -> PyResult<Threads> {
    let count = count.extract().map_err(|_| usage("threads must be a positive int"))?;
    Threads::new(count).map_err(to_python)
}

fn unit_size(size: Bound<'_, PyAny>) -> PyResult<UnitSize> {
    shoal_cli::parse_size(&size.str()?.to_cow()?).map_err(to_python)
}
