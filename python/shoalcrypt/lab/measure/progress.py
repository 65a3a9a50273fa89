"""How far a study has come: one line that changes on a terminal, and now and then one in a log."""

import math
import shutil
import sys
import textwrap
import time
from contextlib import suppress

from shoalcrypt._text import printable

_ERASE_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._is_quiet = quiet or sys.stderr is None
        self._is_live = not self._is_quiet and sys.stderr.isatty()
        self._study = ""
        self._began = self._shown = 0.0

    def begin(self, study: str) -> None:
        self._study, self._began = study, time.monotonic()
        self._show("getting ready")
        self._shown = -math.inf

    def count(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done == total or now - self._shown > (0.2 if self._is_live else 15):
            self._shown = now
            self._show(f"{done} of {total} runs, {now - self._began:.0f} s")

    def say(self, text: str, wrap: bool = False) -> None:
        self.clear()
        line = printable(text)
        if wrap:
            width = min(100, shutil.get_terminal_size().columns)
            line = "\n" + textwrap.fill(line, max(20, width)) + "\n"
        self._write(line + "\n")

    def clear(self) -> None:
        if self._is_live:
            self._write(_ERASE_LINE)

    def _show(self, state: str) -> None:
        line = f"{self._study}: {state}"
        self._write(_ERASE_LINE + line if self._is_live else line + "\n")

    def _write(self, text: str) -> None:
        # A closed terminal is no reason to lose the samples.
        if not self._is_quiet:
            with suppress(OSError):
                print(text, end="", file=sys.stderr, flush=True)
