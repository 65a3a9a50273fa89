"""What the benchmarks share: naming the machine, tables, and their places in the docs."""

import argparse
import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from scripts.tools import ROOT

DOCS = ROOT / "docs"


def machine() -> str:
    """The CPU as the kernel names it, and how many of them this process may use."""
    info = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", info, re.MULTILINE))
    name = fields.get("model name", platform.machine())
    if "cpu family" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"{name}, {len(os.sched_getaffinity(0))} CPUs"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """A Markdown table that also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = [
        "-" * (width - 1) + ("-" if i < text_columns else ":") for i, width in enumerate(widths)
    ]

    def line(cells: Sequence[str]) -> str:
        padded = (
            cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i])
            for i, cell in enumerate(cells)
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def publish(section: str, text: str, args: argparse.Namespace) -> None:
    """Prints a summary, and puts it in the docs if asked to, unless it is only a part."""
    print(text)
    if args.update_docs and not getattr(args, "only", ""):
        update_docs(section, text)


def update_docs(section: str, text: str, name: str = "benchmarks.md") -> None:
    """Replaces what stands between a section's two markers in a page of the docs."""
    page = DOCS / name
    start, end = f"<!-- {section} -->", f"<!-- /{section} -->"
    before, rest = page.read_text().split(start)
    page.write_text(f"{before}{start}\n{text}\n{end}{rest.split(end)[1]}")
