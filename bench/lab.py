"""Prints the findings in a `shoal lab` run's results.json as Markdown, for docs/lab.md."""

import argparse
import re
import sys
from pathlib import Path

from shoalcrypt import Error
from shoalcrypt.lab import report
from shoalcrypt.lab.report import drawing, page
from shoalcrypt.lab.report.parts import Plot, Section, Table
from shoalcrypt.lab.results import STUDIES, Results, read

from bench.report import DOCS, table, update_docs


def plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|]|\b_|_\b)", r"\\\1", text)


def figures(exhibit: Table) -> str:
    header = [f"{name} ({source})" if source else name for name, source in exhibit.columns]
    rows = [
        [
            f"*{plain(cell)}*" if column.source == "published" else plain(cell)
            for cell, column in zip(row, exhibit.columns, strict=True)
        ]
        for row in exhibit.rows
    ]
    labels = sum(column.source is None for column in exhibit.columns)
    return f"{plain(exhibit.caption)}\n\n{table(header, rows, labels)}"


def markdown(section: Section) -> str:
    claims = [[plain(c.statement), f"**{c.verdict}**", plain(c.evidence)] for c in section.claims]
    parts = [f"**Finding.** {plain(section.finding)}", *map(plain, section.notes)]
    parts += [table(["The paper concludes", "Here", "Why"], claims, 3), plain(section.method)]
    for exhibit in section.exhibits:
        if isinstance(exhibit, Plot):
            caption = plain(exhibit.caption)
            parts.append(f"![{caption.split('. ')[0]}](lab/{exhibit.name}.svg)\n\n{caption}")
        elif not exhibit.is_detail:
            parts.append(figures(exhibit))
    return "\n\n".join(parts)


def summary(results: Results) -> str:
    minutes = sum(study.seconds for study in results.studies().values()) / 60
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    size = "A quick run" if results.quick else "A full run"
    return plain(f"{size} of {minutes:.1f} minutes. {page.machine_line(results)}.\n{versions}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--update-docs", action="store_true")
    args = parser.parse_args()
    try:
        results = read(Results, args.results, "the results of a lab")
    except (Error, OSError) as error:
        sys.exit(str(error))

    sections = report.sections(results)
    parts = {"run": summary(results)} | {section.name: markdown(section) for section in sections}
    print("\n\n".join(parts.values()))
    if not args.update_docs:
        return
    finished = {name for name, study in results.studies().items() if study.finished}
    if results.quick or not finished:
        sys.exit("the docs take only finished studies, at full size")
    if finished != set(STUDIES):
        print(f"Left as they were: {', '.join(sorted(set(STUDIES) - finished))}", file=sys.stderr)
    (DOCS / "lab").mkdir(exist_ok=True)
    for section in (section for section in sections if section.name in finished):
        update_docs(section.name, parts[section.name], "lab.md")
        for plot in (exhibit for exhibit in section.exhibits if isinstance(exhibit, Plot)):
            (DOCS / "lab" / f"{plot.name}.svg").write_text(drawing.svg(plot), encoding="utf-8")
    # One study that was run again does not describe the whole page.
    if len(finished) > 1:
        update_docs("run", parts["run"], "lab.md")


if __name__ == "__main__":
    main()
