"""`shoal lab`. The flags have been parsed in Rust."""

import os
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from shoalcrypt._errors import ClusterError, Error, make
from shoalcrypt._text import printable
from shoalcrypt.lab import report
from shoalcrypt.lab.measure import ciphers, grid, hardware, machine, scaling
from shoalcrypt.lab.measure.progress import Progress
from shoalcrypt.lab.measure.workbench import Workbench
from shoalcrypt.lab.results import FILE_NAME, Results, read

Measure = Callable[[Workbench, Results], None]

# Each checks its own flags, and returns what takes the samples.
_STUDIES: dict[str, tuple[Callable[..., Measure], tuple[str, ...]]] = {
    "scaling": (scaling.prepare, ("launcher", "ranks")),
    "grid": (grid.prepare, ("executors", "on", "credentials")),
    "ciphers": (ciphers.prepare, ("files",)),
    "hardware": (hardware.prepare, ("hw",)),
}


def main(command: str, **flags: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hangup stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        if command == "report":
            _rebuild(**flags)
        else:
            _run(list(_STUDIES) if command == "all" else [command], **flags)
    except KeyboardInterrupt:
        raise ClusterError("interrupted") from None
    except OSError as error:
        raise make("file", _explain(error), error.errno) from None


def _rebuild(results: str, out: str | None, force: bool) -> None:
    path = Path(results, FILE_NAME) if Path(results).is_dir() else Path(results)
    loaded = read(Results, path, "the results of a lab")
    folder = path.parent if out is None else Path(out)
    if not force:
        _refuse_existing(folder, report.FILE_NAMES)
    folder.mkdir(parents=True, exist_ok=True)
    report.write(loaded, folder)


def _run(
    names: list[str],
    out: str,
    force: bool,
    quick: bool,
    repeats: int | None,
    scratch: str | None,
    quiet: bool,
    **own: Any,
) -> None:
    folder = Path(out)
    if not force:
        _refuse_existing(folder, (FILE_NAME, *report.FILE_NAMES))
    if scratch is not None:
        os.scandir(scratch).close()
    studies = {name: _STUDIES[name][0](*map(own.get, _STUDIES[name][1])) for name in names}
    folder.mkdir(parents=True, exist_ok=True)
    results, progress = machine.blank_results(quick), Progress(quiet)

    def save() -> None:
        if results.has_samples():
            results.save(folder)

    problems: list[str] = []
    try:
        with tempfile.TemporaryDirectory(prefix="shoal-lab-", dir=scratch or folder) as work:
            bench = Workbench(Path(work).absolute(), quick, repeats, progress, save)
            for name, measure in studies.items():
                if problem := _run_study(name, measure, bench, results):
                    problems.append(f"{name}: {problem}")
                    if len(studies) > 1:
                        progress.say(f"{name} stopped: {problem}")
    except KeyboardInterrupt:
        problems.append("interrupted")
    finally:
        progress.clear()
        save()

    if results.has_samples():
        for section in report.write(results, folder):
            progress.say(f"{section.title}: {section.finding}", wrap=True)
        page = folder / report.PAGE_NAME
        if problems:
            problems.append(f"what was measured is in {page}")
        else:
            progress.say(f"The report is {page}")
    if problems:
        raise ClusterError("; ".join(problems))


def _run_study(name: str, measure: Measure, bench: Workbench, results: Results) -> str | None:
    """Returns what stopped it, which need not stop the next."""
    start, problem = time.monotonic(), None
    bench.progress.begin(name)
    try:
        measure(bench, results)
        results.studies()[name].finished = True
    except (Error, OSError, ValueError) as error:
        problem = results.studies()[name].problem = printable(_explain(error))
    finally:
        with suppress(KeyError):
            results.studies()[name].seconds = time.monotonic() - start
    bench.save()
    return problem


def _explain(error: Exception) -> str:
    if isinstance(error, Error) or not isinstance(error, OSError):
        return str(error)
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause


def _refuse_existing(folder: Path, names: tuple[str, ...]) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            raise make("exists", f"{folder / name}: already exists; --force replaces it", None)
