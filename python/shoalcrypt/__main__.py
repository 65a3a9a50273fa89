"""`python -m shoalcrypt` is the `shoal` command."""

import sys

from shoalcrypt._cli import main

sys.exit(main())
