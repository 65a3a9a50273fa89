"""What runs on an executor. Dask sends these functions by name, so each runs its own copy."""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from functools import cache
from importlib import metadata
from typing import TypeVar

from shoalcrypt import _native
from shoalcrypt._errors import to_share
from shoalcrypt.cluster.grid.parcel import Parcel

T = TypeVar("T")

_lock = threading.Lock()
_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()
_units_done = 0


@cache
def versions() -> dict[str, str]:
    return {"Shoal": _native.VERSION, "Dask": metadata.version("distributed")}


def greet() -> tuple[dict[str, str], str]:
    """This executor's versions, and the recipient to which a job's key is to be encrypted."""
    return versions(), _key().recipient()


def units_done() -> int:
    return _units_done


def cancel_sessions() -> None:
    """Stops the units that are running, which Dask cannot do."""
    with _lock:
        for session in _sessions:
            session.cancel.cancel()


@cache
def _key() -> _native.WorkerKey:
    return _native.WorkerKey()


class Session:
    """One job's key and open files.

    It is the result of a task, and an argument of the job's other tasks. So Dask drops it, which
    wipes the key, when the job ends or its client vanishes.
    """

    def __init__(self, description: bytes) -> None:
        self.cancel = _native.Cancel()
        self._description = description
        self._idle = deque([_native.Worker(description, _key())])
        with _lock:
            _sessions.add(self)

    def work(self, units: int, action: Callable[[_native.Worker], T]) -> T:
        global _units_done
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _native.Worker(self._description, _key())
        result = action(worker)
        self._idle.append(worker)
        with _lock:
            _units_done += units
        return result

    def drop_keys(self) -> None:
        """For good. A failed task's traceback keeps the object until Python collects cycles."""
        self._idle = deque(maxlen=0)

    def __reduce__(self) -> tuple[type["Session"], tuple[bytes]]:
        # What a plain Dask worker may spill to disk: only this process can open it.
        return Session, (self._description,)


def open_session(description: bytes) -> Session:
    return _guarded(lambda: Session(description))


def run_units(session: Session, first: int, count: int) -> None:
    def run(worker: _native.Worker) -> None:
        for unit in range(first, first + count):
            worker.run(unit, session.cancel)
        # A unit counts only once it is in storage: this machine may be switched off at any time.
        worker.flush()

    _guarded(lambda: session.work(count, run), session.drop_keys)


def convert_units(session: Session, first: int, parcel: Parcel) -> Parcel:
    def convert(worker: _native.Worker) -> Parcel:
        units = enumerate(parcel.units, first)
        return Parcel([worker.convert(unit, data, session.cancel) for unit, data in units])

    return _guarded(lambda: session.work(len(parcel.units), convert), session.drop_keys)


def _guarded(action: Callable[[], T], on_failure: Callable[[], None] = lambda: None) -> T:
    """Dask logs an exception, keeps it and sends it on, so it gets only one that is safe."""
    try:
        return action()
    except Exception as error:
        safe = to_share(error)
    on_failure()
    # Raised out here, it has no context, and no traceback into frames that hold data.
    raise safe
