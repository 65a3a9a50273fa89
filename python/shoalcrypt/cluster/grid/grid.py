"""A connection to a grid: the engine's executor for any number of jobs, one after another."""

import asyncio
import concurrent.futures
import os
import queue
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, suppress
from typing import Any, Literal, TypedDict, TypeVar, get_args

from distributed import Client, Security

from shoalcrypt._errors import ClusterError, UsageError
from shoalcrypt._native import Plan, usable_cpus
from shoalcrypt._placement import Transfer
from shoalcrypt._report import ExecutorReport
from shoalcrypt.cluster import Happening, UnitEvent
from shoalcrypt.cluster.grid import credentials, network, private
from shoalcrypt.cluster.grid.job import Job, Ledger
from shoalcrypt.cluster.grid.roster import GridDownError, Member, Roster, manager_of

T = TypeVar("T")

POLL_SECONDS = 0.05
# Executors differ in speed, so each thread should get several units.
UNITS_PER_THREAD = 4


class Figures(TypedDict, total=False):
    transfer: Literal["shared", "ship"]
    executors: list[ExecutorReport]


class Grid:
    def __init__(
        self,
        on: str | Client,
        transfer: Transfer = "auto",
        folder: str | os.PathLike[str] | None = None,
        executors: int | None = None,
    ) -> None:
        """Connects to `on`, with the credentials in `folder`. Jobs use at most `executors`."""
        if transfer not in get_args(Transfer):
            raise UsageError(f"transfer is 'auto', 'shared' or 'ship', not {transfer!r}")
        if executors is not None and (not isinstance(executors, int) or executors < 1):
            raise UsageError("threads must be a positive int")
        if folder is not None and (on == "grid" or not isinstance(on, str)):
            raise UsageError("credentials apply only to a grid that is named by its address")
        self._transfer, self._executors = transfer, executors
        self._job: Job | None = None
        self._ledger = Ledger()
        self._running: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._news: queue.SimpleQueue[tuple[Happening, range, int] | None] = queue.SimpleQueue()
        self._private: private.PrivateGrid | None = None
        with ExitStack() as stack:
            self._roster = Roster(self._connect(on, folder, stack), network.timeout())
            self._wait(self._roster.refresh())
            self._cleanup = stack.pop_all()

    def _connect(
        self, on: str | Client, folder: str | os.PathLike[str] | None, stack: ExitStack
    ) -> Client:
        if not isinstance(on, str):
            if on.status != "running" or on.asynchronous:
                raise UsageError("the Dask client must be running, and not asynchronous")
            network.check_private(manager_of(on))
            return on
        if on == "grid":
            self._private = private.PrivateGrid(self._executors or usable_cpus())
            stack.callback(self._private.close)
            on, security = self._private.address(), self._private.security
        else:
            security = credentials.load(folder, "client")
        client = _new_client(on, security)
        stack.callback(_close_client, client)
        return client

    def members(self) -> list[Member]:
        """As the manager last told them. A job asks several times a second."""
        return self._roster.members

    def wait_until_staffed(self, give_up: Callable[[], bool]) -> None:
        """Checks the manager, and waits for an executor, or for all those of a private grid."""
        self._wait(self._roster.check_manager())
        start = time.monotonic()
        while not self._is_staffed():
            if give_up():
                raise ClusterError("cancelled")
            if self._private:
                self._private.check_starting()
            elif time.monotonic() - start > self._roster.timeout:
                raise ClusterError(f"the grid at {self._roster.address} has no executors")
            time.sleep(POLL_SECONDS)
            self._wait(self._roster.refresh())

    def _is_staffed(self) -> bool:
        if self._private:
            return sum(m.state == "ready" for m in self.members()) >= self._private.executors
        return bool(self.members())

    def units_wanted(self) -> int:
        threads = [member.threads for member in self.members()]
        return max(1, sum(threads[: self._executors])) * UNITS_PER_THREAD

    def describes_plan(self) -> bool:
        return self._transfer != "ship"

    def local_threads(self) -> None:
        """The number that was asked for is of executors."""

    def begin_command(self) -> None:
        """Starts the figures afresh."""
        self._job, self._ledger = None, Ledger()

    def start(self, plan: Plan) -> None:
        self._running.cancel()
        # In a folder, each of the remaining files would wait for the same news.
        failure = None if self._running.cancelled() else self._running.exception()
        if isinstance(failure, GridDownError):
            raise failure
        news = self._news = queue.SimpleQueue()
        settings = (self._transfer, self._executors, self._ledger)
        self._job = Job(self._roster, plan, *settings, tell=lambda *event: news.put(event))
        self._running = self._submit(self._job.run())
        self._running.add_done_callback(lambda _: news.put(None))

    def poll(self) -> list[UnitEvent] | None:
        if self._running.done() and self._news.empty():
            self._running.result()
            return None
        if self._roster.client.status == "closed":
            raise self._roster.lost()
        events: list[UnitEvent] = []
        with suppress(queue.Empty):
            while batch := self._news.get(block=not events, timeout=POLL_SECONDS):
                what, units, worker = batch
                events += (UnitEvent(what, unit, worker) for unit in units)
        return events

    def units_done(self) -> dict[str, int]:
        """By each executor's address."""
        return dict(self._ledger.units_done)

    def figures(self) -> Figures:
        """Empty if no file was large enough to leave this machine."""
        if self._job is None:
            return Figures()
        done = self._ledger.units_done
        executors = [
            ExecutorReport(name=m.name, address=address, threads=m.threads, units=done[address])
            for address, m in self._ledger.members.items()
        ]
        return Figures(transfer=self._job.transfer.name, executors=executors)

    def dismiss(self, code: int = 0) -> None:
        """Disconnects. No executor exits with the job, so the code goes nowhere."""
        self._running.cancel()
        self._cleanup.close()

    def _submit(self, coroutine: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        tornado_loop: Any = self._roster.client.loop
        return asyncio.run_coroutine_threadsafe(coroutine, tornado_loop.asyncio_loop)

    def _wait(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return self._submit(coroutine).result()


class _Client(Client):
    async def _reconnect(self) -> None:
        """A job does not outlive its manager, and Dask would log each attempt to find another."""
        self.scheduler_comm = None


def _new_client(text: str, security: Security) -> Client:
    context = credentials.context(security, "client")
    address = network.Address.parse(text, has_credentials=context is not None)
    network.probe(address, context)
    if address.scheme == "tcp":
        security = Security(require_encryption=False)
    try:
        return _Client(  # type: ignore[no-untyped-call]
            str(address), security=security, timeout=network.timeout(), set_as_default=False
        )
    except Exception as error:
        raise ClusterError(f"{address} is not a grid's manager: {network.cause(error)}") from None


def _close_client(client: Client) -> None:
    # A manager that is gone cannot say goodbye, and one that is there cleans up without it.
    with suppress(OSError):
        client.close(timeout=2)
