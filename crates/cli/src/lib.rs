//! The `shoal` command, for the native binary and for the Python package's console script.
//!
//! This library is internal to Shoal. The stable Rust API is the `shoal` crate.

#![forbid(unsafe_code)]

mod args;
mod bench;
mod console;
mod crypt;
mod ends;
mod flags;
mod grid;
mod inspect;
mod json;
mod keygen;
mod keys;
mod lab;
mod launcher;
mod legacy;
mod manual;
mod messages;
mod package;
mod placement;
mod progress;
mod prompt;
mod runner;
mod running;
mod signals;
mod values;
mod verify;

use std::ffi::OsString;

use args::{Command, Rewrite};
pub use ends::open_input;
pub use json::{figures, inspection};
pub use launcher::launched_ranks;
use messages::Failure;
pub use messages::as_text;
pub use package::{Cluster, Package, Role};
use placement::Process;
pub use values::{parse_range, parse_size, parse_suite};

/// Runs the command line `args`, which starts with the program's name. Returns the exit code.
///
/// This takes over the process's signals, so call it once.
pub fn main(args: &[OsString], package: Option<&dyn Package>) -> u8 {
    match args::parse(args).and_then(|command| command.map_or(Ok(()), |c| run(c, package))) {
        Ok(()) => 0,
        Err(failure) => {
            failure.report();
            failure.code()
        }
    }
}

fn run(command: Command, package: Option<&dyn Package>) -> Result<(), Failure> {
    match command {
        Command::Grid(args) => package::run(package, "grid", args),
        Command::Console(args) => package::run(package, "console", args),
        Command::Lab(args) => package::run(package, "lab", args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
        command => run_in_rust(command, package),
    }
}

fn run_in_rust(command: Command, package: Option<&dyn Package>) -> Result<(), Failure> {
    let process = Process::start(package)?;
    let result = match command {
        Command::Keygen(args) => keygen::run(args),
        Command::Encrypt(args) => {
            process.place(&args.running, &args.passphrase, |at| crypt::encrypt(&args, at))
        }
        Command::Decrypt(args) => {
            process.place(&args.running, &args.with.passphrase, |at| crypt::decrypt(&args, at))
        }
        Command::Verify(args) => {
            process.place(&args.running, &args.with.passphrase, |at| verify::run(&args, at))
        }
        Command::Rekey(args) => {
            let Rewrite { running, with, .. } = &args.rewrite;
            process.place(running, &with.passphrase, |at| crypt::rekey(&args, at))
        }
        Command::Convert(args) => {
            let Rewrite { running, with, .. } = &args.rewrite;
            process.place(running, &with.passphrase, |at| crypt::convert(&args, at))
        }
        Command::Inspect(args) => inspect::run(&args),
        Command::Bench(args) => bench::run(args),
        _ => unreachable!("the others need no process of Shoal's"),
    };
    result.inspect_err(|_| process.prepare_to_fail())
}
