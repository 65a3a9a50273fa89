"""How CPUs and units are divided among MPI ranks."""

import pytest
from shoalcrypt.cluster.shares import Cpus, threads_of_ranks, units_of_ranks


def on(host, first, count, quota=None):
    return Cpus(host, frozenset(range(first, first + count)), quota or count)


@pytest.mark.parametrize(
    ("ranks", "threads"),
    [
        ([on("a", 0, 12)] * 3, [4, 4, 4]),
        ([on("a", 0, 2)] * 8, [1] * 8),
        ([on("a", 0, 1), on("a", 1, 1)], [1, 1]),
        ([on("a", 0, 8), on("a", 0, 8), on("a", 8, 8)], [4, 4, 8]),
        ([on("a", 0, 8), on("b", 0, 8), on("b", 0, 8)], [8, 4, 4]),
        ([on("a", 0, 64, quota=4)] * 2, [2, 2]),
    ],
)
def test_ranks_share_the_cpus_that_they_may_use(ranks, threads):
    assert threads_of_ranks(ranks) == threads


@pytest.mark.parametrize("threads", [[1], [1, 1], [4, 1, 2], [1] * 128])
@pytest.mark.parametrize("units", [1, 2, 39, 1000])
def test_every_unit_has_one_rank_and_shares_follow_threads(units, threads):
    shares = units_of_ranks(units, threads)
    assert [unit for share in shares for unit in share] == list(range(units))
    assert shares[0]
    for share, count in zip(shares, threads, strict=True):
        assert abs(len(share) - units * count / sum(threads)) < 2
