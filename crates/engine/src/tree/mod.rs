//! A job from a folder: small files side by side on this process's threads, and then each large
//! one on the job's executor.

mod walk;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use walk::{Pair, Walk};

use crate::io::{Group, Mirror, StagedFile};
use crate::job::{Recipe, Watchers};
use crate::lock::{lock, unlocked};
use crate::name::Name;
use crate::{Error, ErrorKind, Event, Executor, Input, Notice, Output, Report, Result, Threads};

/// From here on, a file is worth spreading over the workers.
const LARGE_FILE_LEN: u64 = 8 << 20;
/// More would only wait for the file system.
const MAX_THREADS: usize = 64;

pub(crate) fn run<'a>(
    root: &Path,
    output: &Output<'_>,
    recipe: &Recipe<'a>,
    watchers: &Watchers<'a>,
    executor: &dyn Executor,
) -> Result<Report> {
    let mirror = Mirror::new(output, root)?;
    let observer = Arc::clone(&watchers.observer);
    let of_units = move |event| match event {
        Event::Planned { .. } | Event::Committing => {}
        _ => observer(event),
    };
    let tree = Tree {
        recipe,
        mirror: mirror.as_ref(),
        watchers: Watchers { observer: Arc::new(of_units), ..watchers.clone() },
        score: Mutex::new(Score { report: Report::NO_FILES, failures: 0, first_failure: None }),
    };
    (watchers.observer)(Event::Planned { bytes: None, units: None });

    let (start, walk) = (Instant::now(), Mutex::new(Walk::new(root, tree.mirror, recipe)));
    let (large_files, threads) = tree.run_small_files(&walk, executor.local_threads());
    for pair in large_files.iter().take_while(|_| !watchers.cancel.is_cancelled()) {
        let done = tree.run_file(pair, executor);
        tree.count(done.and_then(|(report, staged)| {
            staged.map_or(Ok(()), StagedFile::commit).map(|()| report)
        }));
    }
    let data_time = start.elapsed();
    (watchers.observer)(Event::Committing);
    watchers.cancel.check()?;
    unlocked(walk).finish()?;

    let Score { report, failures, first_failure } = &*lock(&tree.score);
    if let Some(first) = first_failure {
        let (name, all) = (Name::of_path(root), report.files.unwrap_or(0) + failures);
        let message = format!("{}: {failures} of {all} files failed", name.as_str());
        return Err(first.clone().reworded(message));
    }
    Ok(Report { data_time, workers: report.workers.max(threads), ..report.clone() })
}

struct Tree<'t, 'a> {
    recipe: &'t Recipe<'a>,
    mirror: Option<&'t Mirror>,
    watchers: Watchers<'a>,
    score: Mutex<Score>,
}

struct Score {
    report: Report,
    failures: u64,
    first_failure: Option<Error>,
}

impl Tree<'_, '_> {
    /// Returns the large files, and how many threads found a small one.
    fn run_small_files(&self, walk: &Mutex<Walk<'_>>, threads: Threads) -> (Vec<Pair>, usize) {
        let count = threads.affordable().min(MAX_THREADS);
        let work = || self.take_files(walk, Group::one_of(count));
        thread::scope(|scope| {
            // If the system grants fewer threads, those do all the work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..count).filter_map(spawn).collect();
            let (mut large_files, has_worked) = work();
            let mut workers = usize::from(has_worked);
            for other in others {
                let (more, has_worked) =
                    other.join().unwrap_or_else(|p| std::panic::resume_unwind(p));
                large_files.extend(more);
                workers += usize::from(has_worked);
            }
            (large_files, workers)
        })
    }

    fn take_files(&self, walk: &Mutex<Walk<'_>>, mut group: Group<Report>) -> (Vec<Pair>, bool) {
        let committed = |report, commit: Result<()>| self.count(commit.map(|()| report));
        let next = || if self.watchers.cancel.is_cancelled() { None } else { lock(walk).next() };
        let is_large = |pair: &Pair| pair.input.metadata().is_ok_and(|m| m.len() >= LARGE_FILE_LEN);
        let (mut large_files, mut has_worked) = (Vec::new(), false);
        while let Some(found) = next() {
            match found {
                Err(Notice::Failed(error)) => self.count(Err(error)),
                Err(skipped) => {
                    lock(&self.score).report.skipped += 1;
                    (self.watchers.notify)(skipped);
                }
                Ok(pair) if is_large(&pair) => large_files.push(pair),
                Ok(pair) => {
                    has_worked = true;
                    match self.run_file(&pair, &Threads::ONE) {
                        Ok((report, Some(staged))) => group.add(staged, report, &committed),
                        done => self.count(done.map(|(report, _)| report)),
                    }
                }
            }
        }
        group.commit(&committed);
        (large_files, has_worked)
    }

    fn run_file(&self, pair: &Pair, on: &dyn Executor) -> Result<(Report, Option<StagedFile>)> {
        let name = Name::of_path(&pair.input);
        let run = || {
            let (input, metadata) = Input::in_folder(&pair.input)?;
            let output = self.mirror.zip(pair.output.as_ref());
            let output =
                output.map_or(Ok(Output::nowhere()), |(mirror, path)| mirror.file(path))?;
            let (report, staged) = self.recipe.run_single(input, output, &self.watchers, on)?;
            if let (Some(staged), Ok(time)) = (&staged, metadata.modified()) {
                staged.file().set_modified(time)?;
            }
            // The salvaged output is kept, but the file has failed.
            match &report.loss {
                None => Ok((report, staged)),
                Some(loss) => {
                    staged.map_or(Ok(()), StagedFile::commit)?;
                    let ranges = loss.listed().collect::<Vec<_>>().join(" ");
                    let cause = format!("{loss}; as START:LENGTH, they are {ranges}");
                    Err(name.error(ErrorKind::Damaged { offset: 0 }, cause))
                }
            }
        };
        run().map_err(|error: Error| match error.kind() {
            // The settings fit other files, so it is this one that is refused.
            ErrorKind::InvalidSetting => name.error(ErrorKind::Unsupported, error),
            ErrorKind::Executor if !error.to_string().contains(name.as_str()) => {
                name.error(error.kind(), error)
            }
            _ => error,
        })
    }

    fn count(&self, outcome: Result<Report>) {
        match outcome {
            Ok(report) => lock(&self.score).report.add(&report),
            Err(_) if self.watchers.cancel.is_cancelled() => {}
            Err(error) => {
                let mut score = lock(&self.score);
                score.failures += 1;
                score.first_failure.get_or_insert_with(|| error.clone());
                drop(score);
                (self.watchers.notify)(Notice::Failed(error));
            }
        }
    }
}
