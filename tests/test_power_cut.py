"""Real file systems on a loop device, whose disk is copied the moment that Shoal exits."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = """
set -e
mount -o loop image disk
mkdir disk/tree
for number in $(seq 40); do head -c "${number}000" data > "disk/tree/$number"; done
cp data.shoal disk && echo old > disk/out && sync -f disk
"$0" "$@"
cp --sparse=always image cut
umount disk
mount -o loop cut after
cp -r after/. survived
"""


@pytest.fixture
def shoal(native):
    return native


@pytest.fixture(params=["ext4", "xfs", "btrfs"])
def cut_after(request, shoal, sealed):
    """Runs the command on a fresh file system, and leaves what a power cut spares in `survived`."""
    mkfs = shutil.which(f"mkfs.{request.param}", path=f"{os.defpath}:/usr/sbin:/sbin")
    private = ["unshare", "--mount", "sh", "-c"]
    if not mkfs or os.geteuid() != 0:
        pytest.skip(f"this needs mkfs.{request.param}, and root")
    for folder in "disk", "after":
        os.mkdir(folder)
    Path("image").touch()
    os.truncate("image", 320 << 20)
    subprocess.run([mkfs, "-q", "image"], check=True, capture_output=True)
    if subprocess.run([*private, "mount -o loop image disk"]).returncode:
        pytest.skip(f"this system cannot mount {request.param} on a loop device")
    yield lambda *args: shoal(*args, before=[*private, SCRIPT])
    for image in "image", "cut":
        Path(image).unlink(missing_ok=True)


def test_a_replaced_file_survives(cut_after, plain):
    cut_after("decrypt", "data.shoal", "-i", "key", "-o", "disk/out", "--force")
    assert Path("survived/out").read_bytes() == plain


def test_a_rekeyed_file_that_shares_blocks_survives(shoal, cut_after, plain):
    cut_after("rekey", "disk/data.shoal", "-i", "key", "-R", "to", "-o", "disk/new")
    assert shoal("decrypt", "survived/new", "-i", "key", "-o", "-").stdout == plain


def test_a_directory_survives(shoal, cut_after, plain):
    cut_after("encrypt", "disk/tree", "-R", "to")
    shoal("decrypt", "survived/tree.shoal", "-i", "key", "-o", "back")
    back = {int(path.name): path.read_bytes() for path in Path("back").iterdir()}
    assert back == {number: plain[: 1000 * number] for number in range(1, 41)}


def test_without_a_sync_the_cut_does_lose_the_file(cut_after, plain):
    cut_after("decrypt", "data.shoal", "-i", "key", "-o", "disk/new", "--no-sync")
    assert not Path("survived/new").exists() or Path("survived/new").read_bytes() != plain
