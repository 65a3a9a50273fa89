"""Times `shoal encrypt --on mpi` under a real launcher: one launch a sample, one thread a rank."""

import os
import shlex
import shutil
import sysconfig
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from shoalcrypt._errors import ClusterError, UsageError
from shoalcrypt._native import usable_cpus
from shoalcrypt._parts import lacking
from shoalcrypt.lab import papers
from shoalcrypt.lab.measure.processes import HELPER, SHOAL, objects_in, output_of
from shoalcrypt.lab.measure.workbench import Workbench
from shoalcrypt.lab.results import Results, Scaling, ScalingRun
from shoalcrypt.lab.stats import grouped

PLACEHOLDER = "{ranks}"
QUICK_BYTES = papers.SCALING_BYTES[:3]
QUICK_MOST_RANKS = 4
# Open MPI 4 and 5 otherwise refuse more ranks than cores, and count no hyperthreads.
_OVERSUBSCRIBE = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class Launcher:
    def __init__(self, command: str | None) -> None:
        self.text = f"mpiexec -n {PLACEHOLDER}" if command is None else command
        self._is_default = command is None
        try:
            self._words = shlex.split(self.text)
        except ValueError as error:
            raise UsageError(f"--launcher: {str(error).lower()}") from None
        if not any(PLACEHOLDER in word for word in self._words):
            raise UsageError(
                f"--launcher needs {PLACEHOLDER} for the number of ranks, "
                f"as in 'srun -n {PLACEHOLDER}'"
            )
        # An MPI from PyPI stands beside this Python, and is the one that mpi4py loads.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        self._program = shutil.which(self._words[0], path=path if self._is_default else None)
        if not (self._program or self._is_default):
            raise UsageError(f"--launcher: there is no program {self._words[0]}")

    def run(self, ranks: int, command: list[str]) -> str:
        if not self._program:
            raise ClusterError(
                "there is no mpiexec: load your cluster's MPI module, pip install mpich, "
                "or give --launcher"
            )
        flags = [word.replace(PLACEHOLDER, str(ranks)) for word in self._words[1:]]
        env = _OVERSUBSCRIBE if self._is_default else {}
        return output_of("the launcher", [self._program, *flags, *command], env)


def prepare(launcher: str | None, ranks: list[int]) -> Callable[[Workbench, Results], None]:
    return partial(_measure, Launcher(launcher), ranks)


def _measure(launcher: Launcher, asked: list[int], bench: Workbench, results: Results) -> None:
    study = results.scaling = Scaling(launcher=launcher.text)
    if not find_spec("mpi4py"):
        raise lacking("mpi4py", "mpi", "MPI")
    most = min(usable_cpus(), QUICK_MOST_RANKS) if bench.quick else usable_cpus()
    # Speedup is against one rank.
    counts = sorted({1, *(asked or (count for count in papers.RANKS if count <= most))})
    crowded = {count: is_oversubscribed(_places(launcher, count)) for count in counts}
    sizes = QUICK_BYTES if bench.quick else papers.SCALING_BYTES
    sources = {size: bench.random_file(size) for size in sizes}
    cases = [(size, count) for size in sizes for count in counts]

    for number, (size, count) in bench.each(bench.shuffled_rounds(cases, bench.repeats(9, 3))):
        command = [*SHOAL, "encrypt", str(sources[size]), "-o", str(bench.output)]
        command += ["-r", bench.recipient, "--cipher", "blowfish", "--on", "mpi", "-j", "1"]
        bench.settle(sources[size])
        start = time.perf_counter()
        output = launcher.run(count, [*command, "--no-sync", "--quiet", "--json"])
        elapsed = time.perf_counter() - start
        reports = objects_in(output, "ranks")
        if [len(report["ranks"]) for report in reports] != [count]:
            raise ClusterError(f"the launcher did not start one MPI job of {count} ranks")
        bench.check_output(sources[size])
        sample = reports[0] | {
            "round": number,
            "ranks": count,
            "oversubscribed": crowded[count],
            "startup_seconds": elapsed - reports[0]["seconds"],
            "per_rank": reports[0]["ranks"],
        }
        study.samples.append(ScalingRun.model_validate(sample))


def _places(launcher: Launcher, ranks: int) -> list[Any]:
    places = objects_in(launcher.run(ranks, [*HELPER, "place"]), "cpus")
    if len(places) != ranks:
        raise ClusterError(f"the launcher started {len(places)} processes, and not {ranks}")
    return places


def is_oversubscribed(places: list[Any]) -> bool:
    """Whether some host has more ranks than CPUs for them, pinned or not."""
    for ranks in grouped(places, lambda place: place["host"]).values():
        cpus = len({cpu for rank in ranks for cpu in rank["cpus"]})
        quotas = [rank["usable"] for rank in ranks if rank["usable"] < len(rank["cpus"])]
        if len(ranks) > min([cpus, *quotas]):
            return True
    return False
