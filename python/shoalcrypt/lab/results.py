"""What `results.json` holds. Every record with figures says where they came from, in `source`."""

import os
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from shoalcrypt._errors import FormatError
from shoalcrypt._text import printable

FILE_NAME = "results.json"

# The bounds are far from any real run. They keep an edited file from overflowing the arithmetic.
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Span = Annotated[float, Field(ge=0, le=1e9)]
Count = Annotated[int, Field(ge=1, le=10**15)]
Whole = Annotated[int, Field(ge=0, le=10**15)]
Text = Annotated[str, AfterValidator(printable)]

STUDIES = ("scaling", "grid", "ciphers", "hardware")

Cipher = Literal["aes-256-gcm", "twofish", "blowfish", "3des", "des", "rc4"]
Kind = Literal["text", "image", "audio"]
Route = Literal["thread", "shared", "ship", "link"]

M = TypeVar("M", bound=BaseModel)


class Run(BaseModel):
    """One timed encryption, whose output was then decrypted and found equal to the input."""

    source: Literal["measured"] = "measured"
    round: Whole
    cipher: Cipher
    kernel: Text
    bytes: Count
    seconds: Positive
    """From the first unit started to the last unit written."""


class Rank(BaseModel):
    rank: Whole
    host: Text
    read_seconds: Span
    cipher_seconds: Span
    write_seconds: Span
    wait_seconds: Span


class ScalingRun(Run):
    ranks: Count
    oversubscribed: bool
    startup_seconds: Positive
    """The rest of the launcher's time: starting, keys, the commit and exiting."""
    per_rank: Annotated[list[Rank], Field(min_length=1)]


class GridRun(Run):
    unit_bytes: Count
    route: Route
    executors: Count
    executors_used: Count
    oversubscribed: bool


class CipherRun(Run):
    file: Text
    kind: Kind
    equal_size: bool
    """Whether this is one of the files that have the same size in every kind."""
    limit_gib: Count
    peak_bytes: Count | None


class CoreRun(BaseModel):
    """One `shoal bench` of Blowfish: a thread, in memory."""

    source: Literal["measured"] = "measured"
    round: Whole
    kernel: Text
    cipher_mb_s: Positive
    suite_mb_s: Positive


class Design(BaseModel):
    source: Literal["modelled"] = "modelled"
    variant: Text
    lanes: Count
    adders: Text
    ram: Text
    luts: Whole
    registers: Whole


class Synthesised(Design):
    device: Text
    block_rams_18k: Whole


class Routed(Design):
    seed_mhz: Annotated[dict[Text, Positive], Field(min_length=1)]
    usable_mhz: Positive
    block_rams: Whole


class Area(BaseModel):
    """`hw/results/area.json`."""

    tools: dict[Text, Text]
    results: list[Synthesised]


class Timing(BaseModel):
    """`hw/results/timing.json`."""

    tools: dict[Text, Text]
    device: Text
    ram_limit_mhz: Positive
    results: list[Routed]


class Study(BaseModel):
    finished: bool = False
    problem: Text | None = None
    """Why it stopped, unless it was interrupted."""
    notes: list[Text] = []
    seconds: Span = 0


class Scaling(Study):
    launcher: Text = ""
    samples: list[ScalingRun] = []


class Grid(Study):
    manager: Text | None = None
    """None for a private grid."""
    samples: list[GridRun] = []


class Ciphers(Study):
    generated_files: bool = True
    enforcement: Text = ""
    samples: list[CipherRun] = []


class Hardware(Study):
    area: Area | None = None
    timing: Timing | None = None
    samples: list[CoreRun] = []


class Machine(BaseModel):
    host: Text
    cpu: Text
    cpus: Count
    memory_bytes: Count
    system: Text
    load: Span
    """The load average when the run began."""


class Results(BaseModel):
    shoal_lab: Literal[1]
    """The version of this layout."""
    started: Text
    quick: bool
    machine: Machine
    versions: dict[Text, Text]
    scaling: Scaling | None = None
    grid: Grid | None = None
    ciphers: Ciphers | None = None
    hardware: Hardware | None = None

    def studies(self) -> dict[str, Scaling | Grid | Ciphers | Hardware]:
        named = {name: getattr(self, name) for name in STUDIES}
        return {name: study for name, study in named.items() if study}

    def has_samples(self) -> bool:
        return any(study.samples for study in self.studies().values())

    def save(self, folder: Path) -> None:
        write_whole(folder / FILE_NAME, self.model_dump_json() + "\n")


def read(model: type[M], path: Path, what: str) -> M:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = f"{place}: {first['msg']}" if place else first["msg"]
        raise FormatError(f"{path}: not {what} ({cause})") from None


def write_whole(path: Path, text: str) -> None:
    """Whenever this is stopped, `path` has all of its old text or all of the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(text, encoding="utf-8", newline="")
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
