"""Where a call runs: on this process's threads, across MPI ranks, or on a grid."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal, TypeAlias, cast

from shoalcrypt import _native, _parts
from shoalcrypt._errors import UsageError
from shoalcrypt.cluster import run_on

if TYPE_CHECKING:
    from distributed import Client
    from mpi4py.MPI import Intracomm

    from shoalcrypt._report import Report
    from shoalcrypt._request import Request

Place: TypeAlias = "str | Intracomm | Client"
Transfer: TypeAlias = Literal["auto", "shared", "ship"]


def run(
    request: Request, on: Place, transfer: Transfer, credentials: str | os.PathLike[str] | None
) -> Report:
    def check_no_grid_settings() -> None:
        if transfer != "auto" or credentials is not None:
            raise UsageError("transfer and credentials apply only to a grid")

    if _is_grid(on):
        grids = _parts.load("cluster.grid.opening", "grid")
        with grids.for_call(on, transfer, credentials, request.threads) as grid:
            return run_on(grid, request)
    if on == "mpi" or hasattr(on, "Idup"):
        from shoalcrypt.cluster import mpi

        communicator = None if isinstance(on, str) else cast("Intracomm", on)
        return mpi.run(request, communicator, check_no_grid_settings)
    check_no_grid_settings()
    if on != "threads":
        raise UsageError(
            "on is 'threads', 'mpi', 'grid', a manager's HOST:PORT, a communicator or a Dask "
            f"client, not {on!r}"
        )
    return _native.run(request, None)


def _is_grid(on: Place) -> bool:
    if isinstance(on, str):
        return on == "grid" or ":" in on
    # A Dask client, or a grid that the console or the lab has opened.
    return hasattr(on, "scheduler_info") or hasattr(on, "wait_until_staffed")
