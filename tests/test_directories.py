"""A directory as the input."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import shoalcrypt
from conftest import damage, pattern
from terminal import Terminal


@pytest.fixture
def shoal(native):
    return native


def listing(root):
    """Each file's content, None for each directory, and their times."""
    return {
        str(path.relative_to(root)): (
            path.read_bytes() if path.is_file() else None,
            path.stat().st_mtime_ns,
        )
        for path in [Path(root), *Path(root).rglob("*")]
    }


@pytest.fixture
def tree(plain):
    """Makes the directory `in`, and returns its listing."""
    Path("in/deep/er").mkdir(parents=True)
    Path("in/empty").mkdir()
    names = [".hidden", "...shoal", "old.age", os.fsdecode(b"caf\xe9\n"), "deep/er/zoë"]
    for number, name in enumerate(names + [f"deep/{n}" for n in range(80)]):
        Path("in", name).write_bytes(pattern(number * 400))
    Path("in/large").write_bytes(pattern(9 << 20))
    for number, path in enumerate(Path("in").rglob("*")):
        os.utime(path, ns=(0, 10**18 + number * 1_000_003_000))
    return listing("in")


@pytest.mark.parametrize("format", ["shoal", "age"])
def test_a_tree_comes_back_with_its_times(shoal, tree, format):
    report = json.loads(shoal("encrypt", "in/", "-R", "to", "--format", format, "--json").stdout)
    assert (report["files"], report["format"]) == (86, format)
    assert report["bytes"] == sum(len(content or b"") for content, _ in tree.values())
    assert shoal("decrypt", f"in.{format}/deep/1.{format}", "-i", "key", "-o", "-").stdout
    shutil.rmtree("in")
    shoal("verify", f"in.{format}", "-i", "key")
    shoal("decrypt", f"in.{format}/", "-i", "key", "-j", "5", before=["prlimit", "--nofile=64"])
    assert listing("in") == tree
    assert {path.stat().st_mode & 0o777 for path in Path("in").rglob("*")} == {0o600, 0o700}


def test_rekey_and_convert_from_python(tree):
    shoalcrypt.encrypt("in", "one", [Path("to")], sync=False)
    recipient = shoalcrypt.keygen("new")
    shoalcrypt.rekey("one", "two", ["key"], [recipient], sync=False)
    shoalcrypt.convert("two", "three", ["new"], [Path("to")], format="age", sync=False)
    assert Path("three/old.age.age").is_file()
    assert shoalcrypt.decrypt("three", "back", ["key"], sync=False)["files"] == 86
    assert listing("back") == tree


def test_a_passphrase_is_asked_for_and_stretched_once(shoal, tree):
    writer = Terminal(shoal, "encrypt", "in", "-p").answer(b"Passphrase: ", b"hunter2\r")
    assert writer.answer(b"again: ", b"hunter2\r").finish() == 0
    headers = [path.read_bytes()[:4096] for path in Path("in.shoal/deep").glob("*.shoal")]
    assert len({header[:-56] for header in headers}) == 1
    assert len({header[-56:] for header in headers}) == len(headers) == 80
    reader = Terminal(shoal, "decrypt", "in.shoal", "-p", "-o", "back")
    assert reader.answer(b"Passphrase: ", b"hunter2\r").finish() == 0
    assert listing("back") == tree

    # A file that leaves its batch must not take the batch's key with it.
    shoalcrypt.rekey("in.shoal/deep/1.shoal", "one", recipients=[Path("to")], passphrase="hunter2")
    other = Path("in.shoal/deep/2.shoal").read_bytes()
    Path("forged").write_bytes(Path("one").read_bytes()[:4040] + other[4040:])
    shoal("verify", "one", "-i", "key")
    assert "do not fit the key" in shoal.fails("verify", "forged", "-i", "key")


def traced(shoal, calls, *args):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    done = shoal.run(*args, before=["strace", "-f", "-o", "trace", "-e", f"trace={calls}"])
    return done.returncode, Path("trace").read_text()


def test_scrypt_runs_once_to_open_a_batch_or_to_refuse_it(shoal, tree):
    shoalcrypt.encrypt("in", "sealed", passphrase="hunter2", sync=False)
    for typed, code in ("hunter2", 0), ("wrong", 1):
        Path("phrase").write_text(typed)
        exit, trace = traced(shoal, "mmap", "verify", "sealed", "--passphrase-file", "phrase")
        # 256 MiB, once to see that it is there and once to use it.
        assert (exit, len(re.findall(r"mmap\(NULL, 2684\d{5},", trace))) == (code, 2)


def test_files_are_on_disk_before_they_have_names(shoal, tree):
    encrypt = ["encrypt", "in/deep", "-R", "to", "-j", "1"]
    exit, trace = traced(shoal, "pwrite64,linkat,syncfs,fsync", *encrypt)
    steps = "".join(call[0] for call in re.findall(r"(?m)^\d+ +(\w+)\(", trace)).replace("f", "s")
    assert (exit, steps.count("l")) == (0, 81)
    assert re.fullmatch("(p+s+l+s+)+", steps)


def test_links_and_special_files_are_skipped_with_a_note(shoal, tree):
    Path("in/link").symlink_to("large")
    Path("in/loop").symlink_to(".")
    os.mkfifo("in/fifo")
    assert sorted(shoal("encrypt", "in", "-R", "to").stderr.splitlines()) == [
        "note: in/fifo: skipped: not a regular file",
        "note: in/link: skipped: a symbolic link",
        "note: in/loop: skipped: a symbolic link",
    ]
    assert len(listing("in.shoal")) == len(tree)
    with pytest.warns(UserWarning, match="skipped") as warned:
        assert shoalcrypt.encrypt("in", "again", [Path("to")], sync=False)["skipped"] == 3
    assert [warning.filename for warning in warned] == [__file__] * 3


def test_one_failure_does_not_stop_the_rest(shoal, tree):
    shoal("encrypt", "in", "-R", "to")
    damage("in.shoal/deep/7.shoal", -1)
    Path("in.shoal/stray").write_text("not encrypted")
    done = shoal.run("decrypt", "in.shoal", "-i", "key", "-o", "back", "-q")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 3)
    assert done.stderr.endswith("shoal: in.shoal: 2 of 87 files failed\n")
    assert listing("back").keys() == tree.keys() - {"deep/7"}
    with pytest.raises(shoalcrypt.FormatError) as raised:
        shoalcrypt.verify("in.shoal", ["key"])
    assert {type(error).__name__ for error in raised.value.failures} == {
        "DamagedError",
        "FormatError",
    }


def test_nothing_is_overwritten_unasked_or_twice(shoal, plain):
    Path("in").mkdir()
    shoal("encrypt", "-R", "to", "-o", "in/a.shoal", input=b"one")
    Path("out").mkdir()
    Path("out/a").write_text("mine")
    decrypt = ["decrypt", "in", "-i", "key", "-o", "out"]
    assert "hint: --force" in shoal.run(*decrypt).stderr
    assert Path("out/a").read_text() == "mine"
    shoal("encrypt", "-R", "to", "-o", "in/a.age", input=b"two")
    done = shoal.run(*decrypt, "--force")
    assert (done.returncode, "an output of the same name" in done.stderr) == (1, True)


@pytest.mark.parametrize("output", ["in", "in/new", "in/deep/", "alias/er/new", "./in/../in/new"])
def test_an_output_inside_the_input_is_refused(shoal, tree, output):
    Path("alias").symlink_to("in/deep")
    assert "is inside it" in shoal.fails("encrypt", "in", "-R", "to", "-o", output, "--force")
    assert listing("in") == tree


def test_an_input_inside_the_output_is_not_written_to(shoal, plain):
    Path("in/in").mkdir(parents=True)
    Path("in/in/file").write_text("text")
    done = shoal.run("encrypt", "in", "-R", "to", "-o", ".")
    assert (done.returncode, os.listdir("in")) == (1, ["in"])


def test_links_in_the_output_are_not_followed(shoal, tree):
    Path("out").mkdir()
    Path("out/.hidden.shoal").symlink_to("../in/large")
    Path("out/deep").symlink_to("../in/empty")
    os.mkfifo("out/old.age.shoal")
    done = shoal.run("encrypt", "in", "-R", "to", "-o", "out", "--force")
    assert (done.returncode, done.stderr.count("is a link")) == (1, 3)
    assert listing("in") == tree


def test_names_that_differ_in_case_are_kept_apart_where_they_can_be(shoal, plain):
    Path("in").mkdir()
    for name in "README", "readme":
        Path("in", name).write_text(name)
    shoal("encrypt", "in", "-R", "to", "--force")
    assert sorted(os.listdir("in.shoal")) == ["README.shoal", "readme.shoal"]


def test_they_do_not_replace_each_other_on_exfat(shoal, plain):
    if os.geteuid() != 0 or not all(map(shutil.which, ["mkfs.exfat", "mount.exfat-fuse"])):
        pytest.skip("this needs exfatprogs, exfat-fuse, and root")
    for name in "README", "readme", "Docs/a", "docs/a":
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(name)
    mount = (
        "mkdir disk; truncate -s 8M image; mkfs.exfat image; mount -t exfat-fuse -o loop image disk"
    )
    script = f'set -e; {mount}; touch mounted; trap "umount disk" EXIT; "$0" "$@"'
    flags = ["-R", "to", "-o", "disk/out", "--force"]
    done = shoal.run("encrypt", "in", *flags, before=["unshare", "--mount", "sh", "-c", script])
    if not Path("mounted").exists():
        pytest.skip("this system cannot mount exFAT")
    assert (done.returncode, done.stderr.count("an output of the same name")) == (1, 2)
