"""Each stated limit is kept under a cap of 2 GB. `bench/limits.py` times the refusals."""

import json
import os
from pathlib import Path

from scripts.limits import cap_memory, excesses


def test_input_past_a_limit_is_refused_by_name(shoal):
    for what, arguments, message in excesses(shoal.binary):
        done = shoal.run(*arguments.split(), preexec_fn=cap_memory)
        assert done.returncode in (1, 2), what
        assert message in done.stderr.splitlines()[0], what
        assert not Path("out").exists()


def test_the_largest_unit_holds_no_more_memory(shoal, plain):
    os.truncate("data", 3 << 30)
    flags = ["-R", "to", "--unit-size", "1024T", "-o", "/dev/null"]
    assert shoal("encrypt", "data", *flags, preexec_fn=cap_memory).stderr == ""


def test_only_as_many_threads_start_as_fit(shoal, plain):
    os.truncate("data", 1 << 30)
    flags = ["-R", "to", "-j", "4096", "-o", "/dev/null", "--json"]
    assert (
        json.loads(shoal("encrypt", "data", *flags, preexec_fn=cap_memory).stdout)["workers"] < 20
    )
