"""How CPUs and units are divided among ranks."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple


class Cpus(NamedTuple):
    """Where one rank may run."""

    host: str
    allowed: frozenset[int]
    usable: int
    """Fewer than are allowed, if a cgroup sets a quota."""


def threads_of_ranks(ranks: Sequence[Cpus]) -> list[int]:
    """Divides each CPU among the ranks that may use it, whether or not a launcher pinned them."""
    users = Counter((rank.host, cpu) for rank in ranks for cpu in rank.allowed)
    shares = [
        sum(
            Fraction(rank.usable, len(rank.allowed) * users[rank.host, cpu]) for cpu in rank.allowed
        )
        for rank in ranks
    ]
    return [max(1, int(share)) for share in shares]


def units_of_ranks(units: int, threads: Sequence[int]) -> list[range]:
    """One unbroken range for each rank, in proportion to its threads. Rank 0's is never empty.

    Long ranges keep the ranks of a parallel file system off each other's locks.
    """
    total = sum(threads)
    ends = [max(1, units * so_far // total) for so_far in accumulate(threads)]
    return [range(start, end) for start, end in pairwise([0, *ends])]
