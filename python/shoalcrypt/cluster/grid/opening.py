"""Opens a grid for a call, a command or the console."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from distributed import Client

from shoalcrypt._placement import Transfer
from shoalcrypt.cluster.grid.grid import Grid


def open_staffed(
    on: str | Client,
    transfer: Transfer = "auto",
    folder: str | os.PathLike[str] | None = None,
    executors: int | None = None,
    give_up: Callable[[], bool] = lambda: False,
) -> Grid:
    """A grid that is ready for jobs, to be given as their `on` and then dismissed."""
    grid = Grid(on, transfer, folder, executors)
    try:
        grid.wait_until_staffed(give_up)
    except BaseException:
        grid.dismiss()
        raise
    return grid


@contextmanager
def for_call(
    on: str | Client | Grid,
    transfer: Transfer,
    folder: str | os.PathLike[str] | None,
    executors: int | None,
) -> Iterator[Grid]:
    """The grid for one call of `encrypt` or `decrypt`. One that was open already stays open."""
    if isinstance(on, Grid):
        on.begin_command()
        yield on
        return
    grid = open_staffed(on, transfer, folder, executors)
    try:
        yield grid
    finally:
        grid.dismiss()


def open_for_job(
    on: str,
    transfer: Transfer,
    credentials: str | None,
    executors: int | None,
    give_up: Callable[[], bool] = lambda: False,
) -> Grid:
    silence_dask()
    return open_staffed(on, transfer, credentials, executors, give_up)


def silence_dask() -> None:
    """A command explains a failure in one line, where Dask would print pages about it."""
    warnings.filterwarnings("ignore", module="distributed|tornado")
    for name in ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
