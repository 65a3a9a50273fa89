"""The `shoal` command, with executors that a test can steer through files in their folder.

NAME.hold   holds a task, and says so with NAME.held, so that no test races a cipher
NAME.fail   makes a task raise an exception that quotes the file, as a careless library might
NAME.load   stands in for the owner's use of the CPU, which other tests would disturb
"""

import gc
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from scripts.grids import LocalGrid, wait_until
from scripts.tools import ROOT

COMMAND = ["env", f"PYTHONPATH={ROOT}", sys.executable, __file__]


class SteeredGrid(LocalGrid):
    def __init__(self, home, **env):
        super().__init__(COMMAND, home, env)

    @contextmanager
    def told(self, name, what, text=""):
        path = self.home / f"{name}.{what}"
        path.write_text(text)
        try:
            yield
        finally:
            path.unlink()
            path.with_suffix(".held").unlink(missing_ok=True)

    def wait_until_held(self, name):
        wait_until((self.home / f"{name}.held").exists)


def steer(name):
    from shoalcrypt import _native
    from shoalcrypt.cluster.grid import idle, tasks

    # When a key is dropped must not be left to chance.
    gc.disable()
    work = tasks.Session.work

    def steered_work(*args):
        if Path(f"{name}.hold").exists():
            Path(f"{name}.held").touch()
        while Path(f"{name}.hold").exists():
            time.sleep(0.01)
        if Path(f"{name}.fail").exists():
            raise ValueError(Path(f"{name}.fail").read_text())
        return work(*args)

    tasks.Session.work = steered_work
    idle.OwnerLoad.sample = lambda _: float(Path(f"{name}.load").exists())
    idle.SAMPLE_SECONDS = 0.05
    _native.VERSION = os.environ.get("PRETENDED_VERSION", _native.VERSION)


if __name__ == "__main__":
    from shoalcrypt._cli import main

    if "--name" in sys.argv:
        steer(sys.argv[sys.argv.index("--name") + 1])
    sys.exit(main())
