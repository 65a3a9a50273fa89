"""Checks that memory stays flat and time linear: a long stream, and a large durable file."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from bench.commands import Case, check, put_programs_on_path, run, shell
from bench.report import machine, publish, table
from bench.scratch import GIB, scratch_folder, write_random
from scripts.tools import ROOT

# Bytes that never repeat, and cost little to make again.
SOURCE = "head -c {} /dev/zero | openssl enc -aes-128-ctr -K " + "0" * 32 + " -iv " + "0" * 32
HASH = "openssl dgst -sha256 -r"


def stream(gib: int) -> list[str]:
    """A row for `gib` through both commands in one pipeline, whose two ends are hashed."""
    pipeline = (
        f"{SOURCE.format(gib * GIB)} | tee tap | command time -f %M -o up shoal encrypt -R to"
        f" | command time -f %M -o down shoal decrypt -i key | {HASH}"
    )
    script = f"rm -f tap; mkfifo tap; {HASH} < tap & {pipeline} && wait $!"
    start = time.perf_counter()
    lines = subprocess.check_output(["bash", "-o", "pipefail", "-c", script], text=True)
    seconds = time.perf_counter() - start
    one, other = lines.splitlines()
    print(f"{gib} GiB streamed in {seconds:.0f} s", file=sys.stderr)
    if one != other:
        sys.exit(f"{gib} GiB came back with another hash")
    peaks = [f"{int(Path(name).read_text()) / 1024:.0f}" for name in ("up", "down")]
    return [f"{gib} GiB", "same", f"{seconds:.0f}", *peaks]


def durable(gib: int, rounds: int) -> list[list[str]]:
    """Rows for Shoal and for `cp`, which shows what the disk itself does with the larger file."""
    write_random(gib * GIB)
    shell(f"head -c {GIB} plain > small")
    commands = {
        "shoal encrypt": "shoal encrypt {} -o out -R to -q",
        "cp and sync": "sh -c 'cp --reflink=never {} out && sync out'",
    }
    pairs = [
        [Case(name, command.format(source), source=source) for source in ("small", "plain")]
        for name, command in commands.items()
    ]
    pairs[0][1].undo = "shoal decrypt out -i key -o -"
    for number in range(rounds):
        for small, large in pairs:
            for case in small, small, small, large:
                run(case)
            print(f"{large.name}: {small.seconds[-3:]} {large.seconds[-1]}", file=sys.stderr)
            if number == 0:
                check(large)
    rows = []
    for pair in pairs:
        short, long = (case.median for case in pair)
        peaks = " and ".join(case.peak for case in pair)
        rows.append(
            [pair[0].name, f"{short:.2f}", f"{long:.2f}", f"**{long / short:.1f}x**", peaks]
        )
    os.remove("out")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream-gib", type=int, default=70)
    parser.add_argument("--file-gib", type=int, default=10, help="twice this must fit in memory")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dir", type=Path, default=ROOT / "target")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    put_programs_on_path()
    with scratch_folder(args.dir):
        shell("shoal keygen -o key > to")
        streams = [stream(1), stream(args.stream_gib)]
        files = durable(args.file_gib, args.rounds)
    tables = [
        table(["Stream", "SHA-256", "Seconds", "Encrypt, MiB", "Decrypt, MiB"], streams, 2),
        table(["With fsync", "1 GiB, s", f"{args.file_gib} GiB, s", "Ratio", "Peak MiB"], files),
    ]
    publish("scale", "\n\n".join([f"{args.rounds} rounds. {machine()}.", *tables]), args)


if __name__ == "__main__":
    main()
