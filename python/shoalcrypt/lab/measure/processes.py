"""Starts other programs so that none outlives the lab."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from shoalcrypt._errors import ClusterError
from shoalcrypt._text import complaint

# -P: a file in the user's folder must not pass for a module.
PYTHON = [sys.executable, "-P"]
SHOAL = [*PYTHON, "-m", "shoalcrypt"]
HELPER = [*PYTHON, "-m", "shoalcrypt.lab.measure.helper"]
GRACE_SECONDS = 5


class Child:
    """A program that is spoken to in lines."""

    def __init__(self, name: str, process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self.name, self.process, self._log = name, process, log
        self.input, self.output = process.stdin, process.stdout

    def read_line(self) -> str:
        if line := self.output.readline():
            return line.decode(errors="replace").strip()
        raise self.failure()

    def ask(self, **request: object) -> Any:
        with suppress(BrokenPipeError):
            self.input.write(json.dumps(request).encode() + b"\n")
            self.input.flush()
        reply = json.loads(self.read_line())
        if "error" in reply:
            raise ClusterError(reply["error"])
        return reply

    def failure(self) -> ClusterError:
        code = self.process.wait()
        self._log.seek(0)
        cause = complaint(self._log.read().decode(errors="replace"))
        ending = f"signal {-code}" if code < 0 else f"exit code {code}"
        return ClusterError(f"{self.name} ended with {ending}: {cause}")


@contextmanager
def started(name: str, command: Sequence[str], env: Mapping[str, str] = {}) -> Iterator[Child]:
    """In a session of its own, where Ctrl-C does not reach it: the lab stops it, in order."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**env, **os.environ},
            start_new_session=True,
        )
        with suppress(BrokenPipeError), process:
            try:
                yield Child(name, process, log)
            finally:
                _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    # SIGTERM first, which a launcher passes on to its ranks on other hosts.
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(GRACE_SECONDS)


def output_of(name: str, command: Sequence[str], env: Mapping[str, str] = {}) -> str:
    with started(name, command, env) as child:
        child.input.close()
        output = child.output.read()
        if child.process.wait():
            raise child.failure()
    return output.decode(errors="replace")


def objects_in(output: str, key: str) -> list[Any]:
    """The JSON objects that have `key`, among whatever else a launcher or a login script prints."""
    found = []
    for line in output.splitlines():
        with suppress(ValueError):
            value, _ = json.JSONDecoder().raw_decode(line, line.index("{"))
            if key in value:
                found.append(value)
    return found
