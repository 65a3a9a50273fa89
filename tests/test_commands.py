"""Each command doing its job."""

import json
import os
import re
import stat
import subprocess
from pathlib import Path

import pytest
from conftest import FROZEN, SUITES, files, pattern


def mode(name):
    return stat.S_IMODE(os.stat(name).st_mode)


def test_default_names_modes_and_silence(shoal, plain):
    assert shoal("encrypt", "data", "-R", "to", umask=0o022).stderr == ""
    os.remove("data")
    done = shoal("decrypt", "data.shoal", "-i", "key", umask=0)
    assert (done.stdout, done.stderr) == (b"", "")
    assert files().keys() == {"key", "to", "data", "data.shoal"}
    assert files()["data"] == plain
    assert (mode("key"), mode("data"), mode("data.shoal")) == (0o600, 0o600, 0o644)


@pytest.mark.parametrize("suite", SUITES)
def test_every_suite_through_pipes(shoal, plain, suite):
    written = shoal("encrypt", "-R", "to", "--cipher", suite, "--allow-broken", input=plain)
    assert written.stdout.startswith(f"shoal/v1 {suite}\n".encode())
    warnings = written.stderr.splitlines()
    assert len(warnings) == (suite not in ("aes-256-gcm", "twofish"))
    assert ("64-bit block" in written.stderr) == (suite in ("blowfish", "3des"))
    read = shoal("decrypt", "-", "-i", "key", "-j", "3", input=written.stdout)
    assert (read.stdout, read.stderr) == (plain, "")


@pytest.mark.parametrize("suite", ["des", "rc4"])
def test_broken_suites_need_a_flag(shoal, plain, suite):
    message = shoal.fails("encrypt", "data", "-R", "to", "--cipher", suite, code=2)
    assert "hint: --allow-broken" in message


def test_quiet_hides_the_warning(shoal, plain):
    assert shoal("encrypt", "data", "-R", "to", "--cipher", "blowfish", "-q").stderr == ""


@pytest.mark.parametrize("name", [*SUITES, "batch-a", "batch-b"])
def test_frozen_files_open(shoal, name):
    folder = FROZEN / "shoal-v1"
    done = shoal("decrypt", folder / f"{name}.shoal", "-i", folder / "test-identity.txt", "-o", "-")
    assert done.stdout == pattern(20_000)


def test_json_reports_the_job(shoal, plain):
    flags = ["--json", "-j", "2", "--unit-size", "1MiB", "--cipher", "blowfish"]
    done = shoal("encrypt", "data", "-R", "to", *flags, env={"SHOAL_KERNEL": "portable"})
    report = json.loads(done.stdout)
    assert 0 < report.pop("seconds") < report.pop("total_seconds")
    assert report == {
        "format": "shoal",
        "cipher": "blowfish",
        "kernel": "portable",
        "bytes": len(plain),
        "authenticated": True,
        "workers": 2,
        "units": 3,
    }


def test_json_gives_way_to_data(shoal, plain, sealed):
    done = shoal("decrypt", "data.shoal", "-i", "key", "-o", "-", "--json", "-j", "8")
    assert done.stdout == plain
    assert json.loads(done.stderr)["workers"] == 8


def test_standard_input_is_read_from_where_it_stands(shoal, plain):
    with open("data", "rb", buffering=0) as source:
        source.seek(1000)
        sealed = shoal("encrypt", "-R", "to", stdin=source).stdout
        assert source.tell() == len(plain)
    assert shoal("decrypt", "-i", "key", input=sealed).stdout == plain[1000:]


@pytest.mark.parametrize("path", ["/proc/version", "/sys/devices/system/cpu/online"])
def test_a_file_whose_size_is_wrong_is_read_whole(shoal, plain, path):
    if not os.path.exists(path):
        pytest.skip(f"there is no {path}")
    sealed = shoal("encrypt", path, "-R", "to", "-o", "-").stdout
    assert shoal("decrypt", "-i", "key", input=sealed).stdout == Path(path).read_bytes() != b""


def test_a_non_blocking_pipe_loses_nothing(shoal, plain, sealed):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with shoal.start("decrypt", "data.shoal", "-i", "key", "-o", "-", stdout=writer) as process:
        os.close(writer)
        with open(reader, "rb") as pipe:
            assert pipe.read() == plain
    assert process.returncode == 0


def test_names_need_not_be_utf_8(shoal, plain):
    os.rename("data", b"caf\xe9")
    shoal("encrypt", b"caf\xe9", "-R", "to")
    os.remove(b"caf\xe9")
    shoal("decrypt", b"caf\xe9.shoal", "-i", "key")
    assert files()[os.fsdecode(b"caf\xe9")] == plain


@pytest.mark.parametrize(("flags", "prefix"), [([], b"age1pq1"), (["--classic"], b"age1")])
def test_keygen_agrees_with_age(shoal, age, flags, prefix):
    recipient = shoal("keygen", "-o", "key", *flags).stdout
    assert recipient.startswith(prefix)
    assert (len(recipient) > 100) == (not flags)
    assert subprocess.check_output([age.with_name("age-keygen"), "-y", "key"]) == recipient
    assert shoal("keygen", "-y", "key").stdout == recipient


def test_bench_lists_the_kernel_in_use_first(shoal, plain):
    results = json.loads(shoal("bench", "--cipher", "blowfish", "--json").stdout)["results"]
    job = json.loads(shoal("encrypt", "data", "-R", "to", "--cipher", "blowfish", "--json").stdout)
    kernels = [row["kernel"] for row in results]
    assert (kernels[0], kernels[-1], len(set(kernels))) == (job["kernel"], "portable", len(kernels))
    for row in results:
        assert row.keys() == {"cipher", "kernel", "cipher_mb_s", "suite_mb_s"}
        assert row["cipher"] == "blowfish"
        assert min(row["cipher_mb_s"], row["suite_mb_s"]) > 0


def test_bench_prints_a_row_for_every_suite(shoal):
    rows = shoal("bench", env={"SHOAL_KERNEL": "portable"}).stdout.decode().splitlines()[1:]
    assert [row.split()[0] for row in rows] == SUITES


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("", "no command"),
        ("encrypt data", "--recipient"),
        ("decrypt data.shoal", "--identity"),
        ("decrypt data -i key", "does not end in .shoal"),
        ("encrypt /dev/null -R to", "not a regular file"),
        ("encrypt data -R to -p", "cannot be used with"),
        ("encrypt data -p --passphrase-env X", "cannot be used with"),
        ("encrypt data -R to -j 0", "1 to 4096"),
        ("encrypt data -R to --unit-size 100KiB", "multiple of 64 KiB"),
        ("encrypt data -R to --unit-size big", "such as 4MiB"),
        ("encrypt data -R to --cipher serpent", "twofish"),
        ("encrypt data -R to --froce", "did you mean --force"),
        ("encrypt data -R to -o data.age --cipher twofish", "an age file has no choice"),
        ("encrypt data -R to -a -o data.shoal", "has no armor"),
        ("decrypt data -i key -o out --range 5", "START:LENGTH"),
        ("rekey data -i key -R to", "name the output with -o"),
        ("convert data -o out -i key", "--new-passphrase"),
        ("convert data -o out -i key -R to --new-passphrase", "cannot be used with"),
        ("encrypt data -r to", "named with -R"),
        ("encrypt -R -", "cannot both come from one stream"),
        ("encrypt --passphrase-file /dev/fd/0", "cannot both come from one stream"),
    ],
)
def test_a_wrong_command_line_exits_2(shoal, plain, args, cause):
    assert cause in shoal.fails(*args.split(), code=2)


def test_an_unknown_kernel_is_refused(shoal, plain):
    message = shoal.fails("encrypt", "data", "-R", "to", env={"SHOAL_KERNEL": "sse"}, code=2)
    assert "portable, avx2 or avx512" in message


def test_completions_work_in_bash(shoal):
    Path("completions").write_bytes(shoal("completions", "bash").stdout)
    script = "COMP_WORDS=(shoal decrypt --sa); COMP_CWORD=2; _shoal shoal --sa decrypt"
    script = f'. ./completions; {script}; echo "${{COMPREPLY[@]}}"'
    offered = subprocess.check_output(["bash", "-c", script], text=True).split()
    assert offered == ["--salvage", "--salt", "--salt-length"]


def test_the_man_page_has_every_command_and_its_flags(shoal):
    page = shoal("man").stdout.decode().replace("\\-", "-")
    for command in "encrypt", "convert", "grid executor", "lab all":
        section = page.split(f".SH SHOAL {command.upper()}\n")[1].split(".SH ")[0]
        flags = re.findall(r"--[a-z-]+", shoal(*command.split(), "--help").stdout.decode())
        assert flags
        assert all(flag in section for flag in flags)
