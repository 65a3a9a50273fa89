//! What a job does to each file, and the keys and headers that follow from that.

use std::sync::{Arc, OnceLock};

use shoal_formats::shoal::Batch;
use shoal_formats::{Payload, Scheme};

use crate::error::bad_key;
use crate::layout::Window;
use crate::{
    Error, ErrorKind, Format, Identities, Notice, Output, Recipients, Result, Suite, UnitSize,
};

#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    Encrypt(&'a Recipients),
    Decrypt(&'a Identities),
    Verify(&'a Identities),
    Convert(&'a Identities, &'a Recipients),
    Rekey(&'a Identities, &'a Recipients),
}

#[derive(Clone)]
pub(crate) struct Recipe<'a> {
    pub(crate) task: Task<'a>,
    pub(crate) format: Option<Format>,
    pub(super) suite: Option<Suite>,
    pub(super) allows_broken: bool,
    pub(super) is_armored: bool,
    pub(super) window: Option<Window>,
    pub(super) salvages: bool,
    pub(super) unit_size: Option<UnitSize>,
    /// The envelope that the files of a folder share, if it is to a passphrase.
    pub(super) batch: Option<Arc<OnceLock<Result<Batch>>>>,
}

impl<'a> Recipe<'a> {
    pub(super) fn new(task: Task<'a>) -> Recipe<'a> {
        Recipe {
            task,
            format: None,
            suite: None,
            allows_broken: false,
            is_armored: false,
            window: None,
            salvages: false,
            unit_size: None,
            batch: None,
        }
    }

    /// This recipe with its format decided, if its settings fit each other.
    pub(super) fn settled(&self, output: &Output<'_>, is_folder: bool) -> Result<Recipe<'a>> {
        self.with_legacy_settled(output)?.with_format_settled(output, is_folder)
    }

    fn with_format_settled(&self, output: &Output<'_>, is_folder: bool) -> Result<Recipe<'a>> {
        let refuse = |cause: &str| Err(Error::new(ErrorKind::InvalidSetting, cause));
        if self.window.is_some() || self.salvages {
            if !matches!(self.task, Task::Decrypt(_)) {
                return refuse("only decryption takes a range or salvages");
            } else if is_folder && self.window.is_some() {
                return refuse("a range is taken from one file, not from a directory");
            }
        }
        let by_ending = output.format_by_ending();
        let format = match by_ending {
            Some(Format::Shoal) => self.format,
            _ => self.format.or(by_ending).or(self.is_armored.then_some(Format::Age)),
        };
        let (Task::Encrypt(to) | Task::Convert(_, to)) = self.task else {
            return Ok(Recipe { format, ..self.clone() });
        };
        let format = format.unwrap_or_default();
        match (format, self.suite) {
            _ if self.is_armored && !has_armor(format) => return Err(no_armor(format)),
            (_, Some(suite)) if format != Format::Shoal => {
                let cause = format!(
                    "{suite} is a suite of .shoal files: an {} file has no choice",
                    format.name()
                );
                return Err(output.name().error(ErrorKind::InvalidSetting, cause));
            }
            (_, Some(suite)) if suite.is_broken() && !self.allows_broken => {
                return Err(Error::new(
                    ErrorKind::BrokenSuite,
                    suite.warning().unwrap_or_default(),
                ));
            }
            _ => {}
        }
        let batch = (is_folder && to.0.passphrase().is_some()).then(Arc::default);
        Ok(Recipe { format: Some(format), batch, ..self.clone() })
    }

    /// Only new `.shoal` files can share an envelope.
    pub(super) fn folder_warning(&self) -> Option<Notice> {
        let to = match self.task {
            Task::Encrypt(to) | Task::Convert(_, to) if self.format != Some(Format::Shoal) => to,
            Task::Rekey(_, to) => to,
            _ => return None,
        };
        let warning = "each file needs its own run of scrypt, which is slow; a recipient is not";
        to.0.passphrase().map(|_| Notice::Warning(warning.into()))
    }

    /// The key and the header of a new file.
    pub(super) fn new_payload(&self, recipients: &Recipients) -> Result<(Payload, Vec<u8>)> {
        let suite = self.suite.unwrap_or_default();
        let format = self.format.unwrap_or_default();
        let Some(scheme) = Scheme::of(format) else { return self.new_legacy_payload() };
        if let (Format::Shoal, Some(batch)) = (format, &self.batch) {
            let batch = batch.get_or_init(|| Batch::new(suite, &recipients.0).map_err(bad_key));
            let (key, header) = batch.as_ref().map_err(Error::clone)?.next_file();
            return Ok((key.into(), header));
        }
        let payload = (scheme.new_payload)(suite);
        let header = payload.seal_header(&recipients.0).map_err(bad_key)?;
        Ok((payload, header))
    }

    /// A new header for the data of `payload`.
    pub(super) fn rekeyed(&self, payload: &Payload, recipients: &Recipients) -> Result<Vec<u8>> {
        let is = payload.format().name();
        let refuse = |cause: String| Err(Error::new(ErrorKind::InvalidSetting, cause));
        match self.format.map(Format::name) {
            _ if self.is_armored && !has_armor(payload.format()) => Err(no_armor(payload.format())),
            Some(wanted) if wanted != is => {
                refuse(format!("rekeying keeps the {is} format: converting changes it to {wanted}"))
            }
            _ => payload.seal_header(&recipients.0).map_err(bad_key),
        }
    }
}

fn has_armor(format: Format) -> bool {
    format == Format::Age || format.is_legacy()
}

fn no_armor(format: Format) -> Error {
    let message = format!("a .{} file has no armor; an age file can have it", format.name());
    Error::new(ErrorKind::InvalidSetting, message)
}
