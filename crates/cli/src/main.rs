//! The native `shoal` binary: everything that runs on one machine.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    shoal_cli::main(&env::args_os().collect::<Vec<_>>(), None).into()
}
