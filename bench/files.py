"""Times whole commands on one file: Shoal beside cp, age and openssl enc."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.commands import Case, check, put_programs_on_path, run, shell
from bench.report import machine, publish, table
from bench.scratch import MIB, scratch_folder, write_random
from scripts.tools import ROOT, stock_age

OPENSSL_BLOWFISH = "openssl enc -bf-cbc -provider legacy -provider default -pbkdf2 -pass pass:x"


@dataclass
class Tool:
    """Commands that encrypt and decrypt `{in}` to `{out}`."""

    name: str
    encrypt: str
    decrypt: str
    peers: tuple[str, ...] = ()

    def cases(self, sealed: str) -> list[Case]:
        """Also makes the file `sealed`, for the second case to read."""
        shell(self.encrypt.format_map({"in": "plain", "out": sealed}))
        undo = self.decrypt.format_map({"in": "out", "out": "-"})
        return [
            Case(
                f"{self.name}, {verb}",
                command.format_map({"in": source, "out": "out"}),
                undo if verb == "encrypt" else None,
                tuple(peer.format(verb=verb) for peer in self.peers),
                source,
            )
            for verb, command, source in [
                ("encrypt", self.encrypt, "plain"),
                ("decrypt", self.decrypt, sealed),
            ]
        ]


def shoal(suite: str, flags: str, *peers: str) -> Tool:
    return Tool(
        f"shoal {suite} {flags}".strip(),
        f"shoal encrypt {{in}} -o {{out}} -R to -q --cipher {suite} --allow-broken {flags}",
        f"shoal decrypt {{in}} -o {{out}} -i key -q {flags}",
        peers,
    )


TOOLS = [
    shoal("aes-256-gcm", "--no-sync", "cp", "age, {verb}"),
    shoal("aes-256-gcm", "", "cp and sync"),
    shoal("blowfish", "--no-sync", "openssl bf-cbc, {verb}"),
    Tool(
        "shoal age --no-sync",
        "shoal encrypt {in} -o {out} -R to -q --format age --no-sync",
        "shoal decrypt {in} -o {out} -i key -q --no-sync",
        ("age, {verb}",),
    ),
    Tool("age", "age -R to -o {out} {in}", "age -d -i key -o {out} {in}"),
    Tool(
        "openssl bf-cbc",
        f"{OPENSSL_BLOWFISH} -in {{in}} -out {{out}}",
        f"{OPENSSL_BLOWFISH} -d -in {{in}} -out {{out}}",
    ),
]


def prepare(mebibytes: int, only: str) -> list[Case]:
    write_random(mebibytes * MIB)
    shell("shoal keygen -o key > to")
    cases = [
        Case("cp", "cp --reflink=never plain out"),
        Case("cp and sync", "sh -c 'cp --reflink=never plain out && sync out'"),
        Case("dd with O_DIRECT", "dd if=plain of=out bs=16M oflag=direct conv=fsync status=none"),
    ]
    for number, tool in enumerate(TOOLS):
        if only in tool.name:
            cases += tool.cases(f"sealed-{number}")
    return cases


def summarise(cases: list[Case], mebibytes: int) -> str:
    medians = {case.name: case.median for case in cases}
    rows = [
        [
            case.name,
            ", ".join(
                f"**{medians[peer] / medians[case.name]:.2f}x** {peer.split(',')[0]}"
                for peer in case.peers
                if peer in medians
            ),
            f"{mebibytes * MIB / medians[case.name] / 1e6:,.0f}",
            f"{medians[case.name]:.3f}",
            f"{min(case.seconds):.3f} to {max(case.seconds):.3f}",
            case.peak,
        ]
        for case in cases
    ]
    header = ["Command", "Speed against", "MB/s", "Median s", "Range s", "Peak MiB"]
    system = subprocess.getoutput("findmnt -no FSTYPE --target .")
    peers = subprocess.getoutput("cp --version | head -n 1; openssl version | cut -d ' ' -f 1,2")
    age = next((stock_age().parent.parent / "conda-meta").glob("age-*")).name.split("-")[1]
    setting = (
        f"{mebibytes:,} MiB on {system}, {len(cases[0].seconds)} rounds. {machine()}.\n"
        f"Peers: {', '.join(peers.splitlines())}, age {age}."
    )
    return f"{setting}\n\n{table(header, rows, text_columns=2)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=1024, help="the file's size")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--dir", type=Path, default=ROOT / "target", help="needs 9 times the size")
    parser.add_argument("--only", default="", help="leave out the tools without this in their name")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    put_programs_on_path()
    with scratch_folder(args.dir):
        cases = prepare(args.mib, args.only)
        for case in cases:
            run(case)
            check(case)
            case.seconds.clear()
        for number in range(1, args.rounds + 1):
            print(f"round {number} of {args.rounds}", file=sys.stderr)
            for case in cases:
                run(case)
        summary = summarise(cases, args.mib)
    publish("files", summary, args)


if __name__ == "__main__":
    main()
