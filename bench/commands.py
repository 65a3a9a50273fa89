"""Runs whole commands for a benchmark, and checks what they wrote."""

import filecmp
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.scratch import settle
from scripts.tools import ROOT, cargo_build, conda_prefix, stock_age

WHEEL_VENV = ROOT / "target" / "wheel-venv"
WHEEL_SHOAL = str(WHEEL_VENV / "bin" / "shoal")


@dataclass
class Case:
    """A shell command that writes the file `out`."""

    name: str
    command: str
    undo: str | None = None
    """Turns `out` back into the plaintext, on standard output. None if `out` is the plaintext."""
    peers: tuple[str, ...] = ()
    source: str = "plain"
    status: int = 0
    seconds: list[float] = field(default_factory=list)
    peak_kib: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def peak(self) -> str:
        return f"{self.peak_kib / 1024:.0f}"


def shell(command: str) -> None:
    subprocess.run(command, shell=True, check=True)


def run(case: Case) -> None:
    settle(case.source)
    start = time.perf_counter()
    command = ["time", "-q", "-f", "%M", "-o", "peak", *shlex.split(case.command)]
    done = subprocess.run(command, capture_output=True, text=True)
    case.seconds.append(time.perf_counter() - start)
    if done.returncode != case.status:
        sys.exit(f"{case.command}: {done.stderr}")
    case.peak_kib = max(case.peak_kib, int(Path("peak").read_text()))


def check(case: Case) -> None:
    if case.undo:
        subprocess.run(["bash", "-o", "pipefail", "-c", f"{case.undo} | cmp - plain"], check=True)
    elif not filecmp.cmp("out", "plain", shallow=False):
        sys.exit(f"{case.name}: the output is wrong")


def put_programs_on_path() -> None:
    programs = [cargo_build("--release", "--bin", "shoal").parent, stock_age().parent]
    programs.append(conda_prefix("time", "time") / "bin")
    os.environ["PATH"] = os.pathsep.join([*map(str, programs), os.environ["PATH"]])


def install_wheel(extra: str) -> None:
    """Installs a release build as a user would, apart from the development environment."""
    subprocess.run([sys.executable, "-m", "venv", WHEEL_VENV], check=True)
    subprocess.run([WHEEL_VENV / "bin/pip", "install", "--quiet", f"{ROOT}[{extra}]"], check=True)


def check_output(shoal: str) -> None:
    command = '"$0" decrypt out -i key -o - | cmp - plain'
    subprocess.run(["sh", "-c", command, shoal], check=True)


def median_seconds(commands: Sequence[list[str]], rounds: int, shoal: str) -> list[float]:
    """Of the data phase, as `--json` gives it."""
    samples: list[list[float]] = [[] for _ in commands]
    for number in range(rounds):
        for command, times in zip(commands, samples, strict=True):
            settle()
            times.append(json.loads(subprocess.check_output(command))["seconds"])
            if number == 0:
                check_output(shoal)
    return [statistics.median(times) for times in samples]
