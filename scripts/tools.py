"""The programs that tests and benchmarks run: Shoal itself, and stock tools from conda-forge."""

import asyncio
import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def cargo_build(*arguments: str) -> Path:
    """Builds one program of the workspace and returns its path."""
    command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics", *arguments]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    built = [json.loads(line).get("executable") for line in output.splitlines()]
    return Path(next(path for path in reversed(built) if path))


def conda_prefix(name: str, *packages: str) -> Path:
    """The folder in which `packages` from conda-forge are installed, at first use."""
    prefix = ROOT / "target" / "tools" / name
    receipt = prefix / "packages.txt"
    wanted = "\n".join(packages)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    # Tests run side by side.
    with open(prefix.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not receipt.exists() or receipt.read_text() != wanted:
            subprocess.run([sys.executable, __file__, prefix, *packages], check=True)
            receipt.write_text(wanted)
    return prefix


async def _install(prefix: Path, packages: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)


def stock_age() -> Path:
    """The reference implementation of age, in a version that has post-quantum keys."""
    return conda_prefix("age", "age>=1.3") / "bin" / "age"


def cargo_deny() -> Path:
    return conda_prefix("cargo-deny", "cargo-deny>=0.19") / "bin" / "cargo-deny"


def openssl_enc() -> list[str]:
    """Stock `openssl enc` with its old ciphers, in a version that has `-saltlen`."""
    program = conda_prefix("openssl-enc", "openssl>=3.2") / "bin" / "openssl"
    return [str(program), "enc", "-provider", "legacy", "-provider", "default"]


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    # py-rattler's threads sometimes crash an interpreter that is shutting down.
    os._exit(0)
