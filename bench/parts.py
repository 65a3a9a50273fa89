"""Times a directory of small files and a rekey beside their peers, and counts a range's reads."""

import argparse
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from bench.commands import Case, check, put_programs_on_path, run, shell
from bench.report import machine, publish, table
from bench.scratch import MIB, scratch_folder, write_random
from scripts.tools import ROOT

LOOP = "shell loop over age"
COMMANDS = {
    LOOP: 'mkdir out && cd in && for f in *; do age -R ../to -o "../out/$f.age" "$f"; done',
    "shoal, .shoal files": "shoal encrypt in -o out -R to",
    "shoal, age files": "shoal encrypt in -o out -R to --format age",
}


def time_directory(command: str, number: int) -> float:
    shell("sync")
    start = time.perf_counter()
    shell(command)
    seconds = time.perf_counter() - start
    # Nothing is deleted between runs: ext4 is slow to reuse inodes that were freed just now.
    shell(f"shoal decrypt out -o back-{number} -i key --no-sync && diff -r in back-{number}")
    Path("out").rename(f"out-{number}")
    return seconds


def small_files(count: int, rounds: int) -> str:
    Path("in").mkdir()
    for number in range(count):
        Path("in", str(number)).write_bytes(os.urandom(10_000))
    samples: dict[str, list[float]] = {name: [] for name in COMMANDS}
    for number, name in enumerate([*COMMANDS] * rounds):
        samples[name].append(time_directory(COMMANDS[name], number))
    medians = {name: statistics.median(seconds) for name, seconds in samples.items()}
    rows = [
        [
            name,
            "" if name == LOOP else f"**{medians[LOOP] / medians[name]:.1f}x**",
            f"{medians[name]:.2f}",
            f"{min(seconds):.2f} to {max(seconds):.2f}",
        ]
        for name, seconds in samples.items()
    ]
    return table([f"{count:,} files of 10 KB", "Speed", "Median s", "Range s"], rows)


def rekeying(rounds: int) -> str:
    write_random(1 << 30)
    shell("shoal encrypt plain -o sealed -R to")
    command = "shoal rekey sealed -o out -i key -R to --no-sync"
    copy = Case("cp", "cp --reflink=never sealed out", source="sealed")
    rekey = Case("shoal rekey --no-sync", command, "shoal decrypt out -o - -i key", source="sealed")
    for case in [copy, rekey] * rounds:
        run(case)
    check(rekey)
    shell("rm sealed out")
    rows = [
        [
            case.name,
            f"{statistics.median(case.seconds) / statistics.median(copy.seconds):.2f}x",
            f"{statistics.median(case.seconds):.3f}",
            f"{min(case.seconds):.3f} to {max(case.seconds):.3f}",
        ]
        for case in (copy, rekey)
    ]
    return table([f"1 GiB, {rounds} rounds", "Time against cp", "Median s", "Range s"], rows)


def bytes_read_for_range(format: str, gibibytes: int) -> int:
    length = gibibytes << 30
    start, marked = length * 3 // 5 + 12_345, os.urandom(MIB)
    with open("plain", "wb") as plain:
        plain.truncate(length)
        plain.seek(start)
        plain.write(marked)
    shell(f"shoal encrypt plain -o large -R to --format {format} --no-sync")
    trace = "strace -ff -o trace -P large -e trace=read,pread64,mmap"
    command = f"{trace} shoal decrypt large -i key -o - --range {start}:{MIB} 2>/dev/null"
    if subprocess.check_output(command, shell=True) != marked:
        raise SystemExit("the range is wrong")
    calls = "".join(path.read_text() for path in Path().glob("trace.*"))
    shell("rm large trace.*")
    return sum(map(int, re.findall(r"(?m)= (\d+)$", calls)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--gib", type=int, default=10, help="the size of the large file")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--dir", type=Path, default=ROOT / "target")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    put_programs_on_path()
    with scratch_folder(args.dir):
        shell("shoal keygen --classic -o key > to")
        rekey = rekeying(11)
        directory = small_files(args.files, args.rounds)
        rows = [
            [f"shoal, a .{name} file", f"{bytes_read_for_range(name, args.gib):,}"]
            for name in ("shoal", "age")
        ]
    ranges = table([f"1 MiB from a file of {args.gib} GiB", "Bytes read"], rows)
    summary = f"{args.rounds} rounds. {machine()}.\n\n{directory}\n\n{rekey}\n\n{ranges}"
    publish("parts", summary, args)


if __name__ == "__main__":
    main()
