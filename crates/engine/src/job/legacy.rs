//! Planning for `openssl enc` files and raw ciphertext.

use std::io::{self, Read};

use shoal_ciphers::Kernel;
use shoal_formats::Payload;
use shoal_formats::legacy::base64::{self, Base64Error, Spelled};
use shoal_formats::legacy::{self, Match, OpenError, Sample};

use super::single::Keyed;
use super::{Recipe, Task, Watchers};
use crate::error::bad_kernel;
use crate::io::Source;
use crate::name::Name;
use crate::{Cancel, Error, ErrorKind, Format, Notice, Output, Result};

impl<'a> Recipe<'a> {
    /// What opens the input, if that is not authenticated.
    pub(super) fn legacy_input(&self) -> Option<&'a legacy::Recipe> {
        match self.task {
            Task::Encrypt(_) => None,
            Task::Decrypt(with)
            | Task::Verify(with)
            | Task::Convert(with, _)
            | Task::Rekey(with, _) => with.1.as_ref(),
        }
    }

    /// What writes the output, if that is not authenticated.
    pub(super) fn legacy_output(&self) -> Option<&'a legacy::Recipe> {
        match self.task {
            Task::Decrypt(_) | Task::Verify(_) => None,
            Task::Encrypt(to) | Task::Convert(_, to) | Task::Rekey(_, to) => to.1.as_ref(),
        }
    }

    /// This recipe with the format of any legacy recipients, if the job can be done with them.
    pub(super) fn with_legacy_settled(&self, output: &Output<'_>) -> Result<Recipe<'a>> {
        let refuse = |cause: &str| Err(Error::new(ErrorKind::InvalidSetting, cause));
        if let Some(from) = self.legacy_input().map(|recipe| recipe.format().name()) {
            let cause = match self.task {
                Task::Verify(_) => Some("cannot be verified: it is not authenticated"),
                Task::Rekey(..) => Some("cannot be rekeyed, only converted"),
                _ if self.window.is_some() || self.salvages => Some("is decrypted only whole"),
                _ => None,
            };
            cause.map_or(Ok(()), |cause| {
                Err(Error::new(ErrorKind::InvalidSetting, format!("the {from} format {cause}")))
            })?;
        }
        let to = self.legacy_output();
        let own_format = to.map(legacy::Recipe::format);
        let format = self.format.or(own_format);
        match self.task {
            Task::Decrypt(_) | Task::Verify(_) => Ok(self.clone()),
            _ if to.is_some() && format != own_format => refuse(MISMATCH),
            _ if !format.is_some_and(Format::is_legacy) => Ok(self.clone()),
            Task::Convert(..) | Task::Rekey(..) => refuse("converting writes only .shoal and age"),
            _ if self.suite.is_some() => refuse("only a .shoal file has a suite"),
            _ if output.format_by_ending().is_some() => {
                let cause = "has the ending of an authenticated format, which this is not";
                Err(output.name().error(ErrorKind::InvalidSetting, cause))
            }
            _ => {
                let is_armored = self.is_armored || to.is_some_and(|to| to.settings().base64);
                Ok(Recipe { format, is_armored, ..self.clone() })
            }
        }
    }

    /// What is said once, however many files the job has.
    pub(super) fn legacy_warnings(&self, is_folder: bool) -> Vec<Notice> {
        let (recipe, risk) = match (self.legacy_input(), self.legacy_output()) {
            (Some(recipe), _) => (recipe, "damage or tampering in the input can go unnoticed"),
            (_, Some(recipe)) => (recipe, "write it only for a program that reads nothing else"),
            _ => return Vec::new(),
        };
        let first = format!("the {} format is not authenticated: {risk}", recipe.format().name());
        let is_writing = self.legacy_input().is_none();
        let mut others = recipe.warnings(is_writing);
        if is_writing && is_folder && recipe.repeats_key() {
            others.push(REPEATED_KEY.into());
        }
        [first].into_iter().chain(others).map(Notice::Warning).collect()
    }

    pub(super) fn new_legacy_payload(&self) -> Result<(Payload, Vec<u8>)> {
        let recipe = self.legacy_output().ok_or(Error::new(ErrorKind::InvalidSetting, MISMATCH))?;
        let (key, header) = recipe.seal()?;
        Ok((key.into(), header))
    }

    /// Decodes the input if it is base64, and settles its key.
    pub(super) fn open_legacy(
        &self,
        recipe: &legacy::Recipe,
        source: Source<'a>,
        watchers: &Watchers<'a>,
    ) -> Result<Keyed<'a>> {
        let (cancel, name) = (&watchers.cancel, source.name().clone());
        let (source, doubt) = as_binary(source, recipe.settings().base64, cancel)?;
        let sample = match &source {
            Source::File(file) => Sample::of_file(file.len(), |part, at| file.read_at(part, at))?,
            Source::Stream(_) => Sample::of_stream(&source.peek(Sample::START_LEN, cancel)?),
        };
        let cap = Kernel::from_env().map_err(bad_kernel)?;
        let opened = recipe.open(&sample, cap, &|| !cancel.is_cancelled());
        let opened = opened.map_err(|error| self.cannot_open(&name, &error))?;
        source.skip_peeked(opened.header_len);

        let matched =
            opened.matched.map(|found| Match { flags: self.respelled(&found.flags), ..found });
        if let Some(found) = &matched {
            (watchers.notify)(Notice::Matched(format!("{}: matched {found}", name.as_str())));
        }
        let doubts: Vec<_> = doubt.map(String::from).into_iter().chain(opened.warnings).collect();
        for warning in &doubts {
            (watchers.notify)(Notice::Doubt(format!("{}: {warning}", name.as_str())));
        }
        let keyed = Keyed::opening(source, opened.key.into(), opened.header_len as u64);
        Ok(Keyed { matched, is_doubtful: !doubts.is_empty(), ..keyed })
    }

    fn cannot_open(&self, name: &Name, error: &OpenError) -> Error {
        let kind = match *error {
            OpenError::Cancelled => return Error::cancelled(),
            OpenError::Empty | OpenError::OtherFormat(_) | OpenError::MissingSalt => {
                ErrorKind::Unsupported
            }
            OpenError::TruncatedHeader(offset) | OpenError::BadEnd { len: offset, .. } => {
                ErrorKind::Damaged { offset }
            }
            OpenError::Fault(_) => ErrorKind::NoMatchingKey,
            OpenError::NoMatch { .. } | OpenError::Ambiguous(_) => ErrorKind::SettingsUnknown,
        };
        let candidates = error.candidates().iter().map(|line| self.respelled(line)).collect();
        name.error(kind, self.respelled(&error.to_string())).with_candidates(candidates)
    }

    /// In a conversion, `--cipher` is the output's.
    fn respelled(&self, flags: &str) -> String {
        match self.task {
            Task::Convert(..) => flags.replace("--cipher", "--from-cipher"),
            _ => flags.into(),
        }
    }
}

const REPEATED_KEY: &str = "every file gets the same key and IV, so one file gives away parts of \
                            the others: in CTR, OFB and RC4, all of them";

const MISMATCH: &str =
    "the openssl and raw formats are written with legacy settings, and only they";

/// The ciphertext in `source`, and any doubt about how it is spelled.
fn as_binary<'a>(
    source: Source<'a>,
    is_base64: bool,
    cancel: &Cancel,
) -> Result<(Source<'a>, Option<&'static str>)> {
    let name = source.name().clone();
    match base64::looks_like(&source.peek(base64::DETECTION_LEN, cancel)?) {
        Spelled::Binary if !is_base64 => Ok((source, None)),
        Spelled::PerhapsBase64 if !is_base64 => {
            Ok((source, Some("is too short to tell from base64, and is read as binary without -a")))
        }
        Spelled::Hex if !is_base64 => {
            let cause = "looks like hexadecimal, which `xxd -r -p` turns into ciphertext";
            Err(name.error(ErrorKind::Unsupported, cause))
        }
        _ => {
            let decode = |text| Box::new(Named(base64::Decoder::new(text), name)) as _;
            Ok((source.decoded(false, cancel, decode), None))
        }
    }
}

/// Gives a decoder's complaint the name of its file.
struct Named<R>(R, Name);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.downcast::<Base64Error>() {
            Ok(bad) => self.1.error(ErrorKind::Damaged { offset: bad.offset() }, bad).into(),
            Err(error) => error,
        })
    }
}
