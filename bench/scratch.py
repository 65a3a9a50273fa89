"""The folder in which a benchmark turns the file `plain` into the file `out`."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

MIB = 1 << 20
GIB = 1 << 30


@contextlib.contextmanager
def scratch_folder(parent: Path) -> Iterator[None]:
    with tempfile.TemporaryDirectory(dir=parent.resolve()) as folder, contextlib.chdir(folder):
        yield


def write_random(length: int) -> None:
    with open("plain", "wb") as plain:
        for start in range(0, length, MIB):
            plain.write(os.urandom(min(MIB, length - start)))


def settle(source: str = "plain") -> None:
    """Leaves `source` in the page cache, no `out`, the disk idle, and memory for an output warm.

    A virtual machine hands memory that stays free back to its host, and whoever touches it next
    pays several times over. Writing and removing a larger file first spares every command.
    """
    command = f"rm -f out && sync && (cat {source}; head -c 1G {source}) > out && rm out"
    subprocess.run(command, shell=True, check=True)
