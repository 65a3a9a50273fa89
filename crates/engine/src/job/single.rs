//! One file of a job: plan it, and have its units run.

use std::time::Duration;

use shoal_ciphers::Kernel;
use shoal_formats::armor::Encoder;
use shoal_formats::{Direction, Payload};

use super::{Recipe, Report, Task, Watchers};
use crate::conversion::Conversion;
use crate::converter::check_length;
use crate::error::{bad_kernel, misuse};
use crate::header::Header;
use crate::io::{Content, Source, StagedFile, Staging};
use crate::layout::{Layout, Window, Workload};
use crate::legacy::Match;
use crate::{ErrorKind, Event, Executor, Format, Input, Notice, Output, Plan, Result, UnitSize};

/// A file whose keys are settled.
pub(super) struct Keyed<'a> {
    pub(super) source: Source<'a>,
    pub(super) conversion: Conversion,
    pub(super) input_start: u64,
    pub(super) output_header: Vec<u8>,
    /// The payload that the report is about.
    pub(super) subject: Payload,
    pub(super) matched: Option<Match>,
    pub(super) is_doubtful: bool,
}

impl<'a> Keyed<'a> {
    /// A file whose data, from `input_start` on, `key` decrypts.
    pub(super) fn opening(source: Source<'a>, key: Payload, input_start: u64) -> Keyed<'a> {
        let conversion = Conversion { opening: Some(key.clone()), sealing: None };
        let (output_header, matched, is_doubtful) = Default::default();
        Keyed { source, conversion, input_start, output_header, subject: key, matched, is_doubtful }
    }
}

impl<'a> Recipe<'a> {
    /// Does all but commit the output, which is returned if it is a file.
    pub(crate) fn run_single(
        &self,
        input: Input<'a>,
        output: Output<'a>,
        watchers: &Watchers<'a>,
        executor: &dyn Executor,
    ) -> Result<(Report, Option<StagedFile>)> {
        let kernel_cap = Kernel::from_env().map_err(bad_kernel)?;
        output.check(&input)?;
        let source = input.into_source()?;
        if executor.describes_plan() {
            source.check_shareable()?;
        }
        let keyed = self.settle_keys(source, watchers)?;
        let (subject, matched) = (keyed.subject.clone(), keyed.matched.clone());
        let doubtful = keyed.is_doubtful.into();
        let plan = self.plan(keyed, output, kernel_cap, watchers, executor)?;

        let bytes = plan.span().map(|span| plan.layout.plain_len(span));
        (plan.observer)(Event::Planned { bytes, units: plan.units() });
        plan.sink.with_write_back(bytes, || plan.tally().bytes, || executor.execute(&plan))?;
        plan.cancel.check()?;
        let report = Report { matched, doubtful, ..report(&plan, &subject)? };
        if let Some(Window { start, end }) = self.window
            && end < u64::MAX
            && report.bytes < end - start
        {
            let (name, bytes) = (plan.source.name().as_str(), report.bytes);
            let warning = format!("{name}: the file ends {bytes} bytes into the range");
            (watchers.notify)(Notice::Warning(warning));
        }
        (plan.observer)(Event::Committing);
        Ok((report, plan.sink.finish(&plan.cancel)?))
    }

    fn settle_keys(&self, source: Source<'a>, watchers: &Watchers<'a>) -> Result<Keyed<'a>> {
        let open = |source, identities| {
            if let Some(recipe) = self.legacy_input() {
                return self.open_legacy(recipe, source, watchers);
            }
            let header =
                Header::read(source, self.salvages || self.window.is_some(), &watchers.cancel)?;
            let (key, input_start) = (header.open(identities)?, header.len());
            Ok(Keyed::opening(header.into_source(), key, input_start))
        };
        match self.task {
            Task::Encrypt(recipients) => {
                let (key, output_header) = self.new_payload(recipients)?;
                let conversion = Conversion { opening: None, sealing: Some(key.clone()) };
                Ok(Keyed { conversion, output_header, ..Keyed::opening(source, key, 0) })
            }
            Task::Decrypt(identities) | Task::Verify(identities) => open(source, identities),
            Task::Convert(identities, recipients) => {
                let mut opened: Keyed<'a> = open(source, identities)?;
                (opened.subject, opened.output_header) = self.new_payload(recipients)?;
                opened.conversion.sealing = Some(opened.subject.clone());
                Ok(opened)
            }
            Task::Rekey(identities, recipients) => {
                let opened: Keyed<'a> = open(source, identities)?;
                let output_header = self.rekeyed(&opened.subject, recipients)?;
                Ok(Keyed { conversion: Conversion::default(), output_header, ..opened })
            }
        }
    }

    fn plan(
        &self,
        keyed: Keyed<'a>,
        output: Output<'a>,
        kernel_cap: Kernel,
        watchers: &Watchers<'a>,
        executor: &dyn Executor,
    ) -> Result<Plan<'a>> {
        let Keyed { source, conversion, input_start, output_header, .. } = keyed;
        let Watchers { cancel, observer, .. } = watchers.clone();
        let mut layout = Layout::new(&conversion, input_start, output_header.len() as u64);
        layout.window = self.window.unwrap_or(Window::ALL);
        let span = source.len().map(|len| layout.span(len));
        span.map_or(Ok(()), |span| check_length(&layout, span, source.name()))?;

        let content = match self.task {
            Task::Decrypt(_) | Task::Verify(_) => Content::Secret,
            _ if self.is_armored => Content::Armored,
            _ => Content::Encrypted,
        };
        let len =
            span.filter(|_| content != Content::Armored && layout.from.padding_len().is_some());
        let len = len.map(|span| layout.output_start + layout.output_len(span));
        let (needs_path, is_copy) = (executor.describes_plan(), conversion.is_copy());
        let mut sink = output.open(Staging { content, len, needs_path, is_copy }, &cancel)?;
        if content == Content::Armored {
            let is_bare = self.format.is_some_and(Format::is_legacy);
            sink.encode_with(if is_bare { Encoder::bare() } else { Encoder::for_age() });
        }
        sink.append(&output_header, || cancel.check())?;

        let workload = Workload {
            plain_len: span.map(|span| layout.plain_len(span)),
            step_len: layout.step_len(),
            has_stream: span.is_none() || sink.is_ordered(),
            units_wanted: executor.units_wanted(),
        };
        layout.unit_len = UnitSize::settle(self.unit_size, workload);
        let (tally, shipped) = Default::default();
        let losses = self.salvages.then(Default::default);
        Ok(Plan {
            conversion,
            kernel_cap,
            layout,
            source,
            sink,
            cancel,
            observer,
            tally,
            losses,
            shipped,
        })
    }
}

/// Fails unless every unit has finished.
fn report(plan: &Plan<'_>, subject: &Payload) -> Result<Report> {
    let tally = plan.tally();
    let unfinished = |unit| misuse(format_args!("the executor did not finish unit {unit}"));
    let units = tally.units().map_err(unfinished)?;
    let loss = plan.losses.as_ref().and_then(|losses| losses.total());
    let direction = match plan.conversion.sealing {
        Some(_) => Direction::Encrypt,
        None => Direction::Decrypt,
    };
    let bytes = match plan.conversion.is_copy() {
        // Of a copy, only the length can be checked.
        true => subject.geometry(direction).whole_plain_len(tally.bytes).ok_or_else(|| {
            let offset = plan.layout.input_start + tally.bytes;
            let cause = format!("damaged or truncated at byte {offset}");
            plan.source.name().error(ErrorKind::Damaged { offset }, cause)
        })?,
        false => tally.bytes,
    };
    Ok(Report {
        format: subject.format().name(),
        cipher: subject.cipher_name(),
        kernel: subject.codec(direction, plan.kernel_cap).kernel_name(),
        bytes,
        authenticated: loss.is_none() && plan.conversion.is_authenticated(),
        data_time: tally.data_time,
        total_time: Duration::ZERO,
        workers: tally.workers(),
        units,
        files: None,
        skipped: 0,
        doubtful: 0,
        loss,
        matched: None,
    })
}
