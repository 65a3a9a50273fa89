//! Everything that the command prints, and its exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use shoal::ErrorKind;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// One line that names the cause, and a hint where a flag would help.
#[derive(Debug)]
pub(crate) struct Failure {
    code: u8,
    message: String,
    hint: Option<String>,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Failure {
        Failure { code: FAILED, message: message.to_string(), hint: None }
    }

    /// The command line is wrong.
    pub(crate) fn usage(message: impl Display) -> Failure {
        Failure { code: WRONG_USAGE, ..Failure::new(message) }
    }

    pub(crate) fn hint(self, hint: impl Display) -> Failure {
        Failure { hint: Some(hint.to_string()), ..self }
    }

    pub(crate) fn stdout(error: io::Error) -> Failure {
        Failure::new(format_args!("standard output: cannot write: {}", error.kind()))
    }

    /// Folds clap's paragraphs into a line and a hint.
    pub(crate) fn from_clap(error: &clap::Error) -> Failure {
        if error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            return Failure::usage("no command was given").hint("`shoal --help` lists them");
        }
        let text = error.render().to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let failure = Failure::usage(cause.lines().map(str::trim).collect::<Vec<_>>().join(" "));
        let similar = [
            ContextKind::SuggestedArg,
            ContextKind::SuggestedSubcommand,
            ContextKind::SuggestedValue,
        ];
        match similar.into_iter().find_map(|kind| error.get(kind)) {
            Some(ContextValue::Strings(names)) if names.is_empty() => failure,
            Some(name) => failure.hint(format_args!("did you mean {name}?")),
            None => failure.hint("--help lists the flags"),
        }
    }

    pub(crate) fn report(&self) -> ExitCode {
        note(format_args!("shoal: {}", self.message));
        if let Some(hint) = &self.hint {
            note(format_args!("hint: {hint}"));
        }
        ExitCode::from(self.code)
    }
}

impl From<shoal::Error> for Failure {
    fn from(error: shoal::Error) -> Failure {
        let hint = match error.kind() {
            ErrorKind::InvalidSetting => return Failure::usage(error),
            ErrorKind::OutputExists => "--force replaces it",
            ErrorKind::OutputProtected => "choose another output with -o",
            ErrorKind::BinaryToTerminal => "name a file with -o, or redirect standard output",
            ErrorKind::NeedsPassphrase => "give it with -p, --passphrase-file or --passphrase-env",
            ErrorKind::NeedsIdentity => "name the key file with -i",
            _ => return Failure::new(error),
        };
        Failure::new(error).hint(hint)
    }
}

/// Prints one line on standard error. Control characters in it are shown, not obeyed.
pub(crate) fn note(line: impl Display) {
    let mut shown = String::new();
    for c in line.to_string().chars() {
        if c.is_control() {
            shown.extend(c.escape_debug());
        } else {
            shown.push(c);
        }
    }
    shown.push('\n');
    // If standard error is closed, there is nowhere to say so.
    let _ = io::stderr().write_all(shown.as_bytes());
}

/// Prints one line on standard output.
pub(crate) fn print(line: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::stdout)
}

/// Prints a command's result on standard output, or on standard error if the data went there.
pub(crate) fn print_result(line: impl Display, data_is_on_stdout: bool) -> Result<(), Failure> {
    if data_is_on_stdout {
        note(line);
        return Ok(());
    }
    print(line)
}
