"""A terminal at which a test can type."""

import contextlib
import fcntl
import os
import select
import termios
import time

from conftest import PATIENCE


class Terminal:
    """Runs the command with a new terminal as all three of its streams."""

    def __init__(self, shoal, *args):
        self.keyboard, device = os.openpty()
        termios.tcsetwinsize(device, (24, 100))
        self.process = shoal.start(
            *args,
            **dict.fromkeys(["stdin", "stdout", "stderr"], device),
            env={"TERM": "xterm"},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        self.screen = b""

    def _read(self):
        assert select.select([self.keyboard], [], [], PATIENCE)[0], self.screen
        with contextlib.suppress(OSError):
            self.screen += (piece := os.read(self.keyboard, 4096))
            return piece

    def echoes(self):
        return bool(termios.tcgetattr(self.keyboard)[3] & termios.ECHO)

    def answer(self, prompt, keys):
        while prompt not in self.screen:
            assert self._read(), self.screen
        while self.echoes() and self.process.poll() is None:
            time.sleep(0.01)
        os.write(self.keyboard, keys)
        return self

    def finish(self, passphrase=None):
        """Types `passphrase` at each prompt from here on."""
        while self._read():
            if passphrase and self.screen.endswith(b": "):
                self.answer(b": ", passphrase)
        self.left_echoing = self.echoes()
        # A program may close its streams just before it exits, and would then be hung up on.
        status = self.process.wait(PATIENCE)
        os.close(self.keyboard)
        return status
