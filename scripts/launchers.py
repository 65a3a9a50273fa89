"""Starts MPI jobs for tests and benchmarks, in a network namespace that has only loopback.

Launchers listen on every interface whatever their options, so they are given none to listen on.
"""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

VENV = Path(sys.prefix)
NEW_NETWORK = ["unshare", "--map-root-user", "--net", "--mount"]
LOOPBACK_ONLY = [*NEW_NETWORK, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@dataclass(frozen=True)
class Launcher:
    name: str
    program: str
    flags: tuple[str, ...]
    library: str

    def missing(self) -> str | None:
        """Why this launcher cannot be used here, if it cannot."""
        if not shutil.which(self.program):
            return f"{self.name} is not installed"
        return None if can_make_networks() else "needs ip, and leave to make network namespaces"

    def bare_command(self, ranks: int, library: str | None = None) -> list[str]:
        choose_library = ["env", f"MPI4PY_LIBMPI={library or self.library}"]
        return [*choose_library, self.program, *self.flags, "-n", str(ranks)]

    def command(self, ranks: int, library: str | None = None) -> list[str]:
        """What goes before a program to start `ranks` copies of it."""
        return [*LOOPBACK_ONLY, *self.bare_command(ranks, library)]


@cache
def can_make_networks() -> bool:
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode == 0


MPICH = Launcher("MPICH", str(VENV / "bin/mpiexec"), (), str(VENV / "lib/libmpi.so.12"))
OPEN_MPI = Launcher(
    "Open MPI", "mpiexec.openmpi", ("--allow-run-as-root", "--oversubscribe"), "libmpi.so.40"
)
