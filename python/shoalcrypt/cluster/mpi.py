"""Starts a job under MPI, for a Python call or for the command line."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from shoalcrypt import _native
from shoalcrypt._errors import ClusterError, Error, UsageError, to_share
from shoalcrypt._parts import lacking

try:
    from mpi4py import MPI
except ImportError:
    raise lacking("mpi4py", "mpi", "MPI") from None
except RuntimeError:
    raise ClusterError(
        "mpi4py found no MPI library: load your cluster's MPI module, or pip install mpich"
    ) from None

from shoalcrypt.cluster import run_on
from shoalcrypt.cluster.follower import Follower
from shoalcrypt.cluster.leader import Leader
from shoalcrypt.cluster.mailbox import Mailbox

if TYPE_CHECKING:
    from shoalcrypt._report import Report
    from shoalcrypt._request import Request


def run(request: Request, communicator: MPI.Intracomm | None, check: Callable[[], None]) -> Report:
    """Runs one call on every rank of `communicator`, or of the world, if rank 0 passes `check`."""
    if communicator is None:
        communicator = _world()
    if not isinstance(communicator, MPI.Intracomm) or communicator == MPI.COMM_NULL:
        raise UsageError("on is 'threads', 'mpi' or an intracommunicator that has this rank")
    mailbox = Mailbox(communicator)
    if mailbox.rank > 0:
        outcome = Follower(mailbox, _native.Cancel()).follow()
        if isinstance(outcome, Error):
            raise outcome
        assert not isinstance(outcome, int)
        return outcome

    leader = Leader(mailbox, request.threads)
    try:
        check()
        report = run_on(leader, request)
    except BaseException as error:
        leader.dismiss(to_share(error, "" if isinstance(error, Error) else "rank 0"))
        raise
    leader.dismiss(report)
    return report


def join_command(threads: int | None, interrupt: _native.Cancel) -> Leader | int:
    """On rank 0, the command's executor. On the others, its exit code, once it has ended."""
    mailbox = Mailbox(_world())
    if mailbox.rank == 0:
        return Leader(mailbox, threads)
    code = Follower(mailbox, interrupt).follow()
    assert isinstance(code, int)
    return code


def _world() -> MPI.Intracomm:
    """Under another MPI's launcher, each process would run the whole job as a world of one."""
    launched, size = _native.launched_ranks(), MPI.COMM_WORLD.size
    if launched is not None and launched != size:
        library = MPI.get_vendor()[0]
        raise UsageError(
            f"the launcher started {launched} ranks, but {library} sees {size}: start the job with "
            "that MPI's own launcher, or set MPI4PY_LIBMPI to the launcher's library"
        )
    return MPI.COMM_WORLD
