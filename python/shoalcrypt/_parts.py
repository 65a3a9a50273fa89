"""The parts of the command line that are written in Python. Each is imported when asked for."""

import importlib
import json
from types import ModuleType

from shoalcrypt._errors import ClusterError

# The function that gets the parsed flags as keywords, and the extra that has what it imports.
_PARTS = {
    "--on": ("cluster.grid.opening", "open_for_job", "grid"),
    "grid": ("cluster.grid.commands", "main", "grid"),
    "console": ("console.server", "main", "console"),
    "lab": ("lab.command", "main", "lab"),
}


def call(name: str, flags: str) -> object:
    module, function, extra = _PARTS[name]
    return getattr(load(module, extra), function)(**json.loads(flags))


def load(module: str, extra: str) -> ModuleType:
    """Imports a module of this package, or says what to install."""
    try:
        return importlib.import_module(f"shoalcrypt.{module}")
    except ImportError as error:
        package = (error.name or "more packages").partition(".")[0]
        raise lacking(package, extra, f"the {extra}") from None


def lacking(package: str, extra: str, part: str) -> ClusterError:
    advice = f'in a checkout of Shoal, run pip install ".[{extra}]"'
    return ClusterError(f"{part} needs {package}: {advice}")
