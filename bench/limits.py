"""Times the refusal of input past each limit, under a memory cap of 2 GB."""

import argparse
import subprocess
import sys
import time

from bench.report import machine, publish
from bench.scratch import scratch_folder
from scripts.limits import cap_memory, excesses
from scripts.tools import ROOT, cargo_build

ROUNDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    shoal = str(cargo_build("--release", "--bin", "shoal"))
    times = []
    with scratch_folder(ROOT / "target"):
        cases = list(excesses(shoal))
        for what, arguments, message in cases * ROUNDS:
            start, command = time.perf_counter(), [shoal, *arguments.split()]
            done = subprocess.run(command, preexec_fn=cap_memory, capture_output=True, text=True)
            times.append((time.perf_counter() - start, what))
            if message not in done.stderr:
                sys.exit(f"{what}: {done.stderr}")
    seconds, what = max(times)
    summary = (
        f"Of {len(cases)} kinds of excess, {ROUNDS} times each, the slowest refusal took "
        f"{seconds:.2f} s ({what}).\n{machine()}."
    )
    publish("limits", summary, args)


if __name__ == "__main__":
    main()
