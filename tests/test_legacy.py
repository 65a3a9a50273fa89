"""Opening, refusing and converting `openssl enc` files and raw ciphertext."""

import base64
import gzip
import hashlib
import io
import json
import random
import subprocess
import warnings
from pathlib import Path

import pytest
import shoalcrypt
from conftest import FROZEN, VECTORS, files
from shoalcrypt import Legacy

from scripts.launchers import MPICH

TEXT = b"".join(b"2011-03-%02d,boat %d,%d.50\n" % (i % 28, i % 97, i * i) for i in range(9000))
NOISE = random.Random(0).randbytes(5000)
OPEN = ["--format", "openssl", "--passphrase-file", "pass"]
CONVERT = ["--from-format", "openssl", "--passphrase-file", "pass", "-R", "to"]
KEY, IV = "c0ffee0badc0de55", "0ddba11deadbea75"
RAW = ["--format", "raw", "--cipher", "bf-cbc", "--key-hex", KEY]


@pytest.fixture
def shoal(native):
    return native


@pytest.fixture
def old(openssl):
    """Makes `pass`. Returns a function that has stock OpenSSL write a file."""
    Path("pass").write_text("low tide\n")

    def write(path, flags, plain=TEXT):
        command = [*openssl, *flags.split(), "-pass", "file:pass", "-out", path]
        subprocess.run(command, input=plain, check=True, capture_output=True)
        return Path(path).read_bytes()

    return write


@pytest.fixture
def to(shoal):
    Path("to").write_bytes(shoal("keygen", "--classic", "-o", "key").stdout)


def refused(shoal, *args, **options):
    """Expects exit 1 and no file changed. Returns standard error, which may have several lines."""
    before = files()
    done = shoal.run(*args, **options)
    assert (done.returncode, files()) == (1, before), done.stderr
    return done.stderr


@pytest.mark.parametrize("samples", [FROZEN / "legacy", VECTORS / "legacy"], ids=["ours", "shared"])
def test_stored_files(shoal, samples):
    if not samples.is_dir():
        pytest.skip("there is no ../shared/vectors/legacy")
    cases = json.loads((samples / "cases.json").read_text())
    assert cases
    for case in cases:
        done = shoal("decrypt", case["file"], "-o", "-", *case["decrypt_args"], cwd=samples)
        assert hashlib.sha256(done.stdout).hexdigest() == case["sha256"], case
        assert "noise" not in done.stderr


def test_the_search_says_what_it_found(shoal, old):
    old("ledger.enc", "-bf -md md5")
    done = shoal("decrypt", "ledger.enc", *OPEN, "--json", "--unit-size", "64KiB", "-j", "2")
    assert Path("ledger").read_bytes() == TEXT
    assert "matched --cipher bf-cbc --md md5 (looks like text" in done.stderr
    assert "warning: the openssl format is not authenticated" in done.stderr
    report = json.loads(done.stdout)
    expected = {"format": "openssl", "cipher": "bf-cbc", "authenticated": False, "workers": 2}
    expected |= {"bytes": len(TEXT), "settings": "--cipher bf-cbc --md md5"}
    assert expected.items() <= report.items()


@pytest.mark.parametrize("cipher", ["des3", "aes-256-ofb", "aes-128-cfb", "aes-192-ctr", "rc4"])
def test_compressed_data_from_a_pipe(shoal, old, cipher):
    for plain in (gzip.compress(TEXT[:300]), gzip.compress(TEXT + TEXT[::-1])):
        sealed = old("in", f"-{cipher} -pbkdf2", plain)
        assert shoal("decrypt", *OPEN, input=sealed).stdout == plain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_base64_as_people_save_it(shoal, old, encoding):
    wrapped = old("in", "-des3 -a").decode()
    for ending in ("\r\n", " ", ""):
        Path("in").write_bytes(wrapped.replace("\n", ending).encode(encoding))
        assert shoal("decrypt", "in", "-o", "-", *OPEN).stdout == TEXT


@pytest.mark.parametrize("saved", [b"low tide\r\n", b"\xef\xbb\xbflow tide \r\n", b"mar\xe9e\n"])
def test_a_passphrase_file_as_openssl_read_it(shoal, old, saved):
    Path("pass").write_bytes(saved)
    old("in", "-aes256")
    done = shoal("decrypt", "in", "-o", "-", *OPEN)
    assert done.stdout == TEXT
    assert "-pass file:" in done.stderr


def test_what_cannot_be_recognised_is_listed_until_it_is_named(shoal, old):
    old("in", "-des3 -md sha1", NOISE)
    message = refused(shoal, "decrypt", "in", "-o", "out", *OPEN)
    assert "CAST5" in message
    flags = "--cipher des-ede3-cbc --md sha1"
    assert f"candidate: {flags} (looks like noise, with 8 bytes of valid padding)" in message
    done = shoal("decrypt", "in", "-o", "-", *OPEN, *flags.split())
    assert (done.stdout, "looks like noise" in done.stderr) == (NOISE, True)


@pytest.mark.parametrize("flags", ["-bf-cbc", "-bf-ofb", "-rc4", "-cast5-cbc"])
def test_a_wrong_passphrase_or_a_cipher_that_we_lack(shoal, old, flags):
    old("in", flags)
    if "cast" not in flags:
        Path("pass").write_text("high tide\n")
    message = refused(shoal, "decrypt", "in", "-o", "out", *OPEN)
    assert "passphrase is wrong" in message
    assert "Shoal lacks" in message
    assert "tide" not in message


@pytest.mark.parametrize(
    ("flags", "spoil", "cause"),
    [
        ("-bf", lambda data: data[:-3], "truncated"),
        ("-bf", lambda data: data[:-16], "truncated"),
        ("-aes256", lambda data: data[:12], "truncated"),
        ("-aes256", lambda data: b"", "empty"),
        ("-bf -a", lambda data: data[:200] + b"*" + data[200:], "bad base64: byte 200"),
        ("-bf -a", lambda data: data[:-4000] + b"\0", "bad base64"),
        ("-bf -a", lambda data: data[:-4], "bad base64: truncated"),
        ("-bf -a", lambda data: data[: 65 * 3000], "truncated"),
        ("-bf -S 0102030405060708", lambda data: data, "salt is missing"),
        ("-bf", lambda data: data.hex().encode(), "hexadecimal"),
    ],
)
def test_bad_input_is_named(shoal, old, flags, spoil, cause):
    spoiled = spoil(old("in", flags))
    Path("in").write_bytes(spoiled)
    assert cause in shoal.fails("decrypt", "in", "-o", "out", "-q", *OPEN)
    assert cause in shoal.fails("decrypt", "-o", "out", "-q", *OPEN, input=spoiled)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["decrypt", *RAW], "IV is missing"),
        (["decrypt", *RAW, "--iv", IV + "00"], "8 bytes, not 9"),
        (["decrypt", *RAW, "--iv", IV + "x"], "--iv is not hexadecimal"),
        (["decrypt", *RAW[:-1], KEY + "0", "--iv", IV], "--key-hex is not hexadecimal"),
        (["decrypt", *RAW, IV], "left over"),
        (["decrypt", *RAW[:4], "-p"], "--key-hex or --key-file"),
        (["decrypt", *OPEN, "--cipher", "idea"], "lacks"),
        (["decrypt", *OPEN, "--iter", "4000000000"], "--iter"),
        (["decrypt", *OPEN, "--range", "0:8"], "whole"),
        (["decrypt", *OPEN, "-i", "key"], "identities"),
        (["decrypt", "-i", "key", "--md", "md5"], "--md does not apply"),
        (["decrypt", "-i", "key", "--cipher", "bf-cbc"], "--cipher does not apply"),
        (["encrypt", "-R", "to", "--nosalt"], "--nosalt does not apply"),
        (["encrypt", "-R", "to", "--cipher", "bf-cbc"], "--format openssl"),
        (["encrypt", "-R", "to", "--format", "openssl"], "recipients"),
        (["convert", *CONVERT, "--format", "openssl"], "only .shoal and age"),
        (["convert", *CONVERT[2:], "--pbkdf2"], "--from-format"),
        (["convert", "-R", "to", "--from-format", "raw", "--key-hex", KEY], "--from-cipher"),
    ],
)
def test_flags_that_do_not_fit(shoal, old, to, args, cause):
    Path("in").write_bytes(NOISE)
    message = shoal.fails(args[0], "in", "-o", "out", *args[1:], code=2)
    assert cause in message
    assert KEY not in message
    assert IV not in message


def test_nothing_unauthenticated_is_read_unasked_or_verified(shoal, old):
    old("in", "-aes256")
    assert "--format openssl" in shoal.fails("decrypt", "in", "-o", "out", *OPEN[2:])
    assert "--format openssl" in shoal.fails("verify", "in", *OPEN[2:])
    assert "not authenticated" in shoal.fails("verify", "in", *OPEN, code=2)
    assert "ending" in shoal.fails("encrypt", "pass", "-o", "out.shoal", *OPEN, code=2)


def test_raw_with_a_key_file_and_base64(shoal):
    Path("key").write_bytes(f"{KEY} \r\n".encode("utf-16"))
    Path("data").write_bytes(TEXT)
    flags = ["--format", "raw", "--cipher", "des-cbc", "--iv", IV]
    assert "not authenticated" in shoal("encrypt", "data", *flags, "--key-file", "key").stderr
    text = base64.b64encode(Path("data.enc").read_bytes())
    assert shoal("decrypt", *flags, "--key-hex", KEY, input=text).stdout == TEXT
    overwrite = ["data.enc", "-o", "key", "--force", *flags, "--key-file", "key"]
    assert "key file" in shoal.fails("decrypt", *overwrite)
    unpadded = ["-o", "out", "-q", *flags, "--key-hex", KEY, "--padding", "none"]
    assert "whole number" in shoal.fails("encrypt", *unpadded, input=b"seven..")


@pytest.mark.parametrize("padding", ["pkcs7", "zero"])
@pytest.mark.parametrize("cipher", ["twofish-cbc", "bf-compat-ctr", "bf-ofb8", "aes-128-cfb"])
def test_padded_lengths_at_the_edges_of_a_unit(shoal, to, cipher, padding):
    iv = IV if cipher.startswith("bf") else 2 * IV
    flags = ["--key-hex", 2 * KEY, "--iv", iv, "--padding", padding, "--unit-size", "64KiB"]
    raw = ["--format", "raw", "--cipher", cipher, *flags, "--force", "--no-sync"]
    convert = ["--from-format", "raw", "--from-cipher", cipher, *flags, "-R", "to", "--no-sync"]
    for length, ending in [(0, "age"), (65535, "shoal"), (65536, "age"), (131072, "shoal")]:
        plain, new = TEXT[:length], f"{length}.{ending}"
        shoal("encrypt", "-o", "raw", *raw, input=plain)
        report = json.loads(shoal("decrypt", "raw", "-o", "out", "--json", *raw).stdout)
        assert (Path("out").read_bytes(), report["bytes"]) == (plain, length)
        shoal("convert", "raw", "-o", new, *convert)
        assert shoal("decrypt", new, "-o", "-", "-i", "key").stdout == plain


def test_a_directory_whose_files_differ(shoal, old, to):
    Path("old/2009").mkdir(parents=True)
    ways = {"a": "-bf -md md5", "b": "-rc4 -a", "2009/c": "-aes-128-ctr -pbkdf2 -md sha512"}
    for name, flags in ways.items():
        old(f"old/{name}.enc", flags, TEXT + name.encode())
    done = shoal("convert", "old", "-o", "new", *CONVERT, "--json")
    assert {"authenticated": False, "files": 3}.items() <= json.loads(done.stdout).items()
    assert "old/b.enc: matched --from-cipher rc4 --md sha256" in done.stderr
    assert done.stderr.count("not authenticated") == 1
    for name in ways:
        opened = shoal("decrypt", f"new/{name}.shoal", "-o", "-", "-i", "key")
        assert opened.stdout == TEXT + name.encode()

    old("old/random.enc", "-des", NOISE)
    done = shoal.run("convert", "old", "-o", "again", *CONVERT)
    assert done.returncode == 1
    assert "candidate: --from-cipher des-cbc --md sha256" in done.stderr
    assert sorted(path.stem for path in Path("again").rglob("*.shoal")) == ["a", "b", "c"]


def test_parallel_modes_run_on_mpi_ranks(wheel, old):
    if reason := MPICH.missing():
        pytest.skip(reason)
    decrypt = ["decrypt", "in", "-o", "out", *OPEN, "--on", "mpi", "--json", "--force"]
    old("in", "-des3")
    report = json.loads(wheel(*decrypt, before=MPICH.command(2)).stdout)
    assert (report["workers"], report["bytes"]) == (2, len(TEXT))
    assert Path("out").read_bytes() == TEXT
    old("in", "-rc4")
    assert "only on threads" in wheel.run(*decrypt, before=MPICH.command(2)).stderr


def test_python_searches_converts_and_writes(old, openssl):
    recipient = shoalcrypt.keygen("key", classic=True)
    old("in", "-des3 -md md5 -a")
    lost = Legacy("openssl", passphrase_file="pass")
    with pytest.warns(UserWarning, match="not authenticated"):
        report = shoalcrypt.convert("in", "new", recipients=[recipient], legacy=lost)
    assert report["settings"] == "--from-cipher des-ede3-cbc --md md5"
    assert not report["authenticated"]
    assert shoalcrypt.decrypt("new", "out", ["key"])["authenticated"]
    assert Path("out").read_bytes() == TEXT

    sealed, raw = io.BytesIO(), Legacy("raw", cipher="des-cfb", key=b"8 bytes!", iv=bytes(8))
    with pytest.warns(UserWarning, match="not authenticated"):
        shoalcrypt.encrypt("out", sealed, legacy=raw)
    command = [*openssl, "-des-cfb", "-K", b"8 bytes!".hex(), "-iv", "00" * 8, "-in", "out"]
    assert sealed.getvalue() == subprocess.run(command, capture_output=True, check=True).stdout
    assert "8 bytes!" not in repr(raw)


def test_python_errors(old):
    old("in", "-bf", NOISE)
    with warnings.catch_warnings(action="error"), pytest.raises(shoalcrypt.WrongKeyError) as caught:
        shoalcrypt.decrypt("in", "out", passphrase="low tide", legacy=Legacy("openssl"))
    assert caught.value.candidates[0].startswith("--cipher bf-cbc --md sha256")
    for legacy in (Legacy("openssl"), Legacy("raw", cipher="bf-cbc", key=b"key")):
        with pytest.raises(shoalcrypt.UsageError, match=r"give one of|IV is missing"):
            shoalcrypt.decrypt("in", "out", legacy=legacy)
    assert not Path("out").exists()


def test_a_doubt_is_in_the_figures(shoal, old):
    old("noise", "-aes-256-ctr -md sha256", NOISE)
    done = shoal(
        "decrypt",
        "noise",
        *OPEN,
        "--cipher",
        "aes-256-ctr",
        "--md",
        "sha256",
        "-o",
        "out",
        "-q",
        "--json",
    )
    assert json.loads(done.stdout)["doubtful"] == 1
    old("text", "-aes-256-ctr -md sha256")
    assert "doubtful" not in json.loads(shoal("decrypt", "text", *OPEN, "-o", "b", "--json").stdout)


def test_base64_that_is_too_short_to_tell_is_doubted(shoal):
    flags = ["--format", "raw", "--cipher", "bf-ctr", "--key-hex", KEY, "--iv", IV, "-q"]
    text = shoal("encrypt", *flags, "-a", input=b"1234").stdout
    assert "too short to tell from base64" in shoal("decrypt", *flags, input=text).stderr
    assert shoal("decrypt", *flags, "-a", input=text).stdout == b"1234"


def test_a_directory_under_one_key_and_iv_is_warned_of(shoal, old):
    Path("in").mkdir()
    Path("in/file").write_bytes(TEXT)
    assert "same key and IV" in shoal("encrypt", "in", *RAW, "--iv", IV).stderr
    assert "same key and IV" not in shoal("encrypt", "in", *OPEN, "-o", "salted").stderr
