"""The public functions that make a key or run a job."""

from __future__ import annotations

import os
from collections.abc import Iterable

from shoalcrypt import _native, _placement
from shoalcrypt._errors import warn
from shoalcrypt._legacy import Legacy
from shoalcrypt._placement import Place, Transfer
from shoalcrypt._report import Report
from shoalcrypt._request import Keys, Path, Progress, Readable, Request, Writable
from shoalcrypt._text import printable


def keygen(path: Path, *, classic: bool = False, force: bool = False) -> str:
    """Writes a new age identity to `path`, with mode 0600, and returns its recipient.

    The key is post-quantum, or X25519 if `classic`. An existing file needs `force`.

    >>> keygen("key.txt")[:7]
    'age1pq1'
    """
    return _native.keygen(path, classic, force)


def encrypt(
    src: Path | Readable,
    dst: Path | Writable,
    recipients: Iterable[str | os.PathLike[str]] = (),
    *,
    passphrase: str | None = None,
    legacy: Legacy | None = None,
    format: str | None = None,
    cipher: str | None = None,
    allow_broken: bool = False,
    armor: bool = False,
    on: Place = "threads",
    transfer: Transfer = "auto",
    credentials: Path | None = None,
    threads: int | None = None,
    unit_size: int | str | None = None,
    force: bool = False,
    sync: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Encrypts `src` to `dst`, and returns the figures of `--json`.

    A `dst` path appears only when it is complete and on disk. Between two paths no data passes
    through Python. Other threads run meanwhile, and Ctrl-C stops the job.

    Args:
        src: A path, or a binary file object, which is read from where it stands to its end. A
            directory is mirrored file by file into the directory `dst`.
        dst: A path, or a binary file object, which is flushed and left open.
        recipients: Who can open the file. A `str` is an `age1...` recipient or an SSH public key,
            and a `pathlib.Path` a file of them.
        passphrase: Instead of recipients.
        legacy: Write as `openssl enc` does, or raw ciphertext. Neither is authenticated: it warns.
        format: `shoal` or `age`. The default is `shoal`, or `age` for armor or a `dst` that ends
            in `.age`.
        cipher: Of a `.shoal` file: `aes-256-gcm` (the default), or another suite of
            docs/ciphers.md, such as `twofish`. An outdated one warns.
        allow_broken: Needed for a broken suite, such as `des`.
        armor: Write an age file as text.
        on: `"threads"`, `"mpi"` for all ranks, or an mpi4py communicator. Under MPI every rank
            makes this call, only rank 0's other arguments count, both ends are paths on shared
            storage, and every rank gets the result or an exception. For a grid: its manager's
            `"HOST:PORT"`, a Dask client, or `"grid"` for a private one. Both ends are then paths.
        transfer: How a grid's executors get the data: `"shared"` storage, `"ship"` from here, or
            `"auto"` to find out.
        credentials: The folder from `shoal grid init`, for the grid at `"HOST:PORT"`.
        threads: How many, in each rank under MPI, or how many of a grid's executors. The default
            is all that there are to use.
        unit_size: Plaintext in a work unit, such as `"4MiB"`: a multiple of 64 KiB.
        force: Replace an existing `dst`.
        sync: Wait until `dst` is on disk.
        progress: Called on this thread as `progress(done, total)`, in plaintext bytes: at the
            start, up to 20 times a second, and just before the commit. For a stream, `total` is
            None until then. An exception in it stops the job.

    Raises:
        Error: One of its subclasses. An exception from `src`, `dst` or `progress` passes unchanged.
            In a directory one failure does not stop the rest: see `Error.failures`.

    >>> import io
    >>> sealed = io.BytesIO()
    >>> encrypt(io.BytesIO(b"text"), sealed, [keygen("key.txt")], cipher="twofish")["cipher"]
    'twofish'
    >>> sealed.getvalue()[:17]
    b'shoal/v1 twofish\\n'
    """
    request = Request("encrypt", src, dst, threads, unit_size, progress, force, sync)._replace(
        sealing=Keys(recipients, passphrase, legacy),
        format=format,
        cipher=cipher,
        allow_broken=allow_broken,
        armor=armor,
    )
    return _placement.run(request, on, transfer, credentials)


def decrypt(
    src: Path | Readable,
    dst: Path | Writable,
    identities: Iterable[Path] = (),
    *,
    passphrase: str | None = None,
    legacy: Legacy | None = None,
    range: tuple[int, int | None] | None = None,
    salvage: bool = False,
    on: Place = "threads",
    transfer: Transfer = "auto",
    credentials: Path | None = None,
    threads: int | None = None,
    unit_size: int | str | None = None,
    force: bool = False,
    sync: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Decrypts the `.shoal` or age file `src` to `dst`, and returns the figures of `--json`.

    A `dst` path gets mode 0600, and appears only when every byte is authenticated. A file object
    is given only authenticated bytes, but after an exception it holds the start of the file.

    Args:
        identities: The paths of age identity files and SSH private keys to try.
        passphrase: The passphrase to try, also in Unicode's forms NFC and NFD, and also on an
            identity file that is encrypted.
        legacy: Read an `openssl enc` file or raw ciphertext. It warns, `authenticated` is false,
            and `settings` has what a search found.
        range: `(start, length)`: only these bytes of the plaintext. A length of None is the rest.
        salvage: Write zeros for each damaged chunk, and keep `dst`. If there was damage, this
            warns, `authenticated` is false, and `lost` lists it. A directory's damaged files are
            kept too, but are raised as its failures.

    The other arguments are as for `encrypt`.

    >>> import io, shoalcrypt
    >>> _ = encrypt(io.BytesIO(b"text"), "sealed", [keygen("ours")])
    >>> _ = keygen("theirs")
    >>> try:
    ...     decrypt("sealed", "opened", ["theirs"])
    ... except shoalcrypt.WrongKeyError as error:
    ...     print(error)
    sealed: no key matches (or the header is damaged)
    """
    request = Request("decrypt", src, dst, threads, unit_size, progress, force, sync)._replace(
        opening=Keys(identities, passphrase, legacy), range=range, salvage=salvage
    )
    report = _placement.run(request, on, transfer, credentials)
    if "lost" in report:
        # Python shows a warning with the same text only once.
        name = printable(os.fspath(src) if isinstance(src, str | os.PathLike) else repr(src))
        end = ", and may have lost its end" if report["end_lost"] else ""
        warn(f"{name}: the input is damaged: the output has zeros for what was lost{end}")
    return report


def verify(
    src: Path | Readable,
    identities: Iterable[Path] = (),
    *,
    passphrase: str | None = None,
    on: Place = "threads",
    transfer: Transfer = "auto",
    credentials: Path | None = None,
    threads: int | None = None,
    unit_size: int | str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Authenticates every byte of `src` and writes nothing. Any fault raises, as in `decrypt`.

    >>> import io
    >>> _ = encrypt(io.BytesIO(b"text"), "sealed", [keygen("key.txt")])
    >>> verify("sealed", ["key.txt"])["bytes"]
    4
    """
    opening = Keys(identities, passphrase)
    request = Request("verify", src, None, threads, unit_size, progress, opening=opening)
    return _placement.run(request, on, transfer, credentials)


def convert(
    src: Path | Readable,
    dst: Path | Writable,
    identities: Iterable[Path] = (),
    recipients: Iterable[str | os.PathLike[str]] = (),
    *,
    passphrase: str | None = None,
    legacy: Legacy | None = None,
    new_passphrase: str | None = None,
    format: str | None = None,
    cipher: str | None = None,
    allow_broken: bool = False,
    armor: bool = False,
    on: Place = "threads",
    transfer: Transfer = "auto",
    credentials: Path | None = None,
    threads: int | None = None,
    unit_size: int | str | None = None,
    force: bool = False,
    sync: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Decrypts `src` and encrypts it to `dst` under a new key, in one pass and in memory.

    `identities`, `passphrase` and `legacy` open `src`, as in `decrypt`. `recipients` or
    `new_passphrase` protect `dst`, which the other arguments describe as in `encrypt`.

    >>> import io
    >>> recipient = keygen("key.txt")
    >>> _ = encrypt(io.BytesIO(b"text"), "notes.shoal", [recipient])
    >>> convert("notes.shoal", "notes.age", ["key.txt"], [recipient])["format"]
    'age'
    """
    request = Request("convert", src, dst, threads, unit_size, progress, force, sync)._replace(
        opening=Keys(identities, passphrase, legacy),
        sealing=Keys(recipients, new_passphrase),
        format=format,
        cipher=cipher,
        allow_broken=allow_broken,
        armor=armor,
    )
    return _placement.run(request, on, transfer, credentials)


def rekey(
    src: Path | Readable,
    dst: Path | Writable,
    identities: Iterable[Path] = (),
    recipients: Iterable[str | os.PathLike[str]] = (),
    *,
    passphrase: str | None = None,
    new_passphrase: str | None = None,
    armor: bool = False,
    on: Place = "threads",
    transfer: Transfer = "auto",
    credentials: Path | None = None,
    threads: int | None = None,
    unit_size: int | str | None = None,
    force: bool = False,
    sync: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Writes `dst` with a header for new recipients, and the data of `src` unchecked and as it is.

    The file's key stays the same, so whoever kept the old header can still read it; `convert`
    takes a new key. The arguments are as for `convert`.

    >>> import io
    >>> _ = encrypt(io.BytesIO(b"text"), "before", [keygen("old")])
    >>> _ = rekey("before", "after", ["old"], [keygen("new")])
    >>> verify("after", ["new"])["bytes"]
    4
    """
    request = Request("rekey", src, dst, threads, unit_size, progress, force, sync)._replace(
        opening=Keys(identities, passphrase), sealing=Keys(recipients, new_passphrase), armor=armor
    )
    return _placement.run(request, on, transfer, credentials)
