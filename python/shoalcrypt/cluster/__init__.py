"""Executors that run a job's units in other processes. Internal: choose one with `on=`."""

from typing import Literal, NamedTuple, Protocol


class UnitEvent(NamedTuple):
    what: Literal["started", "finished", "failed"]
    unit: int
    worker: int


class Executor(Protocol):
    """What the engine calls, in this order, on the thread that started the job."""

    def units_wanted(self) -> int:
        """How many units it takes to give every worker work."""

    def recipients(self) -> list[str]:
        """The public half of each worker's `WorkerKey`."""

    def start(self, units: int, descriptions: list[bytes]) -> None:
        """Hands out the job. There is one encrypted description for each recipient."""

    def poll(self) -> list[UnitEvent] | None:
        """Waits briefly for news. None says that every unit has been written and flushed."""
