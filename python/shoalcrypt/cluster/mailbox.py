"""Messages between ranks, without the busy waiting that MPI's blocking calls do."""

import time
from collections.abc import Callable, Iterator

from mpi4py import MPI

LONGEST_PAUSE = 0.02
SHORTEST_PAUSE = 0.00005


class Backoff:
    """Sleeps a tenth of the time waited so far: quick to see a prompt reply, cheap otherwise."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._since = time.monotonic()

    def pause(self) -> float:
        return min(max((time.monotonic() - self._since) / 10, SHORTEST_PAUSE), LONGEST_PAUSE)


def wait_until(is_ready: Callable[[], object]) -> None:
    backoff = Backoff()
    while not is_ready():
        time.sleep(backoff.pause())


class Mailbox:
    """A private copy of a communicator, so that the program's own messages are left alone."""

    def __init__(self, communicator: MPI.Intracomm) -> None:
        self._communicator, copying = communicator.Idup()
        wait_until(copying.Test)
        self.rank = self._communicator.rank
        self.size = self._communicator.size
        self._sending: list[MPI.Request] = []

    def send(self, rank: int, message: object) -> None:
        self._sending.append(self._communicator.isend(message, rank))

    def arrivals(self) -> Iterator[tuple[int, object]]:
        """The messages that are here now, each with its sender."""
        self._all_sent()
        status = MPI.Status()
        # A probe that finds nothing also lets MPI take in messages, for the next one to find.
        probe = self._communicator.improbe
        while (found := probe(status=status) or probe(status=status)) is not None:
            yield status.source, found.recv()

    def close(self) -> None:
        wait_until(self._all_sent)
        self._communicator.Free()

    def _all_sent(self) -> bool:
        self._sending = [request for request in self._sending if not request.Test()]
        return not self._sending
