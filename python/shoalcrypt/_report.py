"""The figures that a job returns: the same dictionary that `--json` prints."""

from typing import Literal, NotRequired, TypedDict


class RankReport(TypedDict):
    """One MPI rank's part. Its four times are averages over its threads, and add up to the time
    from the common start until the last rank had flushed its writes."""

    rank: int
    host: str
    threads: int
    units: int
    read_seconds: float
    cipher_seconds: float
    write_seconds: float
    wait_seconds: float


class ExecutorReport(TypedDict):
    """One executor's part in a job on a grid."""

    name: str
    address: str
    threads: int
    units: int


class Report(TypedDict):
    """What a job did."""

    format: str
    cipher: str
    kernel: str
    bytes: int
    """Plaintext bytes."""
    authenticated: bool
    seconds: float
    """From the first unit started to the last unit written."""
    total_seconds: float
    workers: int
    """The threads, ranks or executors that finished a unit."""
    units: int
    files: NotRequired[int]
    """Only if the input is a directory."""
    skipped: NotRequired[int]
    """Only if links or special files in a directory were passed over."""
    doubtful: NotRequired[int]
    """Only if legacy files gave a result that is probably not their data: how many."""
    lost: NotRequired[list[list[int]]]
    """Only if damage was salvaged: the start and length of each part that is now zeros."""
    end_lost: NotRequired[bool]
    """With `lost`: whether the last chunk is damaged or missing, so that the length is in doubt."""
    settings: NotRequired[str]
    """Only if a search found the settings of one `openssl` file: their flags."""
    evidence: NotRequired[str]
    """With `settings`: what speaks for them, and how sure that is."""
    ranks: NotRequired[list[RankReport]]
    """Only under MPI."""
    transfer: NotRequired[Literal["shared", "ship"]]
    """Only on a grid, as is `executors`."""
    executors: NotRequired[list[ExecutorReport]]


class Inspection(TypedDict):
    """What a file says about itself. Some of it is known only of `.shoal` and age files."""

    format: str
    """`shoal`, `age`, `openssl`, `openpgp` or `mcrypt`."""
    armored: bool
    cipher: str | None
    recipients: list[str]
    """The kind of each, as age names them. A passphrase is `scrypt`."""
    header_bytes: int | None
    bytes: int | None
    """Plaintext bytes. None if no whole file has this length."""
    file_bytes: int
    opens_with: str
    """The command that opens it."""
