"""Input just past each stated limit, for the test that it is refused and for the benchmark."""

import base64
import os
import resource
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MEMORY_CAP = 2_000_000_000
AGE = b"age-encryption.org/v1\n"
FILLER = b"A" * 43
# It opens nothing: the limit comes first.
AGE_END = b"--- " + FILLER + b"\n" + bytes(32)


class Excess(NamedTuple):
    what: str
    arguments: str
    message: str


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def huge(name: str, start: bytes) -> str:
    """A sparse file of 10 GiB."""
    Path(name).write_bytes(start)
    os.truncate(name, 10 << 30)
    return name


def saved(name: str, content: bytes) -> str:
    Path(name).write_bytes(content)
    return name


def scrypt_file(factor: int) -> str:
    stanza = b"-> scrypt %s %d\n%s\n" % (FILLER[:22], factor, FILLER)
    return saved(f"scrypt-{factor}", AGE + stanza + AGE_END)


def ssh_key(rounds: int) -> str:
    def field(content: bytes) -> bytes:
        return struct.pack(">I", len(content)) + content

    options = field(bytes(16)) + struct.pack(">I", rounds)
    public = field(b"ssh-ed25519") + field(b"\x58" + b"\x66" * 31)
    key = b"openssh-key-v1\0" + field(b"aes256-ctr") + field(b"bcrypt") + field(options)
    text = base64.b64encode(key + struct.pack(">I", 1) + field(public) + field(bytes(144)))
    lines = b"\n".join(text[start : start + 70] for start in range(0, len(text), 70))
    marker = b"-----%s OPENSSH PRIVATE KEY-----\n"
    return saved("ssh-key", marker % b"BEGIN" + lines + b"\n" + marker % b"END" + b"my laptop\n")


def excesses(shoal: str) -> Iterator[Excess]:
    """Makes their files in the working folder."""
    recipient = subprocess.check_output([shoal, "keygen", "-o", "own"])
    subprocess.run([shoal, "keygen", "--classic", "-o", "key"], capture_output=True, check=True)
    saved("to", recipient)
    saved("pass", b"low tide\n")
    saved("data", bytes(100))
    decrypt, encrypt = "decrypt -o out -i key --passphrase-file pass", "encrypt data -o out"
    stanzas = b"-> X25519 %s\n%s\n" % (b"CQ" + FILLER[2:], FILLER)
    armor = b"-----BEGIN AGE ENCRYPTED FILE-----\n"
    cases = [
        ("a .shoal header", huge("shoal", b"shoal/v1 des\n\xff\xff\xff\xff"), "longer than 1 MiB"),
        ("an age header", huge("age", AGE), "no end in its first 2 MiB"),
        ("a line of armor", huge("armor", armor), "a line is too long"),
        ("wrapped keys", saved("many", AGE + stanzas * 20_000 + AGE_END), "more than 4096 wrapped"),
        ("scrypt's work factor", scrypt_file(23), "above the limit of 22"),
        ("scrypt's memory", scrypt_file(22), "needs 4096 MiB of memory"),
        ("bcrypt rounds", f"data -i {ssh_key(10_001)}", "above the limit of 10000"),
        ("secret keys", f"data -i {saved('keys', Path('own').read_bytes() * 1024)}", "than 1024"),
        ("a key file", f"data -i {huge('long', b'#')}", "over 8 MiB"),
    ]
    yield from (Excess(what, f"{decrypt} {rest}", message) for what, rest, message in cases)
    cases = [
        ("a passphrase file", "--passphrase-file /dev/zero", "over 8 MiB"),
        ("recipients", f"-R {saved('crowd', recipient * 1025)}", "more than 1024 keys"),
        ("post-quantum recipients", f"-R {saved('throng', recipient * 1024)}", "header of 1 MiB"),
        ("PBKDF2 rounds", "--format openssl --passphrase-file pass --iter 100000001", "1 to 1000"),
        ("threads", "-R to -j 4097", "1 to 4096"),
        ("unit size", "-R to --unit-size 99999999999T", "a unit size is"),
    ]
    yield from (Excess(what, f"{encrypt} {rest}", message) for what, rest, message in cases)
