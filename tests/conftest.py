import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from shoalcrypt import _native

from scripts.grids import PATIENCE
from scripts.tools import cargo_build, openssl_enc, stock_age

FROZEN = Path(__file__).parent / "frozen"
VECTORS = Path(__file__).parents[2] / "shared" / "vectors"
SUITES = [name for name, _ in _native.suites()]


def pytest_addoption(parser):
    parser.addoption("--release", action="store_true", help="test a release build of the binary")
    parser.addoption("--thorough", action="store_true", help="inject faults at many more steps")


def pytest_terminal_summary(terminalreporter):
    counts = Counter()
    for report in terminalreporter.getreports("passed"):
        counts.update(dict(report.user_properties))
    for what, count in counts.items():
        terminalreporter.write_line(f"{count:,} {what} lost nothing")


def pattern(length):
    """Bytes with a prime period, so that swapped chunks show."""
    return (bytes(range(251)) * (length // 251 + 1))[:length]


def damage(path, *offsets):
    """Flips a bit of the byte at each offset."""
    content = bytearray(Path(path).read_bytes())
    for offset in offsets:
        content[offset] ^= 1
    Path(path).write_bytes(content)


def files():
    """Everything in the working folder, hidden files too."""
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


class Shoal:
    """Runs the command, with no terminal and, unless one is given, an empty input."""

    def __init__(self, binary):
        self.binary = str(binary)

    def start(self, *args, before=(), env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [*before, self.binary, *args]
        env = os.environ | (env or {})
        return subprocess.Popen(command, env=env, start_new_session=True, **pipes | options)

    def run(self, *args, input=None, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr.decode())

    def __call__(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stderr
        return done

    def fails(self, *args, code=1, **options):
        """Expects one line, at most one hint, and no file changed. Returns the message."""
        before = files()
        done = self.run(*args, **options)
        assert done.returncode == code, done.stderr
        first, *hints = done.stderr.splitlines()
        assert first.startswith("shoal: ")
        assert [hint[:6] for hint in hints] in ([], ["hint: "]), done.stderr
        assert files() == before
        return done.stderr


@pytest.fixture(scope="session")
def native(pytestconfig):
    return Shoal(cargo_build("--bin", "shoal", *["--release"] * pytestconfig.getoption("release")))


@pytest.fixture(scope="session")
def wheel():
    """The Python package's console script."""
    return Shoal(Path(sys.prefix) / "bin" / "shoal")


@pytest.fixture(params=["native", "wheel"])
def shoal(request):
    """Both forms of the command. A module about only one of them overrides this."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def age():
    return stock_age()


@pytest.fixture(scope="session")
def openssl():
    """The start of an `openssl enc` command that has the old ciphers."""
    return openssl_enc()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHOAL_KERNEL", raising=False)
    return tmp_path


@pytest.fixture
def plain(shoal):
    """Makes `key`, its recipient in `to`, and the file `data`, whose content it returns."""
    Path("to").write_bytes(shoal("keygen", "--classic", "-o", "key").stdout)
    Path("data").write_bytes(pattern(3_000_000))
    return pattern(3_000_000)


@pytest.fixture
def sealed(shoal, plain):
    """Also makes `data.shoal`, whose content it returns."""
    shoal("encrypt", "data", "-R", "to")
    return Path("data.shoal").read_bytes()
