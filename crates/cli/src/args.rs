//! The commands and their flags. The comments here are the help text.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgGroup, Args, Parser, Subcommand};
use shoal::{Format, Suite};

use crate::console::Console;
use crate::flags::{
    NewPassphrase, Part, PassphraseSource, RecipientFlags, Sealing, Telling, With, Writing,
};
use crate::grid::Grid;
use crate::lab::Lab;
use crate::legacy::{self, LegacyFlags};
use crate::messages::Failure;
use crate::running::Running;
use crate::values;

/// Encrypts and decrypts files on every core.
#[derive(Parser)]
#[command(name = "shoal", bin_name = "shoal", version, max_term_width = 100, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

pub(crate) const EXAMPLES: &str = "\
Examples:
  shoal keygen -o key.txt > recipient.txt
  shoal encrypt data.tar -R recipient.txt
  shoal decrypt data.tar.shoal -i key.txt -o copy.tar
  tar c photos | shoal encrypt -p -o photos.tar.shoal";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a secret key, and print its recipient (the public key)
    Keygen(Keygen),
    /// Encrypt a file, a directory or a pipe
    Encrypt(Encrypt),
    /// Decrypt a file, a directory or a pipe
    Decrypt(Decrypt),
    /// Authenticate every byte, and write nothing
    Verify(Verify),
    /// Say what a file is and who can open it; needs no key
    Inspect(Inspect),
    /// Give a file new recipients, and copy its encrypted data as it is
    Rekey(Rekey),
    /// Encrypt a file afresh, in any format or suite, with no plaintext on disk
    Convert(Convert),
    /// Measure this machine's speed for each suite and kernel
    Bench(Bench),
    /// Set up and run a grid: ordinary machines that share jobs
    #[command(subcommand)]
    Grid(Grid),
    /// Start jobs from a local web page, and watch their units
    Console(Console),
    /// Rerun four published experiments here, and write a report
    #[command(subcommand)]
    Lab(Lab),
    /// Print a script that completes these commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub(crate) struct Keygen {
    /// Where to write the key, as an age identity file
    #[arg(short, long, value_name = "KEY", required_unless_present = "recipients_of")]
    pub(crate) output: Option<PathBuf>,
    /// Make an X25519 key, not a post-quantum one
    #[arg(long)]
    pub(crate) classic: bool,
    /// Make no key: print the recipients of an existing one
    #[arg(short = 'y', value_name = "KEY", conflicts_with_all = ["output", "classic", "json"])]
    pub(crate) recipients_of: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) writing: Writing,
}

const RECIPIENTS: [&str; 2] = ["recipient", "recipients_file"];
const PASSPHRASE: [&str; 3] = ["passphrase", "passphrase_file", "passphrase_env"];
const NEW_PASSPHRASE: [&str; 3] = ["new_passphrase", "new_passphrase_file", "new_passphrase_env"];

fn to_keys(passphrase: [&'static str; 3]) -> ArgGroup {
    ArgGroup::new("to").required(true).multiple(true).args(RECIPIENTS).args(passphrase)
}

fn with_keys() -> ArgGroup {
    ArgGroup::new("with").required(true).multiple(true).arg("identity").args(PASSPHRASE)
}

#[derive(Args)]
#[command(group = to_keys(PASSPHRASE).args(legacy::KEY))]
#[command(mut_group("PassphraseSource", |group| group.conflicts_with("RecipientFlags")))]
pub(crate) struct Encrypt {
    /// The file or directory to encrypt [default: standard input]
    #[arg(value_name = "IN")]
    pub(crate) input: Option<PathBuf>,
    /// Where to write; - is standard output [default: IN.shoal or IN.age, or standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) recipients: RecipientFlags,
    #[command(flatten)]
    pub(crate) passphrase: PassphraseSource,
    #[command(flatten)]
    pub(crate) sealing: Sealing,
    #[command(flatten)]
    pub(crate) running: Running,
    #[command(flatten)]
    pub(crate) writing: Writing,
    #[command(flatten)]
    pub(crate) legacy: LegacyFlags,
}

#[derive(Args)]
#[command(group = with_keys().args(legacy::KEY))]
pub(crate) struct Decrypt {
    /// The file to decrypt, or a directory of them [default: standard input]
    #[arg(value_name = "IN")]
    pub(crate) input: Option<PathBuf>,
    /// Where to write; - is standard output [default: IN without its ending, or standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// Has no effect: every suite can be read
    #[arg(long, hide = true)]
    allow_broken: bool,
    /// Read openssl or raw as base64, even if it does not look it
    #[arg(short, long)]
    pub(crate) armor: bool,
    /// Needed for openssl and raw, which are not authenticated; .shoal and age are recognised
    #[arg(long, value_parser = values::format(), ignore_case = true)]
    pub(crate) format: Option<Format>,
    /// For openssl and raw: the cipher and mode, such as bf-cbc [default: search for it]
    #[arg(long, value_name = "NAME")]
    pub(crate) cipher: Option<String>,
    #[command(flatten)]
    pub(crate) with: With,
    #[command(flatten)]
    pub(crate) part: Part,
    #[command(flatten)]
    pub(crate) running: Running,
    #[command(flatten)]
    pub(crate) writing: Writing,
    #[command(flatten)]
    pub(crate) legacy: LegacyFlags,
}

#[derive(Args)]
#[command(group = with_keys())]
pub(crate) struct Verify {
    /// The files or directories to verify; - is standard input
    #[arg(value_name = "IN", default_value = "-")]
    pub(crate) inputs: Vec<PathBuf>,
    /// Only to say why openssl and raw cannot be verified
    #[arg(long, hide = true, value_parser = values::format(), ignore_case = true)]
    pub(crate) format: Option<Format>,
    #[command(flatten)]
    pub(crate) with: With,
    #[command(flatten)]
    pub(crate) running: Running,
    #[command(flatten)]
    pub(crate) telling: Telling,
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// The file to inspect [default: standard input]
    #[arg(value_name = "IN")]
    pub(crate) input: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Rekey {
    /// Write an age file as text
    #[arg(short, long)]
    pub(crate) armor: bool,
    #[command(flatten)]
    pub(crate) rewrite: Rewrite,
}

#[derive(Args)]
#[command(mut_group("with", |group| group.args(legacy::KEY)))]
pub(crate) struct Convert {
    /// Needed for an input in openssl or raw, which are not authenticated
    #[arg(long, value_name = "FORMAT", value_parser = values::format(), ignore_case = true)]
    pub(crate) from_format: Option<Format>,
    /// Its cipher and mode, such as bf-cbc [default: search for it]
    #[arg(long, value_name = "NAME")]
    pub(crate) from_cipher: Option<String>,
    #[command(flatten)]
    pub(crate) rewrite: Rewrite,
    #[command(flatten)]
    pub(crate) sealing: Sealing,
    #[command(flatten)]
    pub(crate) legacy: LegacyFlags,
}

#[derive(Args)]
#[command(group = with_keys(), group = to_keys(NEW_PASSPHRASE))]
pub(crate) struct Rewrite {
    /// The encrypted file, or a directory of them [default: standard input]
    #[arg(value_name = "IN")]
    pub(crate) input: Option<PathBuf>,
    /// Where to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) with: With,
    #[command(flatten)]
    pub(crate) recipients: RecipientFlags,
    #[command(flatten)]
    pub(crate) new_passphrase: NewPassphrase,
    #[command(flatten)]
    pub(crate) running: Running,
    #[command(flatten)]
    pub(crate) writing: Writing,
}

#[derive(Args)]
pub(crate) struct Bench {
    /// Measure only this suite
    #[arg(long, value_name = "SUITE", value_parser = values::suite(), ignore_case = true)]
    pub(crate) cipher: Option<Suite>,
    /// Print the figures as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

/// The command to run, or none if help or the version was asked for and has been printed.
pub(crate) fn parse(args: &[OsString]) -> Result<Option<Command>, Failure> {
    refuse_secrets(args)?;
    match Cli::try_parse_from(args) {
        Ok(cli) => Ok(Some(cli.command)),
        Err(help) if !help.use_stderr() => help.print().map(|()| None).map_err(Failure::stdout),
        Err(error) => {
            let has = |flags: &[&str]| args.iter().any(|arg| flags.iter().any(|flag| arg == flag));
            let stray = error.get(ContextKind::InvalidArg).map(ToString::to_string);
            let is_stray_word = error.kind() == ErrorKind::UnknownArgument
                && stray.is_some_and(|arg| !arg.starts_with('-'));
            let failure = match is_stray_word && has(&["-p", "--passphrase", "--new-passphrase"]) {
                true => passphrase_as_argument(),
                false if is_stray_word && has(&["--key-hex", "--iv"]) => {
                    Failure::usage("an argument is left over").hint("quote a key that has spaces")
                }
                false => Failure::from_clap(&error),
            };
            Err(if has(&["mpi", "--on=mpi"]) { failure.on_every_rank() } else { failure })
        }
    }
}

/// Runs before anything can quote an argument in a message.
fn refuse_secrets(args: &[OsString]) -> Result<(), Failure> {
    let args = || args.iter().map(|arg| arg.to_string_lossy());
    if args().any(|arg| shoal::holds_secret_key(&arg)) {
        return Err(Failure::usage("a secret key was given on the command line")
            .hint("-r takes a recipient (age1...), and -i the name of a key file"));
    }
    let has_value = |arg: &str| {
        (arg.starts_with("-p") && arg != "-p")
            || ["--passphrase=", "--new-passphrase="].iter().any(|flag| arg.starts_with(flag))
    };
    if args().take_while(|arg| arg != "--").any(|arg| has_value(&arg)) {
        return Err(passphrase_as_argument());
    }
    Ok(())
}

fn passphrase_as_argument() -> Failure {
    Failure::usage("-p takes no value: it asks for the passphrase")
        .hint("--passphrase-file and --passphrase-env give one without asking")
}

#[test]
fn the_flags_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
