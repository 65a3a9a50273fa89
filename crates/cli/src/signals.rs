//! Ctrl-C and its kin: discard the output, say so, and die of the signal.
//!
//! Dying of it, where an exit code might do, is what makes a shell stop its loop or script.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io, process, thread};

use shoal::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

use crate::messages::Failure;
use crate::progress::Progress;
use crate::{launcher, prompt};

/// How long a job may take to stop and wipe its keys. One that waits for a prompt, for scrypt or
/// for the other end of a pipe does not stop by itself.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(crate) struct Interrupt {
    cancel: Cancel,
    /// The number of the signal, or 0.
    received: Arc<AtomicUsize>,
    progress: Progress,
}

impl Interrupt {
    pub(crate) fn watch(progress: Progress) -> Result<Interrupt, Failure> {
        let cancel_flag = Arc::default();
        let cancel = Cancel::with_flag(Arc::clone(&cancel_flag));
        let interrupt = Interrupt { cancel, received: Arc::default(), progress };
        let started = interrupt.clone().start_watcher(cancel_flag);
        started.map_err(|error| Failure::new(format_args!("cannot watch for Ctrl-C: {error}")))?;
        Ok(interrupt)
    }

    fn start_watcher(self, cancel_flag: Arc<AtomicBool>) -> io::Result<()> {
        // With a handler, passing `ulimit -f` is a failed write and not a core dump.
        flag::register(SIGXFSZ, Arc::default())?;
        let mut watched = vec![SIGINT, SIGTERM];
        watched.extend((!may_be_ignored(SIGHUP)).then_some(SIGHUP));
        let mut signals = Signals::new(&watched)?;
        for signal in watched {
            flag::register_usize(signal, Arc::clone(&self.received), signal as usize)?;
            flag::register(signal, Arc::clone(&cancel_flag))?;
        }
        let watch = move || {
            if let Some(signal) = signals.forever().next() {
                self.cancel.cancel();
                thread::sleep(GRACE);
                self.die(signal);
            }
        };
        thread::Builder::new().spawn(watch).map(drop)
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// After a signal, that is the cause to report, whatever else has failed because of it.
    pub(crate) fn die_if_received(&self) {
        match self.received.load(Ordering::SeqCst) {
            0 => {}
            signal => self.die(signal as i32),
        }
    }

    fn die(&self, signal: i32) -> ! {
        // The main thread and the watcher may both come here. Neither may cut the other short.
        static SPEAKER: Mutex<()> = Mutex::new(());
        let _only_one = SPEAKER.lock();
        self.progress.clear();
        prompt::restore_terminal();
        let name = low_level::signal_name(signal).unwrap_or("a signal");
        if !launcher::is_later_rank() {
            Failure::new(format_args!("interrupted by {name}")).report();
        }
        die_of(signal)
    }
}

/// Ends the process as SIGTERM would.
pub(crate) fn terminate() -> ! {
    die_of(SIGTERM)
}

fn die_of(signal: i32) -> ! {
    let _ = low_level::emulate_default_handler(signal);
    process::exit(1)
}

/// A handler would undo `nohup`. Only Linux tells, without `unsafe`, whether it is in force.
fn may_be_ignored(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_none_or(|mask| mask >> (signal - 1) & 1 == 1)
}
