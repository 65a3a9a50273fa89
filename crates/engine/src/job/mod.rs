//! A job from start to end: plan, execute, commit.

mod legacy;
mod recipe;
mod report;
mod single;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use recipe::{Recipe, Task};
pub use report::Report;

use crate::layout::Window;
use crate::plan::Observer;
use crate::{
    Cancel, Event, Executor, Format, Identities, Input, Notice, Output, Recipients, Result, Suite,
    UnitSize, tree,
};

/// One input to encrypt, decrypt, verify, convert or rekey.
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    input: Input<'a>,
    output: Output<'a>,
    recipe: Recipe<'a>,
    watchers: Watchers<'a>,
}

/// Who follows a job, and can stop it.
#[derive(Clone)]
pub(crate) struct Watchers<'a> {
    pub(crate) cancel: Cancel,
    pub(crate) observer: Observer<'a>,
    pub(crate) notify: Arc<dyn Fn(Notice) + Send + Sync + 'a>,
}

impl<'a> Watchers<'a> {
    /// These watchers, who are given `notices` when the job is sure to start.
    fn telling_once_planned(self, notices: Vec<Notice>) -> Watchers<'a> {
        let Watchers { observer, notify, .. } = self.clone();
        let observer = move |event| {
            if matches!(event, Event::Planned { .. }) {
                notices.iter().cloned().for_each(&*notify);
            }
            observer(event);
        };
        Watchers { observer: Arc::new(observer), ..self }
    }
}

impl<'a> Job<'a> {
    /// A job that writes a file which `recipients` can open.
    pub fn encrypt(input: Input<'a>, output: Output<'a>, recipients: &'a Recipients) -> Job<'a> {
        Job::new(input, output, Task::Encrypt(recipients))
    }

    /// A job that opens a `.shoal` or age file, or a [legacy](crate::legacy) one. An output file
    /// has mode 0600.
    ///
    /// Only authenticated bytes are written. A stream, unlike a file, keeps those that came before
    /// a failure, so its reader must learn how the job ended.
    pub fn decrypt(input: Input<'a>, output: Output<'a>, identities: &'a Identities) -> Job<'a> {
        Job::new(input, output, Task::Decrypt(identities))
    }

    /// A job that authenticates every byte of a file, and writes nothing.
    pub fn verify(input: Input<'a>, identities: &'a Identities) -> Job<'a> {
        Job::new(input, Output::nowhere(), Task::Verify(identities))
    }

    /// A job that decrypts a file and encrypts it under a new key, in one pass and in memory.
    pub fn convert(
        input: Input<'a>,
        output: Output<'a>,
        identities: &'a Identities,
        recipients: &'a Recipients,
    ) -> Job<'a> {
        Job::new(input, output, Task::Convert(identities, recipients))
    }

    /// A job that gives a file a header for new `recipients`, and copies its data unchecked.
    ///
    /// The file's key stays the same, so whoever kept the old header can still read it.
    pub fn rekey(
        input: Input<'a>,
        output: Output<'a>,
        identities: &'a Identities,
        recipients: &'a Recipients,
    ) -> Job<'a> {
        Job::new(input, output, Task::Rekey(identities, recipients))
    }

    fn new(input: Input<'a>, output: Output<'a>, task: Task<'a>) -> Job<'a> {
        let (observer, notify) = (Arc::new(|_| ()), Arc::new(|_| ()));
        let watchers = Watchers { cancel: Cancel::new(), observer, notify };
        Job { input, output, recipe: Recipe::new(task), watchers }
    }

    /// Sets the format to write. The default is `.shoal`, or age for armor or an output that ends
    /// in `.age`.
    pub fn format(mut self, format: Format) -> Job<'a> {
        self.recipe.format = Some(format);
        self
    }

    /// Sets the suite of a `.shoal` file to write. Decryption takes it from the file.
    pub fn suite(mut self, suite: Suite) -> Job<'a> {
        self.recipe.suite = Some(suite);
        self
    }

    /// Allows encrypting with a suite that [is broken](Suite::is_broken).
    pub fn allow_broken(mut self, allows_broken: bool) -> Job<'a> {
        self.recipe.allows_broken = allows_broken;
        self
    }

    /// Writes an age file as text. Armor is read without being asked for.
    pub fn armor(mut self, is_armored: bool) -> Job<'a> {
        self.recipe.is_armored = is_armored;
        self
    }

    /// Decrypts only these bytes of the plaintext, or as many of them as there are.
    ///
    /// Of a file, only the chunks that hold them are read. A stream is read from its start.
    pub fn range(mut self, range: Range<u64>) -> Job<'a> {
        self.recipe.window = Some(Window { start: range.start, end: range.end.max(range.start) });
        self
    }

    /// Decrypts past damage, with zeros for each damaged chunk. The job then succeeds, and
    /// [`Report::loss`] says what is missing.
    pub fn salvage(mut self, salvages: bool) -> Job<'a> {
        self.recipe.salvages = salvages;
        self
    }

    /// Sets the unit size. With a stream at either end it is at most 4 MiB.
    ///
    /// The default is 4 MiB, or 1 MiB with a stream, halved until every worker has a unit.
    pub fn unit_size(mut self, size: UnitSize) -> Job<'a> {
        self.recipe.unit_size = Some(size);
        self
    }

    /// Lets `cancel` stop this job.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Job<'a> {
        self.watchers.cancel = cancel.clone();
        self
    }

    /// Calls `observer` with each event. Workers call it at once, and wait for it.
    pub fn on_event(mut self, observer: impl Fn(Event) + Send + Sync + 'a) -> Job<'a> {
        self.watchers.observer = Arc::new(observer);
        self
    }

    /// Calls `notify` with each notice, from any thread.
    pub fn on_notice(mut self, notify: impl Fn(Notice) + Send + Sync + 'a) -> Job<'a> {
        self.watchers.notify = Arc::new(notify);
        self
    }

    /// Fails if the settings do not fit each other or the output. [`run`](Self::run) checks this
    /// itself; call it on a job with no keys to fail before asking for a passphrase.
    pub fn check_settings(&self) -> Result<()> {
        self.recipe.settled(&self.output, self.input.as_folder().is_some()).map(drop)
    }

    /// Plans the job, has `executor` run its units, and commits the output.
    pub fn run(self, executor: &dyn Executor) -> Result<Report> {
        let (start, Job { input, output, recipe, watchers }) = (Instant::now(), self);
        let recipe = recipe.settled(&output, input.as_folder().is_some())?;
        let watchers =
            watchers.telling_once_planned(recipe.legacy_warnings(input.as_folder().is_some()));
        let mut report = match input.as_folder() {
            Some(folder) => {
                recipe.folder_warning().into_iter().for_each(&*watchers.notify);
                tree::run(folder, &output, &recipe, &watchers, executor)?
            }
            None => {
                let (report, staged) = recipe.run_single(input, output, &watchers, executor)?;
                staged.map_or(Ok(()), |staged| staged.commit())?;
                report
            }
        };
        report.total_time = start.elapsed();
        Ok(report)
    }
}
