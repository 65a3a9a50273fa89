"""The threads that run one rank's units. The data stays in Rust, and the GIL is free meanwhile."""

import threading
from collections import deque

from shoalcrypt._native import Cancel, Worker, WorkerKey
from shoalcrypt.cluster import UnitEvent


class Crew:
    def __init__(self, rank: int, units: range, threads: int, description: bytes, key: WorkerKey):
        """Opens the job's files, even for no units: a rank that cannot see them is set up wrong."""
        count = max(1, min(threads, len(units)))
        self._workers = [Worker(description, key) for _ in range(count)]
        self._rank = rank
        self._units = iter(units)
        self._lock = threading.Lock()
        self._writing = self._working = count
        self._threads: list[threading.Thread] = []
        self._cancel = Cancel()
        self._events: deque[UnitEvent] = deque()
        self._urgent = threading.Event()
        self._first_units = [self._take_unit() for _ in self._workers]
        self.failure: BaseException | None = None

    def start(self) -> None:
        for worker, unit in zip(self._workers, self._first_units, strict=True):
            thread = threading.Thread(target=self._work, args=(worker, unit))
            thread.start()
            self._threads.append(thread)

    def wait(self, seconds: float) -> None:
        """Returns early when the last unit is written, at the end, and on a failure."""
        if self._urgent.wait(seconds):
            self._urgent.clear()

    def is_writing(self) -> bool:
        return self._writing > 0

    def is_done(self) -> bool:
        """Whether every thread has flushed or failed. No event or failure comes after this."""
        return self._working == 0

    def take_events(self) -> list[UnitEvent]:
        return [self._events.popleft() for _ in range(len(self._events))]

    def times(self) -> tuple[float, float, float]:
        """An average thread's seconds of reading, cipher work and writing."""
        parts = zip(*(worker.times() for worker in self._workers), strict=True)
        read, cipher, write = (sum(part) / len(self._workers) for part in parts)
        return read, cipher, write

    def stop(self) -> None:
        self._cancel.cancel()
        for thread in self._threads:
            thread.join()
        # Now, and not when a traceback lets go of them: this closes the files and wipes the key.
        self._workers.clear()

    def _take_unit(self) -> int | None:
        with self._lock:
            unit = next(self._units, None)
        if unit is not None:
            self._events.append(UnitEvent("started", unit, self._rank))
        return unit

    def _work(self, worker: Worker, unit: int | None) -> None:
        try:
            while unit is not None:
                worker.run(unit, self._cancel)
                self._events.append(UnitEvent("finished", unit, self._rank))
                unit = self._take_unit()
            with self._lock:
                self._writing -= 1
            self._urgent.set()
            worker.flush()
        except BaseException as error:
            if unit is not None:
                self._events.append(UnitEvent("failed", unit, self._rank))
            with self._lock:
                self.failure = self.failure or error
            self._cancel.cancel()
        with self._lock:
            self._working -= 1
        self._urgent.set()
