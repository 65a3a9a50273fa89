//! The executor that runs units on threads of this process.

mod crew;
mod verdict;

use std::num::NonZero;
use std::thread;

use rustix::process::{Resource, getrlimit};

use crate::{Error, ErrorKind, Executor, Plan, Result};
use crew::Crew;

const MAX_THREADS: usize = 4096;
/// A thread's stack and buffers, and the 64 MiB that glibc's allocator may reserve for it.
const ADDRESS_SPACE_OF_THREAD: u64 = 96 << 20;

/// Runs units on threads, the calling one among them. The default is one for each CPU that this
/// process may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    pub(crate) const ONE: Threads = Threads(1);

    /// From 1 to 4,096 threads. No more are started than there are units, or than fit under the
    /// process's limit on address space.
    pub fn new(count: usize) -> Result<Threads> {
        if !(1..=MAX_THREADS).contains(&count) {
            let message = format!("the number of threads is 1 to {MAX_THREADS}, not {count}");
            return Err(Error::new(ErrorKind::InvalidSetting, message));
        }
        Ok(Threads(count))
    }

    /// The number of threads.
    pub fn count(self) -> usize {
        self.0
    }

    /// A thread that starts and then finds no memory would abort the process.
    pub(crate) fn affordable(self) -> usize {
        let limit = getrlimit(Resource::As).current.unwrap_or(u64::MAX);
        (limit / ADDRESS_SPACE_OF_THREAD).clamp(1, self.0 as u64) as usize
    }
}

impl Default for Threads {
    fn default() -> Threads {
        Threads(thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS))
    }
}

impl Executor for Threads {
    fn units_wanted(&self) -> usize {
        self.0
    }

    fn describes_plan(&self) -> bool {
        false
    }

    fn local_threads(&self) -> Threads {
        *self
    }

    fn execute(&self, plan: &Plan<'_>) -> Result<()> {
        let most = if plan.layout.is_serial() { 1 } else { self.affordable() };
        let count = plan.units().map_or(most, |units| units.min(most as u64) as usize);
        let crew = Crew::new(plan, count);
        thread::scope(|scope| {
            for worker in 1..count {
                let crew = &crew;
                let started = thread::Builder::new().spawn_scoped(scope, move || crew.work(worker));
                if let Err(error) = started {
                    let message = format!("cannot start {count} threads: {error}");
                    crew.verdict.fail(0, Error::new(ErrorKind::Io(error.kind()), message));
                    return;
                }
            }
            crew.work(0);
        });
        crew.verdict.into_result()
    }
}
