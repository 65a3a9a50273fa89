"""The `shoal` console script. The command line itself is written in Rust."""

import os
import signal
import sys

from shoalcrypt import _native


def _plug_closed_streams() -> None:
    """Keeps the command's own files from becoming standard streams, and makes using these fail."""
    for descriptor, wrong_way in enumerate([os.O_WRONLY, os.O_RDONLY, os.O_RDONLY]):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, wrong_way)


def main() -> int:
    _plug_closed_streams()
    # The command handles Ctrl-C itself, and would also call any handler that it found in place.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)
