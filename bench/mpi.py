"""Times Blowfish across MPI ranks beside threads, and measures the wheel's start and memory."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.commands import WHEEL_SHOAL, WHEEL_VENV, check_output, install_wheel, median_seconds
from bench.report import machine, publish, table
from bench.scratch import scratch_folder, write_random
from scripts.launchers import MPICH, OPEN_MPI
from scripts.tools import ROOT, conda_prefix

PAPER_BYTES = 160_000_000
ENCRYPT = [WHEEL_SHOAL, "encrypt", "plain", "-o", "out", "-R", "to", "--cipher", "blowfish"]
ENCRYPT += ["--no-sync", "--quiet", "--json"]
ON_RANKS = [*ENCRYPT, "-j", "1", "--on", "mpi"]


def scaling(rounds: int) -> str:
    commands = {("threads", 1): [*ENCRYPT, "-j", "1"], ("threads", 2): [*ENCRYPT, "-j", "2"]}
    for launcher in (MPICH, OPEN_MPI):
        if not launcher.missing():
            commands |= {(launcher.name, n): [*launcher.command(n), *ON_RANKS] for n in (1, 2)}
    times = median_seconds(list(commands.values()), rounds, WHEEL_SHOAL)
    medians = dict(zip(commands, times, strict=True))
    rows = [
        [
            f"{name} x {count}",
            f"{1000 * seconds:.1f}",
            f"{seconds / medians['threads', 1]:.2f}" if count == 1 else "",
            f"{medians[name, 1] / seconds / count:.0%}" if count > 1 else "",
        ]
        for (name, count), seconds in medians.items()
    ]
    return table(["Workers", "Data phase, ms", "Against `-j 1`", "Efficiency"], rows)


def peak_mib(ranks: int) -> float:
    """Checks a job on `ranks` ranks, and returns the most memory that one of them used."""
    for stale in ("out", "peaks"):
        Path(stale).unlink(missing_ok=True)
    measure = [str(conda_prefix("time", "time") / "bin/time"), "-f", "%M", "-a", "-o", "peaks"]
    report = json.loads(subprocess.check_output([*MPICH.command(ranks), *measure, *ON_RANKS]))
    if report["workers"] != ranks:
        sys.exit(f"only {report['workers']} of {ranks} ranks took part")
    check_output(WHEEL_SHOAL)
    return max(map(int, Path("peaks").read_text().split())) / 1024


def start_ms(*commands: list[str]) -> list[float]:
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(50):
        for command, times in zip(commands, samples, strict=True):
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            times.append(1000 * (time.perf_counter() - start))
    return [statistics.median(times) for times in samples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--dir", type=Path, default=ROOT / "target", help="needs 21 GiB")
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()
    if reason := MPICH.missing():
        sys.exit(reason)

    install_wheel("mpi")
    with scratch_folder(args.dir):
        subprocess.run(f"{WHEEL_SHOAL} keygen -o key > to", shell=True, check=True)
        version, python = start_ms(
            [WHEEL_SHOAL, "--version"], [str(WHEEL_VENV / "bin/python"), "-c", ""]
        )
        write_random(PAPER_BYTES)
        efficiency = scaling(args.rounds)
        peaks = [("2", "160 MB", peak_mib(2)), ("128", "160 MB", peak_mib(128))]
        os.truncate("plain", 10 << 30)
        peaks.append(("2", "10 GiB", peak_mib(2)))
    rows = [[ranks, size, f"{peak:.0f}"] for ranks, size, peak in peaks]
    summary = "\n\n".join(
        [
            f"{args.rounds} rounds. {machine()}.",
            efficiency,
            table(["MPICH ranks", "File", "Largest rank, MiB"], rows, text_columns=2),
            f"`shoal --version` takes {version:.0f} ms, and Python alone {python:.0f} ms.",
        ]
    )
    publish("mpi", summary, args)


if __name__ == "__main__":
    main()
