//! Where a job runs: on this process's threads, or across MPI ranks.

use std::time::Instant;

use shoal::{Cancel, Executor, Threads};

use crate::args::{PassphraseSource, Place, Running};
use crate::launcher::{self, launched_ranks};
use crate::messages::Failure;
use crate::progress::Progress;
use crate::signals::{self, Interrupt};

/// MPI, as the Python package plugs it in.
pub trait Mpi {
    /// Starts MPI. On every rank but 0, this also does that rank's whole share of the job.
    fn join(&self, threads: Option<Threads>, cancel: &Cancel) -> shoal::Result<Role>;
}

/// What is left for a rank to do after [`Mpi::join`].
pub enum Role {
    /// Rank 0: run the command.
    Leader(Box<dyn Leader>),
    /// Any other rank: exit with this code, which was rank 0's.
    Finished(u8),
}

/// The executor of rank 0.
pub trait Leader: Executor {
    /// Each rank's figures, once the job has run.
    fn ranks(&self) -> shoal::Result<serde_json::Value>;

    /// Gives the other ranks their exit code, and waits until they have stopped.
    fn dismiss(&self, code: u8) -> shoal::Result<()>;
}

/// What a command that processes data runs with.
pub(crate) struct Context<'a> {
    pub(crate) executor: &'a dyn Executor,
    pub(crate) leader: Option<&'a dyn Leader>,
    pub(crate) cancel: &'a Cancel,
    pub(crate) progress: &'a Progress,
    pub(crate) start: Instant,
}

/// This run of the program.
pub(crate) struct Process<'a> {
    mpi: Option<&'a dyn Mpi>,
    interrupt: Interrupt,
    progress: Progress,
    start: Instant,
}

impl<'a> Process<'a> {
    pub(crate) fn start(mpi: Option<&'a dyn Mpi>) -> Result<Process<'a>, Failure> {
        let (start, progress) = (Instant::now(), Progress::hidden());
        Ok(Process { mpi, interrupt: Interrupt::watch(progress.clone())?, progress, start })
    }

    /// Runs `command` where the flags say. Under MPI, only rank 0 calls it.
    pub(crate) fn place(
        &self,
        running: &Running,
        passphrase: &PassphraseSource,
        command: impl FnOnce(&Context<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        check_launch(running.on, passphrase).map_err(Failure::on_every_rank)?;
        let here = Context {
            executor: &running.threads.unwrap_or_default(),
            leader: None,
            cancel: self.interrupt.cancel(),
            progress: &self.progress,
            start: self.start,
        };
        if running.on != Some(Place::Mpi) {
            return command(&here);
        }
        let leader = match self.join(running.threads)? {
            Role::Leader(leader) => leader,
            Role::Finished(0) => return Ok(()),
            Role::Finished(code) => return Err(Failure::told_elsewhere(code)),
        };
        let result = command(&Context { executor: &*leader, leader: Some(&*leader), ..here });
        // Before the others exit, and the launcher kills this rank.
        let result = result.map_err(|failure| {
            self.prepare_to_fail();
            failure.report();
            Failure::told_elsewhere(failure.code())
        });
        let dismissed = leader.dismiss(result.as_ref().map_or_else(Failure::code, |()| 0));
        result.and(dismissed.map_err(Failure::from))
    }

    fn join(&self, threads: Option<Threads>) -> Result<Role, Failure> {
        let joined = match self.mpi {
            Some(mpi) => mpi.join(threads, self.interrupt.cancel()).map_err(Failure::new),
            None => Err(Failure::new("--on mpi needs the Python package, not the native binary")
                .hint("in a checkout of Shoal, run: pip install \".[mpi]\"")),
        };
        joined.inspect_err(|failure| {
            if launched_ranks().is_some_and(|ranks| ranks > 1) {
                // The others may be waiting in MPI_Init. MPICH's launcher ends them only if a rank
                // dies of a signal.
                launcher::let_rank_0_speak();
                failure.report();
                signals::terminate();
            }
        })
    }

    /// Clears the screen for a message, or dies if the cause of the failure was a signal.
    pub(crate) fn prepare_to_fail(&self) {
        self.progress.clear();
        self.interrupt.die_if_received();
    }
}

fn check_launch(on: Option<Place>, passphrase: &PassphraseSource) -> Result<(), Failure> {
    let copies = launched_ranks().unwrap_or(1);
    if on.is_none() && copies > 1 {
        return Err(Failure::usage(format_args!("a launcher started {copies} copies of this job"))
            .hint("--on mpi shares one job among them; --on threads runs one in each"));
    }
    // MPICH's launcher shows what is typed, and under Open MPI's the prompt hangs.
    if passphrase.passphrase && (on == Some(Place::Mpi) || launched_ranks().is_some()) {
        return Err(Failure::usage("-p cannot ask for a passphrase under an MPI launcher")
            .hint("use --passphrase-file or --passphrase-env"));
    }
    Ok(())
}
