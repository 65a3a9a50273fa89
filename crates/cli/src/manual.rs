//! `shoal completions` and `shoal man`, made from the same text as `--help`.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::{Cli, EXAMPLES};
use crate::messages::Failure;

pub(crate) fn completions(shell: Shell) -> Result<(), Failure> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "shoal", &mut script);
    io::stdout().write_all(&script).map_err(Failure::stdout)
}

/// One page for all the commands, so that there is one file to install.
pub(crate) fn man_page() -> Result<(), Failure> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let (man, page) = (Man::new(root.clone()), &mut io::stdout().lock());
    let mut write = || {
        man.render_title(page)?;
        // Stretched lines and hyphenated flags are hard to read.
        page.write_all(b".ad l\n.nh\n")?;
        man.render_name_section(page)?;
        man.render_synopsis_section(page)?;
        root.get_subcommands().try_for_each(|command| describe(command, page))?;
        let examples = EXAMPLES.lines().skip(1).map(|line| line.trim().replace('-', "\\-"));
        writeln!(page, ".SH EXAMPLES\n.nf\n{}\n.fi", examples.collect::<Vec<_>>().join("\n"))?;
        page.write_all(ENDING.as_bytes())
    };
    write().map_err(Failure::stdout)
}

fn describe(command: &Command, page: &mut dyn Write) -> io::Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|command| describe(command, page));
    }
    let mut text = Vec::new();
    let man = Man::new(command.clone());
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    let usage = command.clone().render_usage().to_string().replace('-', "\\-");
    let name = command.get_bin_name().unwrap_or_default().to_uppercase();
    writeln!(page, ".SH {name}\n{}\n.PP", usage.trim_start_matches("Usage: "))?;
    // What would be the sections of a page of its own are parts of this one.
    let text = String::from_utf8_lossy(&text).replace(".SH DESCRIPTION\n", "");
    page.write_all(text.replace(".SH ", ".SS ").as_bytes())
}

const ENDING: &str = "\
.SH EXIT STATUS
0 if everything asked for was done, 1 if it failed, and 2 if the command line is wrong.
.SH ENVIRONMENT
SHOAL_KERNEL caps the kernel of Shoal's own ciphers at portable, avx2 or avx512.
.SH SEE ALSO
The manual in the docs folder of Shoal's source.
";
