"""Times `shoal --format openssl` beside `openssl enc`, and the search for lost settings."""

import argparse
import filecmp
import os
import subprocess
import sys
from pathlib import Path

from bench.commands import Case, put_programs_on_path, run
from bench.report import machine, publish, table
from bench.scratch import MIB, scratch_folder
from scripts.tools import ROOT

OPENSSL = "openssl enc -provider legacy -provider default -md sha256 -pass file:pass"
SHOAL = "--format openssl --passphrase-file pass --no-sync -q"

# Each with the part of the size that it runs on, since the slowest do 3 MB/s.
PARALLEL = {"des-ede3-cbc": 1, "bf-cbc": 1, "aes-256-cbc": 1}
SERIAL = {
    "decrypt": {"rc4": 1, "aes-128-ofb": 1, "bf-ofb": 4, "des-ofb": 4, "des-ede3-ofb": 16},
    "encrypt": {
        "aes-128-cbc": 1,
        "aes-256-cbc": 1,
        "aes-128-cfb": 1,
        "aes-128-cfb8": 8,
        "bf-cbc": 4,
        "bf-cfb": 4,
        "des-cbc": 4,
        "des-cfb8": 32,
        "des-ede3-cbc": 16,
        "des-ede3-cfb": 16,
        "des-ede3-cfb8": 64,
    },
}


def write_plain(length: int) -> None:
    """Text, so that the search has something to recognise."""
    piece = os.urandom(MIB // 2).hex().encode()
    with open("plain", "wb") as plain:
        for start in range(0, length, MIB):
            plain.write(piece[: length - start])


def openssl(flags: str) -> None:
    subprocess.run(f"{OPENSSL} {flags}".split(), check=True, capture_output=True)


def compare(verb: str, cipher: str, length: int, rounds: int) -> list[str]:
    """One row. Shoal is not told the settings when it decrypts."""
    print(f"{verb} {cipher}", file=sys.stderr)
    write_plain(length)
    if verb == "decrypt":
        openssl(f"-{cipher} -in plain -out in")
        ours = Case("shoal", f"shoal decrypt in -o out {SHOAL}", source="in")
        theirs = Case("openssl", f"{OPENSSL} -d -{cipher} -in in -out out", source="in")
    else:
        ours = Case("shoal", f"shoal encrypt plain -o out --cipher {cipher} {SHOAL}")
        theirs = Case("openssl", f"{OPENSSL} -{cipher} -in plain -out out")
    for _ in range(rounds):
        run(theirs)
        run(ours)
    # A short run is the noisier one, and costs little to repeat.
    while len(ours.seconds) < 3 * rounds and ours.median < theirs.median / 4:
        run(ours)
    if verb == "encrypt":
        os.replace("out", "in")
        openssl(f"-d -{cipher} -in in -out out")
    if not filecmp.cmp("out", "plain", shallow=False):
        sys.exit(f"{verb} {cipher}: the output is wrong")
    speeds = [f"{length / runs.median / 1e6:,.1f}" for runs in (ours, theirs)]
    ratio = f"**{theirs.median / ours.median:.2f}x**"
    return [cipher, verb, ratio, f"{length / MIB:g}", *speeds, ours.peak]


def longest_search(length: int, rounds: int) -> list[str]:
    """A wrong passphrase makes the search try everything, in every form of the passphrase."""
    write_plain(length)
    openssl("-aes-256-cbc -in plain -out in")
    Path("wrong").write_text("\ufeffnot the passphrase, señor \r\n")
    command = "shoal decrypt in -o out --format openssl --passphrase-file wrong"
    runs = Case("search", command, source="in", status=1)
    for _ in range(rounds):
        run(runs)
    return [f"{length:,}", f"{runs.median:.3f}", f"{max(runs.seconds):.3f}", runs.peak]


def measure(length: int, rounds: int, only: str) -> str:
    Path("pass").write_text("low tide\n")
    cases = [("decrypt", cipher, part) for cipher, part in PARALLEL.items()]
    cases += [(verb, cipher, part) for verb in SERIAL for cipher, part in SERIAL[verb].items()]
    rows = [
        compare(verb, cipher, length // part, rounds)
        for verb, cipher, part in cases
        if only in f"{verb} {cipher}"
    ]
    header = ["Cipher", "Direction", "Speed", "MiB", "Shoal MB/s", "OpenSSL MB/s", "Peak MiB"]
    searches = [longest_search(each, rounds) for each in (4000, length)]
    system = subprocess.getoutput("findmnt -no FSTYPE --target .")
    peer = subprocess.getoutput("openssl version | cut -d ' ' -f 1,2")
    parts = [
        f"On {system}, medians of {rounds} rounds or more. {machine()}. Peer: {peer}.",
        table(header, rows, text_columns=3),
        table(["Longest search, on bytes", "Median s", "Slowest s", "Peak MiB"], searches),
    ]
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=256, help="the largest file's size")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dir", type=Path, default=ROOT / "target", help="needs 4 times the size")
    parser.add_argument("--only", default="", help="leave out the cases without this in their name")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    put_programs_on_path()
    with scratch_folder(args.dir):
        summary = measure(args.mib * MIB, args.rounds, args.only)
    publish("legacy", summary, args)


if __name__ == "__main__":
    main()
