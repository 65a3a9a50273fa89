"""Times every cipher and kernel on one core, in memory, beside the other libraries."""

import argparse
import ctypes.util
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from math import nan
from typing import Any

from bench.report import DOCS, machine, table, update_docs
from scripts.tools import ROOT, cargo_build, conda_prefix

Speeds = dict[str, dict[str, float]]
"""MB/s by cipher, then by kernel or library."""


@dataclass
class Results:
    bare: Speeds = field(default_factory=lambda: defaultdict(dict))
    suites: Speeds = field(default_factory=lambda: defaultdict(dict))
    peers: Speeds = field(default_factory=lambda: defaultdict(dict))
    blake3: float = 0.0

    def fastest_peer(self, cipher: str) -> tuple[str, float]:
        return max(self.peers[cipher].items(), key=lambda peer: peer[1], default=("no peer", nan))


def keep_best(speeds: dict[str, float], name: str, speed: float) -> None:
    speeds[name] = max(speed, speeds.get(name, 0.0))


def peer_commands() -> list[list[str]]:
    conda = conda_prefix("peers", "openssl>=4", "libgcrypt>=1.12", "nettle") / "lib"
    libraries = []
    for kind, name in [("openssl", "crypto"), ("libgcrypt", "gcrypt"), ("nettle", "nettle")]:
        libraries.append((kind, str(conda / f"lib{name}.so")))
        if system := ctypes.util.find_library(name):
            libraries.append((kind, system))
    rustcrypto = cargo_build("--release", "-p", "shoal-ciphers", "--example", "rustcrypto_speed")
    commands = [[sys.executable, "-m", "bench.libraries", *library] for library in libraries]
    return [*commands, [str(rustcrypto)]]


def run_json(command: list[str]) -> Any:
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def measure(rounds: int) -> Results:
    shoal = [str(cargo_build("--release", "--bin", "shoal")), "bench", "--json"]
    commands = peer_commands()
    results = Results()
    outputs: dict[object, object] = {}
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        for row in run_json(shoal)["results"]:
            keep_best(results.bare[row["cipher"]], row["kernel"], row["cipher_mb_s"])
            keep_best(results.suites[row["cipher"]], row["kernel"], row["suite_mb_s"])
        for peer in map(run_json, commands):
            results.blake3 = max(results.blake3, peer.get("blake3_mb_s", 0.0))
            for row in peer["results"]:
                keep_best(results.peers[row["cipher"]], peer["library"], row["mb_s"])
                # A call that failed would look fast.
                task, output = (row["cipher"], row.get("mode")), row.get("crc32")
                if outputs.setdefault(task, output) != output:
                    sys.exit(f"{peer['library']} disagrees with another library on {task}")
    return results


def peers_table(results: Results) -> str:
    libraries = sorted({name for row in results.peers.values() for name in row}, key=str.lower)
    rows = [
        [name, *(f"{row[name]:,.0f}" if name in row else "" for row in results.peers.values())]
        for name in libraries
    ]
    return table(["Library, MB/s", *results.peers], rows)


def shoal_table(results: Results) -> str:
    rows = []
    for cipher, kernels in results.bare.items():
        peer, peer_speed = results.fastest_peer(cipher)
        for kernel, bare in kernels.items():
            suite = results.suites[cipher][kernel]
            overhead = (1 / suite) / (1 / bare + 1 / results.blake3) - 1
            row = [cipher, kernel, f"**{bare / peer_speed:.2f}x** {peer}", f"{bare:,.0f}"]
            rows.append([*row, f"{suite:,.0f}", "" if kernel == "aws-lc" else f"{overhead:+.0%}"])
    header = [
        "Cipher",
        "Kernel",
        "Against the fastest peer",
        "Cipher MB/s",
        "Suite MB/s",
        "Overhead",
    ]
    return table(header, rows, text_columns=3)


def draw_chart(results: Results) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "shoal", "font.size": 9})
    labels: list[str] = []
    speeds, colours, places = [], [], []
    ciphers = [cipher for cipher, kernels in results.bare.items() if "aws-lc" not in kernels]
    for gaps, cipher in enumerate(ciphers):
        ours = [(f"Shoal {kernel}", speed) for kernel, speed in results.bare[cipher].items()]
        for name, speed in [*ours, results.fastest_peer(cipher)]:
            places.append(len(labels) + 0.7 * gaps)
            labels.append(f"{cipher}, {name}")
            speeds.append(speed)
            colours.append("#1668a8" if name.startswith("Shoal") else "#a6a6a6")
    figure = Figure(figsize=(7.5, 0.8 + 0.23 * places[-1]), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(
        axes.barh(places, speeds, color=colours, tick_label=labels), fmt="{:,.0f}", padding=3
    )
    axes.margins(x=0.08, y=0.01)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("MB/s on one core, in memory; grey is the fastest other library")
    figure.savefig(DOCS / "ciphers.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()

    results = measure(args.rounds)
    setting = f"{machine()}.\nKeyed BLAKE3 on 16 KiB chunks: {results.blake3:,.0f} MB/s."
    summary = "\n\n".join([setting, shoal_table(results), peers_table(results)])
    print(summary)
    if args.update_docs:
        update_docs("ciphers", summary)
        draw_chart(results)


if __name__ == "__main__":
    main()
