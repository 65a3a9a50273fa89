//! `shoal inspect`.

use std::collections::BTreeMap;

use crate::args::Inspect;
use crate::ends::open_input;
use crate::json::inspection;
use crate::messages::{Failure, print};
use crate::values::is_stdin;

pub(crate) fn run(args: &Inspect) -> Result<(), Failure> {
    let path = args.input.as_deref().filter(|path| !is_stdin(path));
    let file = shoal::inspect(open_input(path)?)?;
    if args.json {
        return print(inspection(&file));
    }
    let armor = if file.is_armored { ", as text" } else { "" };
    let mut rows = vec![("format", format!("{}{armor}", file.format))];
    if let (Some(cipher), Some(header)) = (file.cipher, file.header_bytes) {
        let plaintext = file.plain_bytes.map(|len| format!("{len} bytes"));
        rows.extend([
            ("cipher", cipher.into()),
            ("recipients", counted(&file.recipients)),
            ("header", format!("{header} bytes")),
            ("plaintext", plaintext.unwrap_or("unknown: no whole file has this length".into())),
        ]);
    }
    rows.push(("file", format!("{} bytes", file.file_bytes)));
    rows.push(("opens with", file.opens_with.into()));
    rows.iter().try_for_each(|(label, value)| print(format_args!("{label:<12}{value}")))
}

/// Such as `2 X25519, 1 ssh-rsa`. The format lets a kind be only visible ASCII.
fn counted(kinds: &[String]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    kinds.iter().for_each(|kind| *counts.entry(kind.as_str()).or_default() += 1);
    let explained = |kind| match kind {
        "scrypt" => " (a passphrase)",
        "mlkem768x25519" | "mlkem768p256tag" => " (post-quantum)",
        _ => "",
    };
    let parts =
        counts.into_iter().map(|(kind, count)| format!("{count} {kind}{}", explained(kind)));
    parts.collect::<Vec<_>>().join(", ")
}
