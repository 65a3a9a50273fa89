"""Executors that run a job's units in other processes. Internal: choose one with `on=`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol, TypeAlias, cast

from shoalcrypt._native import Plan, run
from shoalcrypt._report import Report
from shoalcrypt._request import Request

Happening: TypeAlias = Literal["started", "writing", "finished", "failed"]


class UnitEvent(NamedTuple):
    what: Happening
    unit: int
    worker: int


class Executor(Protocol):
    """What the engine calls, in this order, on the thread that started the job."""

    def units_wanted(self) -> int:
        """How many units it takes to give every worker work."""

    def describes_plan(self) -> bool:
        """Whether workers may open the job's files."""

    def local_threads(self) -> int | None:
        """The threads of this process for a folder's small files. None is one for each CPU."""

    def start(self, plan: Plan) -> None:
        """Hands out a job. Any thread may use `plan` until `poll` has ended the job."""

    def poll(self) -> list[UnitEvent] | None:
        """Waits briefly for news. None says that every unit has been written and flushed."""

    def figures(self) -> Mapping[str, object]:
        """The keys that it adds to the report."""


def run_on(executor: Executor, request: Request) -> Report:
    return cast(Report, {**run(request, executor), **executor.figures()})
