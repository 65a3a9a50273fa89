"""The jobs that the fault and kill tests interrupt, and what each may leave behind."""

import io
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import shoalcrypt

OLD = b"what was there before"
LEGACY = "--format raw --cipher bf-cbc --key-hex 0011223344556677 --iv 8899aabbccddeeff"


@dataclass
class Job:
    command: str
    length: int = 600_000
    threads: int = 2
    replaces: bool = False
    stdin: str | None = None
    makes_stdout_file: bool = False
    """A file that the shell opened cannot be taken back, so only exit 0 vouches for it."""
    files: int = 0
    """In the input, if that is a directory."""


JOBS = {
    "encrypt": Job("encrypt data -o out -R to"),
    "encrypt-over": Job("encrypt data -o out -R to --cipher twofish --force", replaces=True),
    "encrypt-pipe": Job("encrypt -o out -R to --format age --force", replaces=True, stdin="data"),
    "encrypt-armor": Job("encrypt data -o out -R to -a", length=150_000),
    "encrypt-stdout": Job("encrypt data -o - -R to", makes_stdout_file=True),
    "encrypt-large": Job(
        "encrypt data -o out -R to --force", length=70 << 20, threads=1, replaces=True
    ),
    "decrypt-over": Job("decrypt data.shoal -o out -i key --force", replaces=True),
    "decrypt-pipe": Job("decrypt -o out -i key", stdin="data.shoal"),
    "decrypt-legacy": Job(f"decrypt data.enc -o out {LEGACY} --force", replaces=True),
    "convert": Job("convert data.shoal -o out -i key -R to --format age --force", replaces=True),
    "rekey": Job("rekey data.shoal -o out -i key -R to --force", replaces=True),
    "directory": Job("encrypt tree -o out -R to --force", length=3000, replaces=True, files=40),
}


@dataclass
class Scene:
    """A job's inputs in the working folder."""

    job: Job
    plains: dict = field(default_factory=dict)
    """By the output that is to hold each."""

    @classmethod
    def build(cls, shoal, job):
        scene, data = cls(job), random.Random(1).randbytes(job.length)
        Path("to").write_text(shoalcrypt.keygen("key", classic=True))
        Path("data").write_bytes(data)
        if "data." in f"{job.command} {job.stdin}":
            shoal("encrypt", "data", "-R", "to")
            shoal("encrypt", "data", *LEGACY.split())
        for number in range(job.files):
            path = Path(f"tree/{number % 2}/{number}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data[number:])
            scene.plains[Path(f"out/{number % 2}/{number}.shoal")] = data[number:]
        scene.plains = scene.plains or {Path("out"): data}
        scene.inputs = scene.stamps()
        return scene

    def stamps(self):
        others = (path for path in Path().rglob("*") if path.parts[0] != "out" and path.is_file())
        return {path: path.stat().st_ctime_ns for path in others if ".shoal-tmp-" not in path.name}

    def reset(self):
        """In a directory, some outputs are there and some of their folders are not."""
        shutil.rmtree("out") if Path("out").is_dir() else Path("out").unlink(missing_ok=True)
        for path in self.temp_files():
            path.unlink()
        self.old = [path for path in self.plains if self.job.replaces and path.parent.name != "1"]
        for path in self.old:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(OLD)

    def temp_files(self):
        return list(Path().rglob(".shoal-tmp-*"))

    def check(self, has_succeeded):
        """Returns whether every output is new."""
        assert self.stamps() == self.inputs
        if self.job.makes_stdout_file and not has_succeeded:
            return False
        is_new = []
        for path, plain in self.plains.items():
            content = path.read_bytes() if path.exists() else None
            is_new.append(content != (OLD if path in self.old else None))
            assert not is_new[-1] or self.opened(content) == plain, f"{path} is neither old nor new"
        assert all(is_new) or not has_succeeded, "it exited 0 without its output"
        return all(is_new)

    def opened(self, content):
        if self.job.command.startswith("decrypt") or content is None:
            return content
        shoalcrypt.decrypt(io.BytesIO(content), plain := io.BytesIO(), ["key"], threads=1)
        return plain.getvalue()
