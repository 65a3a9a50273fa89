"""The exceptions. Each message is one line that names the file and the cause, and has no secret."""

import errno
import sys
import warnings
from collections.abc import Sequence


class Error(Exception):
    """The base of every exception that Shoal raises. No output file has been made or changed,
    other than for those files of a directory that did not fail or were salvaged."""

    failures: tuple["Error", ...] = ()
    """If `src` is a directory, the error of each file that failed."""

    _kind = "cluster"
    _number: int | None = None


class UsageError(Error, ValueError):
    """An argument, key or passphrase cannot be used, or the output is the input or a key file."""

    _kind = "usage"


class WrongKeyError(Error):
    """No key or passphrase opens the file, or its header is damaged."""

    _kind = "wrong key"

    candidates: tuple[str, ...] = ()
    """After a search for an `openssl` file's settings, those that came closest."""


class FormatError(Error):
    """The input is not a file that this version can open."""

    _kind = "format"


class DamagedError(FormatError):
    """The input is damaged or truncated."""

    _kind = "damaged"

    @property
    def offset(self) -> int:
        """Where a bad chunk, or the bad part of the header, starts in the input."""
        return self._number or 0


class InputChangedError(Error):
    """The input was modified during the job."""

    _kind = "changed"


class FileError(Error, OSError):
    """The system refused something. Where it fits, this is also a `FileNotFoundError`,
    `FileExistsError` or `PermissionError`."""

    _kind = "file"

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class ClusterError(Error):
    """MPI or the grid cannot be used, or a worker failed in a way that has no other exception."""


class _NotFoundError(FileError, FileNotFoundError):
    pass


class _ExistsError(FileError, FileExistsError):
    pass


class _ForbiddenError(FileError, PermissionError):
    pass


_KINDS = UsageError, WrongKeyError, FormatError, DamagedError, InputChangedError, ClusterError
_BY_KIND: dict[str, type[Error]] = {error._kind: error for error in _KINDS}
_BY_ERRNO: dict[int | None, type[FileError]] = {
    errno.ENOENT: _NotFoundError,
    errno.EEXIST: _ExistsError,
    errno.EACCES: _ForbiddenError,
    errno.EPERM: _ForbiddenError,
}


def make(kind: str, message: str, number: int | None, candidates: Sequence[str] = ()) -> Error:
    """The exception for one of the engine's errors. `number` is an errno or an offset."""
    if kind == "exists":
        kind, number = "file", errno.EEXIST
    if kind == "file":
        error: Error = _BY_ERRNO.get(number, FileError)(number, message)
    else:
        error = _BY_KIND[kind](message)
    error._number = number
    if isinstance(error, WrongKeyError):
        error.candidates = tuple(candidates)
    return error


def take_apart(error: BaseException) -> tuple[str, int | None] | None:
    """The kind and the number that `make` would be given, if this is one of Shoal's."""
    if not isinstance(error, Error):
        return None
    return error._kind, error._number


def warn(message: str) -> None:
    """Warns whoever called into this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("shoalcrypt._"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def to_share(error: BaseException, place: str = "") -> Error:
    """`error` as other processes should raise it. The text of a stranger might hold a secret."""
    prefix = f"{place}: " if place else ""
    if (parts := take_apart(error)) is None:
        return ClusterError(f"{prefix}stopped by {type(error).__name__}")
    kind, number = parts
    shared = make(kind, f"{prefix}{error}", number, getattr(error, "candidates", ()))
    shared.failures = tuple(map(to_share, getattr(error, "failures", ())))
    return shared
