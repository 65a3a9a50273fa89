"""Times GridCrypt's experiments on one grid, which stays up for all of them."""

import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from shoalcrypt._errors import ClusterError
from shoalcrypt._native import usable_cpus
from shoalcrypt._parts import lacking
from shoalcrypt.lab import papers
from shoalcrypt.lab.measure.link import THIS_HOST, Host, linked_hosts
from shoalcrypt.lab.measure.processes import HELPER, SHOAL, Child, output_of, started
from shoalcrypt.lab.measure.workbench import Workbench
from shoalcrypt.lab.papers import Experiment
from shoalcrypt.lab.results import Cipher, Grid, GridRun, Results, Route

CIPHERS: tuple[Cipher, ...] = ("des", "blowfish", "rc4")
QUICK_EXPERIMENTS = (Experiment(5_500_000, papers.MB, (1, 2)),)
UNIT_STEP = 64 << 10
# Idle executors use some CPU, so those beyond this many join only for the runs that need them.
FIRST_EXECUTORS = 4
# A bound on hangs: importing Dask from a cold network disk is slow.
START_SECONDS = 180


class Case(NamedTuple):
    cipher: Cipher
    bytes: int
    unit_bytes: int
    route: Route
    executors: int


class Access(NamedTuple):
    on: str
    credentials: str | None


class PrivateGrid:
    """The servers of `shoal grid`, with throwaway credentials and one thread an executor."""

    def __init__(self, bench: Workbench, host: Host, stack: ExitStack) -> None:
        self._host, self._stack = host, stack
        self._folder = str(bench.folder / "credentials")
        self._executors: list[Child] = []
        output_of("shoal grid init", [*SHOAL, "grid", "init", self._folder])
        manager = self._serve("manager", "--listen", f"{host.address}:0")
        self.access = Access(manager.read_line(), self._folder)

    def grow_to(self, count: int) -> None:
        if count <= len(self._executors):
            return
        for number in range(len(self._executors), count):
            flags = ["-j", "1", "--name", f"lab-{number + 1}"]
            self._executors.append(self._serve("executor", self.access.on, *flags))
        deadline = time.monotonic() + START_SECONDS
        while _ready_executors(self.access, self._host) < count:
            for executor in self._executors:
                if executor.process.poll() is not None:
                    raise executor.failure()
            if time.monotonic() > deadline:
                raise ClusterError("the grid's executors did not start")

    def _serve(self, role: str, *flags: str) -> Child:
        command = [*HELPER, "serve", "grid", role, *flags, "--credentials", self._folder]
        return self._stack.enter_context(started(f"the {role}", [*self._host.enter, *command]))


def _ready_executors(access: Access, host: Host) -> int:
    command = [*host.enter, *SHOAL, "grid", "status", "--json"]
    command += [f"--credentials={access.credentials}"] if access.credentials else []
    status = json.loads(output_of("shoal grid status", [*command, "--", access.on]))
    return sum(executor["state"] == "ready" for executor in status["executors"])


def prepare(
    executors: list[int], on: str | None, credentials: str | None
) -> Callable[[Workbench, Results], None]:
    return partial(_measure, executors, None if on is None else Access(on, credentials))


def _measure(asked: list[int], own: Access | None, bench: Workbench, results: Results) -> None:
    study = results.grid = Grid(manager=own.on if own else None)
    if not find_spec("distributed"):
        raise lacking("distributed", "grid", "the grid")
    experiments = [
        experiment._replace(executors=tuple(sorted({1, *(asked or experiment.executors)})))
        for experiment in (QUICK_EXPERIMENTS if bench.quick else papers.GRID_EXPERIMENTS)
    ]
    with ExitStack() as stack:
        near, far = _hosts(study, stack)
        hosts: dict[Route, Host] = {"thread": far, "shared": far, "ship": far}
        hosts |= {"link": near} if near else {}
        timers = {
            host.address: stack.enter_context(started("a client", [*host.enter, *HELPER, "timer"]))
            for host in {host.address: host for host in hosts.values()}.values()
        }
        cases = [case for case in _cases(experiments, bench.quick) if case.route in hosts]
        private = None
        if own:
            access = own
            cases = _within_reach(
                cases, own, study, partial(_time, bench, timers[far.address], own)
            )
        else:
            private = PrivateGrid(bench, far, stack)
            access = private.access

        for number, case in bench.each(_schedule(cases, bench)):
            if private:
                is_late = case.executors > FIRST_EXECUTORS
                counts = (c.executors for c in cases if is_late or c.executors <= FIRST_EXECUTORS)
                private.grow_to(max(counts))
            sample = _time(bench, timers[hosts[case.route].address], access, case)
            sample.round = number
            sample.oversubscribed = not own and case.executors > usable_cpus()
            study.samples.append(sample)


def _hosts(study: Grid, stack: ExitStack) -> tuple[Host | None, Host]:
    """The host across the slow link, if there can be one, and the host of the grid."""
    if study.manager is None:
        try:
            return stack.enter_context(linked_hosts(papers.LINK_MBIT_S))
        except ClusterError as error:
            study.notes.append(f"The {papers.LINK_MBIT_S} Mbit/s link was left out: {error}.")
    return None, THIS_HOST


def _cases(experiments: list[Experiment], quick: bool) -> list[Case]:
    cases = []
    for experiment in experiments:
        unit = -(-experiment.unit_bytes // UNIT_STEP) * UNIT_STEP
        for cipher in CIPHERS:
            cases.append(Case(cipher, experiment.bytes, unit, "thread", 1))
            for count in experiment.executors:
                routes: list[Route] = ["shared", "ship"]
                # A run over the link takes many seconds, so it gets only some of the cases.
                is_basic = experiment is experiments[0] and count <= 2 and not quick
                if is_basic or (cipher == "blowfish" and experiment.bytes == experiments[0].bytes):
                    routes.append("link")
                cases += (Case(cipher, experiment.bytes, unit, route, count) for route in routes)
    return cases


def _within_reach(
    cases: list[Case], access: Access, study: Grid, attempt: Callable[[Case], object]
) -> list[Case]:
    """Leaves out what the user's grid has too few executors for, or no shared storage."""
    ready = _ready_executors(access, THIS_HOST)
    if not ready:
        raise ClusterError(f"the grid at {access.on} has no executor that is ready")
    if any(case.executors > ready for case in cases):
        study.notes.append(f"The grid has {ready} ready, so runs on more executors were left out.")
    try:
        attempt(Case("blowfish", UNIT_STEP * ready, UNIT_STEP, "shared", ready))
    except ClusterError as error:
        study.notes.append(f"The shared transfer was left out (see --scratch): {error}.")
        cases = [case for case in cases if case.route != "shared"]
    return [case for case in cases if case.executors <= ready]


def _schedule(cases: list[Case], bench: Workbench) -> list[tuple[int, Case]]:
    runs = bench.shuffled_rounds(cases, bench.repeats(3, 2))
    link_rounds = bench.repeats(2, 2)
    runs = [(n, case) for n, case in runs if case.route != "link" or n < link_rounds]
    return sorted(runs, key=lambda run: run[1].executors > FIRST_EXECUTORS)


def _time(bench: Workbench, timer: Child, access: Access, case: Case) -> GridRun:
    source = bench.random_file(case.bytes)
    transfer = "shared" if case.route == "shared" else "ship"
    place = {} if case.route == "thread" else {**access._asdict(), "transfer": transfer}
    report = bench.time(
        timer, source, case.cipher, unit_size=case.unit_bytes, threads=case.executors, **place
    )
    facts = {"round": 0, "executors_used": report["workers"], "oversubscribed": False}
    return GridRun.model_validate(report | case._asdict() | facts)
