//! The `shoal` command.

#![forbid(unsafe_code)]

mod args;
mod bench;
mod crypt;
mod keygen;
mod keys;
mod messages;
mod progress;
mod signals;
mod values;

use std::process::ExitCode;

use args::Command;
use messages::Failure;
use progress::Progress;
use signals::Interrupt;

fn main() -> ExitCode {
    match args::parse().and_then(|command| command.map_or(Ok(()), run)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(command: Command) -> Result<(), Failure> {
    let progress = Progress::hidden();
    let interrupt = Interrupt::watch(progress.clone())?;
    let result = match command {
        Command::Keygen(args) => keygen::run(args),
        Command::Encrypt(args) => crypt::encrypt(args, interrupt.cancel(), &progress),
        Command::Decrypt(args) => crypt::decrypt(args, interrupt.cancel(), &progress),
        Command::Bench(args) => bench::run(args),
    };
    progress.clear();
    if result.is_err() {
        interrupt.die_if_received();
    }
    result
}
