"""The `shoal` console script. The command line itself is written in Rust."""

import signal
import sys

from shoalcrypt import _native


def main() -> int:
    # The command handles Ctrl-C itself, and would also call any handler that it found in place.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)
