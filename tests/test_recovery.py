"""The recipe in the docs opens a default file with only stock age and `cryptography`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import FROZEN, files, pattern

from scripts.tools import ROOT


@pytest.fixture
def shoal(native):
    return native


@pytest.fixture
def recover(age):
    page = (ROOT / "docs" / "recovery.md").read_text()
    (recipe,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)

    def run(source, key):
        command = [sys.executable, "-c", recipe, source, "recovered", "-i", key]
        return subprocess.run(command, env={"PATH": str(age.parent)}, capture_output=True)

    return run


@pytest.mark.parametrize("keygen_flags", [[], ["--classic"]])
@pytest.mark.parametrize("length", [0, 1, 16_384, 5_000_000])
def test_a_default_file(shoal, recover, keygen_flags, length):
    recipient = shoal("keygen", "-o", "key", *keygen_flags).stdout
    Path("data").write_bytes(pattern(length))
    # Four post-quantum recipients make a header of more than one block.
    shoal("encrypt", "data", *["-r", recipient] * 4)
    done = recover("data.shoal", "key")
    assert done.returncode == 0, done.stderr
    assert files()["recovered"] == pattern(length)


def test_a_file_of_a_batch(recover):
    done = recover(FROZEN / "shoal-v1/batch-a.shoal", FROZEN / "shoal-v1/test-identity.txt")
    assert done.returncode == 0, done.stderr
    assert files()["recovered"] == pattern(20_000)


def test_a_truncated_file_leaves_nothing(recover, sealed):
    Path("cut").write_bytes(sealed[: 4096 + 100 * 16_400])
    assert b"InvalidTag" in recover("cut", "key").stderr
    assert "recovered" not in files()
