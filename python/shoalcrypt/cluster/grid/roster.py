"""Who is in a grid, as its manager tells it."""

import asyncio
import time
from typing import Any, Literal, NamedTuple

from distributed import Client

from shoalcrypt._errors import ClusterError
from shoalcrypt._text import printable
from shoalcrypt.cluster.grid import network, tasks

UNITS_METRIC = "shoal_units"


class GridDownError(ClusterError):
    """The manager or the last executor is gone."""


class Member(NamedTuple):
    name: str
    address: str
    state: Literal["ready", "resting", "silent", "leaving"]
    threads: int
    cpu_percent: float
    """Of one CPU."""
    memory_bytes: int
    units: int | None
    """Since it started. A plain Dask worker does not count them."""

    def __str__(self) -> str:
        return f"executor {self.name}"


class Roster:
    """Its coroutines run on the client's loop."""

    def __init__(self, client: Client, timeout: float) -> None:
        self.client = client
        self.timeout = timeout
        self.address = manager_of(client)
        self.members: list[Member] = []
        # Each executor's last heartbeat on the manager's clock, and when this machine saw it.
        self._heartbeats: dict[str, tuple[float, float]] = {}

    async def refresh(self) -> None:
        workers = (await self._ask("identity", n_workers=-1))["workers"]
        now, before = time.monotonic(), self._heartbeats
        self._heartbeats = {}
        for address, info in workers.items():
            beat, seen = before.get(address, (None, now))
            self._heartbeats[address] = (
                info["last_seen"],
                seen if beat == info["last_seen"] else now,
            )
        self.members = [self._member(address, info, now) for address, info in workers.items()]

    async def check_manager(self) -> None:
        """The manager unpacks each task, so it needs the package too."""
        who = f"the manager at {self.address}"
        try:
            async with asyncio.timeout(self.timeout):
                versions = await self.client.run_on_scheduler(tasks.versions)
        except OSError:
            raise self.lost() from None
        except Exception:
            raise _lacks_package(who) from None
        _check_versions(who, versions)

    async def greet(self, member: Member) -> str:
        """Checks that `member` can take part, and returns the recipient of its key."""
        network.check_private(member.address)
        try:
            replies = await self.client.run(tasks.greet, workers=[member.address])
        except Exception as error:
            # The manager passes on only the text of this error.
            if "shoalcrypt" in str(error):
                raise _lacks_package(str(member)) from None
            raise
        versions, recipient = replies[member.address]
        _check_versions(str(member), versions)
        return str(recipient)

    async def _ask(self, question: str, **arguments: object) -> Any:
        if self.client.status != "running":
            raise self.lost()
        try:
            async with asyncio.timeout(self.timeout):
                return await getattr(self.client.scheduler, question)(**arguments)
        except (OSError, RuntimeError):
            raise self.lost() from None

    def lost(self) -> ClusterError:
        return GridDownError(f"lost the manager at {self.address}")

    def _member(self, address: str, info: dict[str, Any], now: float) -> Member:
        # Dask's own patience is five minutes, unless the manager is Shoal's. It has executors beat
        # more slowly as there are more of them, down to once in five seconds.
        patience = max(self.timeout, min(len(self._heartbeats) / 5, 15))
        state: Literal["ready", "resting", "silent", "leaving"] = "leaving"
        if now - self._heartbeats[address][1] > patience:
            state = "silent"
        elif info["status"] == "running":
            state = "ready"
        elif info["status"] in ("paused", "init"):
            state = "resting"
        metrics = info["metrics"]
        figures = (metrics.get("cpu", 0.0), metrics.get("memory", 0), metrics.get(UNITS_METRIC))
        return Member(printable(info["name"]), address, state, info["nthreads"], *figures)


def manager_of(client: Client) -> str:
    assert client.scheduler is not None
    return str(client.scheduler.address)


def _lacks_package(who: str) -> ClusterError:
    return ClusterError(f"{who} lacks shoalcrypt {tasks.versions()['Shoal']} with its grid extra")


def _check_versions(who: str, theirs: dict[str, str]) -> None:
    for name, ours in tasks.versions().items():
        if theirs.get(name) != ours:
            raise ClusterError(f"{who} has {name} {theirs.get(name)}, and this machine has {ours}")
