"""Rank 0: the engine's executor under MPI. It also runs a share of the units."""

import time
from collections.abc import Callable
from functools import cached_property

from shoalcrypt._errors import Error
from shoalcrypt._native import Plan, WorkerKey
from shoalcrypt._report import RankReport
from shoalcrypt.cluster import UnitEvent, protocol
from shoalcrypt.cluster.crew import Crew
from shoalcrypt.cluster.mailbox import LONGEST_PAUSE, Backoff, Mailbox, wait_until
from shoalcrypt.cluster.shares import threads_of_ranks, units_of_ranks

# Shares are fixed in advance, so they are only as even as the units are small.
UNITS_PER_THREAD = 16


class Leader:
    def __init__(self, mailbox: Mailbox, threads: int | None) -> None:
        self._mailbox = mailbox
        self._asked_threads = threads
        self._key = WorkerKey()
        self._others = range(1, mailbox.size)
        self._backoff = Backoff()
        self._hellos = {0: protocol.hello(self._key)}
        self._gone = 0
        self._forget_file()

    def _forget_file(self) -> None:
        self._crew: Crew | None = None
        self._units: list[range] = []
        self._start = self._end = 0.0
        # What has been heard from the ranks.
        self._ready = self._clear = 0
        self._events: list[UnitEvent] = []
        self._times: dict[int, tuple[float, float, float]] = {}
        self._failure: Error | None = None

    def units_wanted(self) -> int:
        return sum(self._threads) * (UNITS_PER_THREAD if self._others else 1)

    def describes_plan(self) -> bool:
        return True

    def local_threads(self) -> int:
        return self._threads[0]

    def start(self, plan: Plan) -> None:
        if self._units:
            self._end_file()
        descriptions = [plan.describe(hello.recipient) for hello in self._roll]
        self._units = units_of_ranks(plan.units, self._threads)
        for rank in self._others:
            share = protocol.Assignment(self._units[rank], self._threads[rank], descriptions[rank])
            self._mailbox.send(rank, share)
        self._crew = Crew(0, self._units[0], self._threads[0], descriptions[0], self._key)
        wait_until(lambda: self._listen() or self._ready == len(self._others))
        self._raise_failure()

    def _end_file(self) -> None:
        """Waits until no rank works on the file before, and all its messages have come."""
        for rank in self._others:
            self._mailbox.send(rank, protocol.Next())
        if self._crew is not None:
            self._crew.stop()
        self._listen_until(lambda: self._clear == len(self._others))
        self._forget_file()

    def poll(self) -> list[UnitEvent] | None:
        assert self._crew is not None
        if not self._start:
            # The engine's clock starts at the first event, so it gets one before any rank works.
            if first_events := self._crew.take_events():
                return first_events
            self._start = time.perf_counter()
            for rank in self._others:
                self._mailbox.send(rank, protocol.Go())
            self._crew.start()
        crew, is_done = self._crew, self._crew.is_done()
        self._listen()
        events, self._events = self._events + crew.take_events(), []
        if events:
            self._backoff.reset()
        self._raise_failure()
        if is_done:
            self._times[0] = crew.times()
        if events:
            return events
        if len(self._times) == self._mailbox.size:
            self._end = time.perf_counter()
            return None
        # While this rank has units of its own, the others' news is in no hurry.
        crew.wait(LONGEST_PAUSE if crew.is_writing() else self._backoff.pause())
        return []

    def figures(self) -> dict[str, list[RankReport]]:
        ranks = [
            RankReport(
                rank=rank,
                host=self._roll[rank].cpus.host,
                threads=self._threads[rank],
                units=len(self._units[rank]),
                read_seconds=read,
                cipher_seconds=cipher,
                write_seconds=write,
                wait_seconds=max(0.0, self._end - self._start - read - cipher - write),
            )
            for rank, (read, cipher, write) in sorted(self._times.items())
        ]
        return {"ranks": ranks}

    def dismiss(self, outcome: protocol.Outcome) -> None:
        """Ends the job on every rank, however far it has come."""
        for rank in self._others:
            self._mailbox.send(rank, protocol.Verdict(outcome))
        if self._crew is not None:
            self._crew.stop()
        self._listen_until(lambda: self._gone == len(self._others))
        self._mailbox.close()

    @cached_property
    def _roll(self) -> list[protocol.Hello]:
        wait_until(lambda: self._listen() or len(self._hellos) == self._mailbox.size)
        self._raise_failure()
        return [hello for _, hello in sorted(self._hellos.items())]

    @cached_property
    def _threads(self) -> list[int]:
        if self._asked_threads is not None:
            return [self._asked_threads] * self._mailbox.size
        return threads_of_ranks([hello.cpus for hello in self._roll])

    def _listen_until(self, is_reached: Callable[[], bool]) -> None:
        """Whatever has failed."""

        def has_heard() -> bool:
            self._listen()
            return is_reached()

        wait_until(has_heard)

    def _listen(self) -> bool:
        """Takes in every message that is here. Returns whether a rank has failed."""
        for rank, message in self._mailbox.arrivals():
            match message:
                case protocol.Hello():
                    self._hellos[rank] = message
                case protocol.Ready():
                    self._ready += 1
                case protocol.News(events):
                    self._events += events
                case protocol.Done(times):
                    self._times[rank] = times
                case protocol.Failed(error):
                    self._failure = self._failure or error
                case protocol.Clear():
                    self._clear += 1
                case protocol.Bye():
                    self._gone += 1
        return self._failure is not None

    def _raise_failure(self) -> None:
        if failure := (self._crew and self._crew.failure) or self._failure:
            raise failure
