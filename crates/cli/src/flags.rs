//! The groups of flags that several commands share. The comments here are the help text.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use shoal::legacy::Cipher;
use shoal::{Format, Output, Suite};

use crate::messages::Failure;
use crate::values;

#[derive(Args)]
#[command(next_help_heading = "Keys")]
pub(crate) struct RecipientFlags {
    /// Encrypt to this age recipient or SSH public key (repeatable)
    #[arg(short, long)]
    pub(crate) recipient: Vec<String>,
    /// Encrypt to each recipient in this file (repeatable)
    #[arg(short = 'R', long, value_name = "FILE")]
    pub(crate) recipients_file: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Keys")]
pub(crate) struct With {
    /// Try each secret key in this age identity file or SSH key file (repeatable)
    #[arg(short, long, value_name = "FILE")]
    pub(crate) identity: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) passphrase: PassphraseSource,
}

#[derive(Args, Clone)]
#[group(multiple = false)]
#[command(next_help_heading = "Keys")]
pub(crate) struct PassphraseSource {
    /// Ask for a passphrase on the terminal
    #[arg(short, long)]
    pub(crate) passphrase: bool,
    /// Take the passphrase from the first line of this file
    #[arg(long, value_name = "FILE")]
    pub(crate) passphrase_file: Option<PathBuf>,
    /// Take the passphrase from this environment variable
    #[arg(long, value_name = "VAR")]
    pub(crate) passphrase_env: Option<OsString>,
}

#[derive(Args)]
#[group(multiple = false, conflicts_with = "RecipientFlags")]
#[command(next_help_heading = "Keys")]
pub(crate) struct NewPassphrase {
    /// Ask for the output's passphrase on the terminal
    #[arg(long)]
    new_passphrase: bool,
    /// Take the output's passphrase from the first line of this file
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
    /// Take the output's passphrase from this environment variable
    #[arg(long, value_name = "VAR")]
    new_passphrase_env: Option<OsString>,
}

impl NewPassphrase {
    pub(crate) fn source(&self) -> PassphraseSource {
        PassphraseSource {
            passphrase: self.new_passphrase,
            passphrase_file: self.new_passphrase_file.clone(),
            passphrase_env: self.new_passphrase_env.clone(),
        }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "What to write")]
pub(crate) struct Sealing {
    /// The format [default: shoal, or age for armor or an OUT that ends in .age]
    #[arg(long, value_parser = values::format(), ignore_case = true)]
    pub(crate) format: Option<Format>,
    #[arg(long, value_name = "NAME", help = format!(
        "The suite of a .shoal file: {} [default: {}]. For openssl and raw, a cipher and mode such \
         as bf-cbc",
        values::suite_names(|_| true),
        Suite::default(),
    ))]
    pub(crate) cipher: Option<String>,
    #[arg(long, help = format!(
        "Allow writing a suite that does not keep data secret: {}",
        values::suite_names(Suite::is_broken),
    ))]
    pub(crate) allow_broken: bool,
    /// Write an age file as text, or openssl and raw in base64
    #[arg(short, long)]
    pub(crate) armor: bool,
}

impl Sealing {
    /// The suite that `--cipher` names, unless the format has ciphers instead.
    pub(crate) fn suite(&self) -> Result<Option<Suite>, Failure> {
        let name = self.cipher.as_deref().filter(|_| !self.format.is_some_and(Format::is_legacy));
        let Some(name) = name else { return Ok(None) };
        values::parse_suite(name).map(Some).map_err(|choices| {
            let failure = Failure::usage(format_args!("--cipher {choices}"));
            match name.parse::<Cipher>() {
                Ok(_) => failure.hint("that cipher goes with --format openssl or --format raw"),
                Err(_) => failure,
            }
        })
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading part")]
pub(crate) struct Part {
    /// Decrypt only these bytes, such as 1GiB:4096; with no LENGTH, up to the end
    #[arg(long, value_name = "START:LENGTH", value_parser = values::parse_range)]
    pub(crate) range: Option<Range<u64>>,
    /// Write zeros for each damaged chunk, list them, keep the output, and exit 1
    #[arg(long)]
    pub(crate) salvage: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Writing {
    /// Replace an existing output
    #[arg(long)]
    force: bool,
    /// Do not wait until the output is on disk
    #[arg(long)]
    no_sync: bool,
    #[command(flatten)]
    pub(crate) telling: Telling,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Telling {
    /// Show no progress and no warnings
    #[arg(short, long)]
    pub(crate) quiet: bool,
    /// Print the result as JSON (on standard error if the data goes to standard output)
    #[arg(long)]
    pub(crate) json: bool,
}

impl Writing {
    /// The file at `path`, or standard output.
    pub(crate) fn output(&self, path: Option<&Path>) -> Output<'static> {
        path.map_or_else(Output::stdout, Output::file).overwrite(self.force).sync(!self.no_sync)
    }
}
