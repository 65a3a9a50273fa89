"""What may be written over, and what may not."""

import os
import re
import shutil
import stat
from pathlib import Path

import pytest
from conftest import files


def test_an_existing_output_needs_force(shoal, plain, sealed):
    Path("data").write_bytes(b"old")
    assert "hint: --force" in shoal.fails("decrypt", "data.shoal", "-i", "key")
    assert "already exists" in shoal.fails("keygen", "-o", "key")
    shoal("decrypt", "data.shoal", "-i", "key", "--force")
    assert files().keys() == {"key", "to", "data", "data.shoal"}
    assert files()["data"] == plain


def test_an_empty_file_replaces_a_full_one(shoal, plain):
    empty = shoal("encrypt", "-R", "to").stdout
    shoal("decrypt", "-i", "key", "-o", "data", "--force", input=empty)
    assert files()["data"] == b""


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    ("victim", "args", "role"),
    [
        ("data", "encrypt data -R to", "the input"),
        ("to", "encrypt data -R to", "a key file"),
        ("key", "decrypt data.shoal -i key", "a key file"),
        ("key", "encrypt data --passphrase-file key", "a key file"),
    ],
)
def test_inputs_and_keys_are_never_overwritten(shoal, sealed, link, victim, args, role):
    link(victim, "alias")
    for name in (victim, "alias"):
        assert f"{name}: is {role}" in shoal.fails(*args.split(), "-o", name, "--force")


def test_redirections_do_not_hide_the_input(shoal, plain):
    with open("data", "rb") as source:
        assert "is the input" in shoal.fails(
            "encrypt", "-R", "to", "-o", "data", "--force", stdin=source
        )
    with open("data", "ab") as end:
        assert "is the input" in shoal.fails("encrypt", "data", "-R", "to", "-o", "-", stdout=end)


def test_a_link_is_written_through(shoal, plain, sealed):
    Path("target").write_bytes(b"old")
    os.symlink("target", "link")
    shoal("decrypt", "data.shoal", "-i", "key", "-o", "link", "--force")
    assert os.path.islink("link")
    assert files()["target"] == plain


def test_a_fifo_is_written_in_order_and_kept(shoal, plain, sealed):
    os.mkfifo("fifo")
    with shoal.start("decrypt", "data.shoal", "-i", "key", "-o", "fifo", "-j", "4") as process:
        assert Path("fifo").read_bytes() == plain
    assert process.returncode == 0
    assert stat.S_ISFIFO(os.stat("fifo").st_mode)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_dev_stdout_is_the_file_that_the_shell_opened(shoal, plain, sealed, name):
    with open("out", "w+b") as out:
        shoal("decrypt", "data.shoal", "-i", "key", "-o", name, "--json", stdout=out)
        out.seek(0)
        assert out.read() == plain


def test_another_descriptor_is_appended_to(shoal, plain, sealed):
    with open("log", "ab", buffering=0) as log:
        log.write(b"old")
        name = f"/dev/fd/{log.fileno()}"
        shoal("decrypt", "data.shoal", "-i", "key", "-o", name, pass_fds=[log.fileno()])
    assert files()["log"] == b"old" + plain


@pytest.mark.parametrize("args", ["encrypt -R to -o out <&-", "encrypt data -R to -o - >&-"])
def test_the_wheel_refuses_a_closed_standard_stream(wheel, args):
    Path("to").write_bytes(wheel("keygen", "-o", "key").stdout)
    Path("data").write_bytes(b"text")
    assert "Bad file descriptor" in wheel.fails(before=["sh", "-c", f'exec "$0" {args}'])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (".", "is a directory"),
        ("new/", "No such file"),
        ("no/out", "No such file"),
        ("x" * 300, "too long"),
    ],
)
def test_an_impossible_output_is_explained(shoal, plain, name, cause):
    assert cause in shoal.fails("encrypt", "data", "-R", "to", "-o", name, "--force")


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
@pytest.mark.parametrize(
    ("flags", "calls"), [([], ["fsync", "linkat", "fsync", "fsync"]), (["--no-sync"], ["linkat"])]
)
def test_the_data_is_synced_before_it_is_named_and_the_name_after(shoal, plain, flags, calls):
    trace = ["strace", "-f", "-o", "trace", "-e", "trace=fsync,linkat,renameat2"]
    shoal("encrypt", "data", "-R", "to", *flags, before=trace)
    found = re.findall(r"(\w+)\(", Path("trace").read_text())
    assert [call.replace("renameat2", "linkat") for call in found] == calls
