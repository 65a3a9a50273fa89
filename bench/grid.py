"""Times a grid of two executors beside threads, and measures what shipping units costs."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import psutil

from bench.commands import WHEEL_SHOAL, check_output, install_wheel, median_seconds
from bench.report import machine, publish, table
from bench.scratch import GIB, scratch_folder, write_random
from scripts.grids import LocalGrid
from scripts.tools import ROOT

PAPER_BYTES = 110_000_000
# The paper's 10 MB is no multiple of 64 KiB. These are the two ways to read it.
PAPER_UNITS = {"10MiB": 10 << 20, "9792KiB": 9792 << 10}


def encrypt(shoal: str, cipher: str, *flags: str) -> list[str]:
    quiet = ["--no-sync", "--quiet", "--json"]
    return [shoal, "encrypt", "plain", "-o", "out", "-R", "to", "--cipher", cipher, *quiet, *flags]


def against_threads(shoal: str, grid: LocalGrid, length: int, rounds: int) -> str:
    write_random(length)
    cases = {
        "`-j 2`": ["-j", "2"],
        "2 executors, shared": [*grid.flags, "--transfer", "shared"],
        "2 executors, ship": [*grid.flags, "--transfer", "ship"],
    }
    times = median_seconds(
        [encrypt(shoal, "blowfish", *flags) for flags in cases.values()], rounds, shoal
    )
    rows = [
        [name, f"{length / seconds / 1e6:,.0f}", f"{times[0] / seconds:.0%}"]
        for name, seconds in zip(cases, times, strict=True)
    ]
    return table([f"Blowfish, {length >> 20:,} MiB", "MB/s", "Against `-j 2`"], rows)


def traffic(grid: LocalGrid, *names: str) -> int:
    """OpenSSL uses `read` and `write`, so the kernel counts a connection's bytes as a file's."""
    counters = [psutil.Process(grid.processes[name].pid).io_counters() for name in names]
    return sum(counter.read_chars + counter.write_chars for counter in counters)


def shipping(shoal: str, grid: LocalGrid, length: int) -> str:
    os.truncate("plain", length)
    os.remove("out")
    before = traffic(grid, "manager"), traffic(grid, "one", "two")
    command = encrypt(shoal, "blowfish", *grid.flags, "--transfer", "ship")
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    manager = traffic(grid, "manager") - before[0]
    if status or traffic(grid, "one", "two") - before[1] < 2 * length:
        sys.exit("the job failed, or this system does not count a connection's bytes")
    check_output(shoal)
    return (
        f"Shipping {length / GIB:g} GiB, the manager reads and writes {manager / 1e6:.1f} MB, "
        f"which is {manager / length:.2%} of the file,\nand the client's peak memory is "
        f"{usage.ru_maxrss / 1024:.0f} MiB."
    )


def paper(shoal: str, grid: LocalGrid, rounds: int) -> str:
    write_random(PAPER_BYTES)
    rows = []
    for name, unit in PAPER_UNITS.items():
        whole, rest = divmod(PAPER_BYTES, unit)
        longer_share = max((whole + 1) // 2 * unit, whole // 2 * unit + rest)
        for transfer in ("shared", "ship"):
            flags = [*grid.flags, "--transfer", transfer, "--unit-size", name]
            commands = [encrypt(shoal, "3des", *flags, "-j", count) for count in "12"]
            one, two = median_seconds(commands, rounds, shoal)
            ratios = [f"{one / two:.2f}x", f"{PAPER_BYTES / longer_share:.2f}x"]
            rows.append([name, transfer, f"{one:.3f}", f"{two:.3f}", *ratios])
    header = ["3DES, 110 MB: unit", "Transfer", "1 executor, s", "2, s", "Speedup", "At best"]
    return table(header, rows, text_columns=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mib", type=int, default=1024, help="ten times as much is shipped")
    parser.add_argument("--dir", type=Path, default=ROOT / "target", help="needs 12 times --mib")
    parser.add_argument("--shoal", type=Path, help="a command to use, and no build")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    shoal = str(args.shoal.absolute()) if args.shoal else WHEEL_SHOAL
    if not args.shoal:
        install_wheel("grid")
    parts = [f"{args.rounds} rounds. {machine()}."]
    with scratch_folder(args.dir):
        Path("to").write_bytes(subprocess.check_output([shoal, "keygen", "-o", "key"]))
        with LocalGrid([shoal], Path("fast").absolute()) as grid:
            grid.add("one", "two")
            parts.append(against_threads(shoal, grid, args.mib << 20, args.rounds))
            parts.append(shipping(shoal, grid, 10 * args.mib << 20))
        with LocalGrid([shoal], Path("slow").absolute(), {"SHOAL_KERNEL": "portable"}) as grid:
            grid.add("one", "two")
            parts.append(paper(shoal, grid, args.rounds))
    summary = "\n\n".join(parts)
    publish("grid", summary, args)


if __name__ == "__main__":
    main()
