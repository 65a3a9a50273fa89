//! Asks for a passphrase on the terminal.

use std::fs::File;
use std::mem;
use std::sync::{Mutex, PoisonError};

use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use zeroize::Zeroizing;

use crate::messages::Failure;

/// The terminal and its settings, for as long as a prompt has changed them.
static BEFORE_PROMPT: Mutex<Option<(File, Termios)>> = Mutex::new(None);

fn swap_saved(saved: Option<(File, Termios)>) -> Option<(File, Termios)> {
    mem::replace(&mut *BEFORE_PROMPT.lock().unwrap_or_else(PoisonError::into_inner), saved)
}

pub(crate) fn ask(prompt: &str) -> Result<Zeroizing<String>, Failure> {
    let terminal = File::open("/dev/tty").ok();
    swap_saved(terminal.and_then(|file| tcgetattr(&file).ok().map(|settings| (file, settings))));
    let typed = rpassword::prompt_password(prompt);
    swap_saved(None);
    typed.map(Zeroizing::new).map_err(|error| {
        Failure::new(format_args!("cannot read a passphrase from the terminal: {error}"))
            .hint("--passphrase-file and --passphrase-env need no terminal")
    })
}

/// Turns the echo back on, if the process is ending in the middle of a prompt.
pub(crate) fn restore_terminal() {
    if let Some((terminal, settings)) = swap_saved(None) {
        let _ = tcsetattr(terminal, OptionalActions::Now, &settings);
    }
}
