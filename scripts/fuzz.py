"""Seeds the fuzz targets and runs each in turn. Needs a nightly Rust and cargo-fuzz."""

import argparse
import base64
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from scripts.tools import ROOT, stock_age

FROZEN = ROOT / "tests" / "frozen"
WORK = ROOT / "target" / "fuzz"
TARGETS = sorted(path.stem for path in (ROOT / "fuzz" / "targets").glob("*.rs"))


def frozen(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(FROZEN.glob(pattern))]


def saved_on_windows(text: bytes) -> bytes:
    return text.decode().replace("\n", "\r\n").encode("utf-16")


def headers() -> Iterator[bytes]:
    yield from (file[:4200] for file in frozen("shoal-v1/*.shoal") + frozen("age-v1/*"))
    yield from frozen("legacy/*.enc")
    salt, body = "A" * 22, "A" * 43
    yield f"age-encryption.org/v1\n-> scrypt {salt} 2\n{body}\n--- {body}\n{'0' * 32}".encode()


def key_files() -> Iterator[bytes]:
    keygen = stock_age().with_name("age-keygen")
    texts = [*frozen("*/*.txt"), b"00 11 22 33 44 55 66 77\n"]
    for flags in [], ["-pq"]:
        texts.append(subprocess.check_output([keygen, *flags], stderr=subprocess.DEVNULL))
        texts.append(subprocess.check_output([keygen, "-y"], input=texts[-1]))
    if shutil.which("ssh-keygen"):
        for kind in "ed25519", "rsa":
            with tempfile.TemporaryDirectory() as folder:
                flags = ["-q", "-t", kind, "-N", "", "-C", "", "-f", f"{folder}/key"]
                subprocess.run(["ssh-keygen", *flags], check=True)
                texts += [path.read_bytes() for path in Path(folder).iterdir()]
    yield from [*texts, *map(saved_on_windows, texts), *headers()]


def descriptions() -> Iterator[bytes]:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    keys = [b"", b"shoal " + bytes(56) + b"twofish", b"age " + bytes(32)]
    keys.append(b"raw \x03bf-cbc pkcs7 " + bytes(24))
    for is_shared in False, True:
        for opening in keys:
            for sealing in keys:
                numbers = [16, 4096, 1 << 16, 0, 2**64 - 1, 70_000, True, is_shared, 0]
                numbers += [*[0] * 9 * is_shared, len(opening)]
                packed = struct.pack(f">{len(numbers)}Q", *numbers)
                yield f"shoal job {version}\n".encode() + packed + opening + sealing


def legacy_search() -> Iterator[bytes]:
    yield from (b"\0\0" + file for file in frozen("legacy/*.enc"))
    plains = [(ROOT / "README.md").read_bytes()[:600], bytes(100), b"\x1f\x8b\x08\0", b"%PDF-1.7\n"]
    yield from (bytes([1, cipher]) + plain for cipher in range(0, 65, 3) for plain in plains)


def text_forms() -> Iterator[bytes]:
    lines = frozen("age-v1/armored.age")[0].splitlines(keepends=True)
    texts = [b"".join(lines[:3] + lines[-2:]), base64.encodebytes(bytes(range(100)))]
    yield from [*texts, *map(saved_on_windows, texts)]


def flag_values() -> Iterator[bytes]:
    yield from b"4MiB 1GiB:4096 10kb: 0x00:ff des-ede3-cbc sha2-256 pkcs7 AGE-PLUGIN-A-1B".split()


SEEDS = {
    make.__name__: make
    for make in (headers, key_files, descriptions, legacy_search, text_forms, flag_values)
}


def cargo_fuzz(action: str, *arguments: str | Path) -> list[str | Path]:
    flags: list[str | Path] = ["--target-dir", WORK, "--codegen-units", "4", "--debug-assertions"]
    return ["cargo", "+nightly", "fuzz", action, "--release", *flags, *arguments]


def run(target: str, seconds: int) -> bool:
    """Returns whether the target found nothing. Its corpus and its log stay under target/."""
    corpus, log = WORK / "corpus" / target, WORK / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[target]() if target in SEEDS else []):
        (corpus / f"seed-{index}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=8192", "-print_final_stats=1"]
    with log.open("w") as file:
        command = cargo_fuzz("run", target, corpus, "--", *limits)
        has_passed = subprocess.run(command, cwd=ROOT, stderr=file).returncode == 0
    runs = re.findall(r"Done (\d+) runs in (\d+)", log.read_text(errors="replace"))
    outcome = (
        f"{int(runs[0][0]):,} inputs in {runs[0][1]} s" if has_passed else f"FAILED: see {log}"
    )
    print(f"{target}: {outcome}", flush=True)
    return has_passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    options = parser.parse_args()
    # The targets are built on the versions that the product has.
    shutil.copy(ROOT / "Cargo.lock", ROOT / "fuzz")
    # The targets keep keys and samples for the life of the process.
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"
    subprocess.run(cargo_fuzz("build"), cwd=ROOT, check=True)
    return [run(target, options.seconds) for target in options.targets].count(False)


if __name__ == "__main__":
    sys.exit(main())
