"""One job of the console, on its own thread, and what the page is told about it."""

from __future__ import annotations

import threading
import time
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Literal

import psutil

import shoalcrypt
from shoalcrypt import _native, _parts
from shoalcrypt._errors import to_share
from shoalcrypt.console.order import Order

if TYPE_CHECKING:
    from shoalcrypt.cluster.grid.grid import Grid

STATES = ("submitted", "running", "writing", "finished", "failed")
# A job that has ended leaves no unit at work.
_AFTER_THE_END = {
    "failed": {"running": "failed", "writing": "failed"},
    "cancelled": {"running": "submitted", "writing": "submitted", "failed": "submitted"},
}
FIRST_SAMPLE_SECONDS = 0.05
MOST_SAMPLES = 400


class Run:
    def __init__(self, order: Order, credentials: str | None) -> None:
        self._title = {
            "action": order.action,
            "source": str(order.source),
            "output": str(order.output),
        }
        self._threads = (order.workers or _native.usable_cpus()) if order.on == "threads" else 0
        self._watch = _native.Watch()
        self._grid: Grid | None = None
        self._process = psutil.Process()
        self._executors: dict[str, dict[str, object]] = {}
        self._samples: list[tuple[float, int]] = []
        self._warnings: list[warnings.WarningMessage] = []
        self._report: shoalcrypt.Report | None = None
        self._error: str | None = None
        self._ending: Literal["finished", "failed", "cancelled"] | None = None
        self._job_has_ended = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(order, credentials))
        self._thread.start()

    def is_over(self) -> bool:
        return self._ending is not None

    def cancel(self) -> None:
        self._watch.cancel()

    def wait(self) -> None:
        self._thread.join()

    def view(self) -> dict[str, object]:
        ending, snapshot = self._ending, self._watch.snapshot()
        shown = [_AFTER_THE_END.get(ending or "", {}).get(state, state) for state in STATES]
        counts = dict.fromkeys(STATES, 0)
        for state, count in zip(shown, snapshot["counts"], strict=True):
            counts[state] += count
        digits = bytes.maketrans(
            bytes(range(len(STATES))), b"".join(b"%d" % STATES.index(it) for it in shown)
        )
        return self._title | {
            "phase": ending or _phase(snapshot),
            "error": self._error,
            "warnings": [str(w.message) for w in self._warnings if w.category is UserWarning],
            "report": self._report,
            "total_bytes": snapshot["total_bytes"],
            "done_bytes": snapshot["done_bytes"],
            "counts": counts,
            "places": snapshot["places"].translate(digits).decode(),
            "units_per_place": snapshot["units_per_place"],
            "samples": list(self._samples),
            "executors": list(self._executors.values()),
        }

    def _work(self, order: Order, credentials: str | None) -> None:
        sampler = threading.Thread(target=self._keep_sampling)
        try:
            with ExitStack() as stack:
                # There is one job at a time, so the process's warnings are this job's.
                self._warnings = stack.enter_context(warnings.catch_warnings(record=True))
                warnings.simplefilter("always", UserWarning)
                if order.on != "threads":
                    self._open_grid(order, credentials, stack)
                sampler.start()
                stack.callback(sampler.join)
                stack.callback(self._job_has_ended.set)
                self._report = self._call(order)
            self._ending = "finished"
        except BaseException as error:
            was_cancelled = self._watch.is_cancelled()
            self._error = None if was_cancelled else str(to_share(error))
            self._ending = "cancelled" if was_cancelled else "failed"

    def _open_grid(self, order: Order, credentials: str | None, stack: ExitStack) -> None:
        grids = _parts.load("cluster.grid.opening", "grid")
        folder = None if order.on == "grid" else credentials
        self._grid = grids.open_for_job(
            order.on, order.transfer, folder, order.workers, self._watch.is_cancelled
        )
        assert self._grid is not None
        stack.callback(self._grid.dismiss)

    def _call(self, order: Order) -> shoalcrypt.Report:
        arguments: tuple[Any, ...] = order.source, order.output, [order.key] if order.key else []
        options: dict[str, Any] = {
            "passphrase": order.passphrase,
            "on": self._grid or "threads",
            "threads": order.workers,
            "unit_size": order.unit_size,
            "force": order.replaces,
            "progress": self._watch,
        }
        if order.action == "decrypt":
            return shoalcrypt.decrypt(*arguments, **options)
        options |= {"cipher": order.cipher, "allow_broken": order.allows_broken}
        return shoalcrypt.encrypt(*arguments, **options)

    def _keep_sampling(self) -> None:
        interval, start, has_ended = FIRST_SAMPLE_SECONDS, time.monotonic(), False
        last_roll_call = 0.0
        while not has_ended:
            has_ended = self._job_has_ended.wait(min(interval, 0.5))
            now, snapshot = time.monotonic(), self._watch.snapshot()
            if has_ended or now - last_roll_call > 0.4:
                last_roll_call = now
                self._call_roll(snapshot["counts"][STATES.index("finished")])
            seconds, done = self._samples[-1] if self._samples else (0.0, 0)
            if not self._samples and not snapshot["done_bytes"] + any(snapshot["counts"][1:]):
                start = now
            elif done < snapshot["total_bytes"] and (has_ended or now - start > seconds + interval):
                self._samples.append((now - start, snapshot["done_bytes"]))
            if len(self._samples) > MOST_SAMPLES:
                self._samples, interval = self._samples[::2], interval * 2

    def _call_roll(self, finished: int) -> None:
        if self._grid is None:
            here = {"name": "This machine", "state": "ready", "threads": self._threads}
            self._executors = {
                "": here | {"cpu_percent": self._process.cpu_percent(), "units": finished}
            }
            return
        done = self._grid.units_done()
        gone = {"state": "gone", "cpu_percent": 0}
        executors = {address: row | gone for address, row in self._executors.items()}
        executors |= {member.address: member._asdict() for member in sorted(self._grid.members())}
        self._executors = {at: row | {"units": done.get(at, 0)} for at, row in executors.items()}


def _phase(snapshot: _native.Snapshot) -> str:
    if snapshot["is_committing"]:
        return "committing"
    return "running" if snapshot["places"] else "starting"
