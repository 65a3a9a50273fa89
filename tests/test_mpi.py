"""One file across real MPI ranks, under MPICH and under Open MPI."""

import base64
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import PATIENCE, SUITES, Shoal, damage, files, pattern

from scripts.launchers import LOOPBACK_ONLY, MPICH, NEW_NETWORK, OPEN_MPI

RANK = "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}"
ENCRYPT = ["encrypt", "data", "-R", "to", "--on", "mpi"]
DECRYPT = ["decrypt", "data.shoal", "-i", "key", "-o", "back", "--on", "mpi"]


@pytest.fixture
def shoal(wheel):
    return wheel


@pytest.fixture(params=[MPICH, OPEN_MPI], ids=["mpich", "openmpi"])
def mpi(request):
    if reason := request.param.missing():
        pytest.skip(reason)
    return request.param


def each_rank(script):
    """Has each rank run `script` in a shell, where `"$@"` is the program."""
    return ["sh", "-c", script, "sh"]


def the_message(done):
    """Shoal's one line among whatever the launcher says."""
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("shoal: ")]
    return line


@pytest.mark.parametrize("ranks", [1, 2, 3, 8])
def test_files_pass_between_ranks_and_threads(shoal, native, mpi, plain, ranks):
    report = json.loads(shoal(*ENCRYPT, "--json", before=mpi.command(ranks)).stdout)
    assert native("decrypt", "data.shoal", "-i", "key", "-o", "-").stdout == plain
    assert (report["bytes"], report["workers"]) == (len(plain), ranks)
    assert [part["rank"] for part in report["ranks"]] == list(range(ranks))
    assert sum(part["units"] for part in report["ranks"]) == report["units"]
    assert sum(part["threads"] for part in report["ranks"]) <= max(ranks, os.cpu_count())
    for part in report["ranks"]:
        assert min(part[f"{phase}_seconds"] for phase in ("read", "cipher", "write", "wait")) > 0

    native("encrypt", "data", "-R", "to", "--force")
    assert shoal(*DECRYPT, "-j", "2", before=mpi.command(ranks)).stderr == ""
    assert files().keys() == {"key", "to", "data", "data.shoal", "back"}
    assert files()["back"] == plain


@pytest.mark.parametrize("length", [0, 65_536])
def test_more_ranks_than_units(shoal, mpi, plain, length):
    Path("data").write_bytes(pattern(length))
    report = json.loads(shoal(*ENCRYPT, "--json", before=mpi.command(3)).stdout)
    assert (report["workers"], [part["units"] for part in report["ranks"]]) == (1, [1, 0, 0])
    shoal(*DECRYPT, before=mpi.command(3))
    assert files()["back"] == pattern(length)


def test_only_rank_0_needs_the_passphrase_and_warns(shoal, mpi, plain):
    flags = ["--on", "mpi", "--passphrase-file", "-", "--cipher", "blowfish"]
    done = shoal("encrypt", "data", *flags, before=mpi.command(3), input=b"hunter2\n")
    assert done.stderr.count("warning") == 1
    opened = shoal("decrypt", "data.shoal", "-o-", "--passphrase-file", "-", input=b"hunter2")
    assert opened.stdout == plain


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("encrypt data -R to", "a launcher started 3 copies"),
        ("keygen -o new", "3 ranks would each make a different key"),
        ("encrypt data -p --on mpi", "-p cannot ask"),
        ("encrypt data -R to --on mpi --bogus", "--bogus"),
        ("encrypt data -R to --on mpi -o /dev/null", "/dev/null: only a regular file"),
        ("encrypt -R to --on mpi -o out", "standard input: only a regular file"),
        ("encrypt data -R to --on mpi -o key", "key: already exists"),
        ("decrypt data -i key --on mpi -o out", "data: is not a .shoal file"),
    ],
)
def test_a_job_that_cannot_start_says_why_once(shoal, mpi, plain, args, cause):
    before = files()
    done = shoal.run(*args.split(), before=mpi.command(3))
    assert cause in the_message(done)
    assert files() == before


def test_separate_jobs_in_each_rank_on_request(shoal, mpi, plain):
    own_output = each_rank(f'exec "$@" -o out-{RANK}')
    shoal("encrypt", "data", "-R", "to", "--on", "threads", before=[*mpi.command(2), *own_output])
    assert files().keys() >= {"out-0", "out-1"}


def test_a_launcher_of_another_mpi_is_noticed(shoal, mpi, plain):
    other = MPICH if mpi is OPEN_MPI else OPEN_MPI
    if reason := other.missing():
        pytest.skip(reason)
    done = shoal.run(*ENCRYPT, before=mpi.command(2, other.library))
    if mpi is MPICH:
        assert "the launcher started 2 ranks, but" in the_message(done)
    else:
        # MPICH notices this launcher by itself, and aborts.
        assert done.returncode != 0
    assert "data.shoal" not in files()


def test_what_to_install(native, wheel, plain):
    assert 'pip install ".[mpi]"' in native.fails(*ENCRYPT)
    Path("hidden").mkdir()
    Path("hidden/mpi4py.py").write_text("raise ImportError")
    assert 'pip install ".[mpi]"' in wheel.fails(*ENCRYPT, env={"PYTHONPATH": "hidden"})


@pytest.mark.parametrize("lacking", ["1", "[012]"], ids=["one", "all"])
def test_ranks_that_cannot_start_mpi(shoal, mpi, plain, lacking):
    Path("hidden").mkdir()
    Path("hidden/mpi4py.py").write_text("raise ImportError")
    hide = each_rank(f'case {RANK} in {lacking}) export PYTHONPATH=hidden; esac; exec "$@"')
    done = shoal.run(*ENCRYPT, before=[*mpi.command(3), *hide])
    assert done.returncode != 0
    assert done.stderr.count("shoal: MPI needs mpi4py") == 1


def secrets(age, sealed):
    """The identity, and the file key in the forms in which a program might print it."""
    start = sealed.index(b"\n") + 5
    envelope = sealed[start : start + int.from_bytes(sealed[start - 4 : start])]
    key = subprocess.check_output([age, "-d", "-i", "key"], input=envelope)[-33:-1]
    forms = [key, key.hex().encode(), base64.b64encode(key)[:40], repr(key)[2:-1].encode()]
    return [*forms, str(list(key))[1:-1].encode(), Path("key").read_bytes().split()[-1]]


def assert_no_secret(done, secrets):
    assert not any(secret in done.stdout + done.stderr.encode() for secret in secrets)


def test_damage_in_another_ranks_share(shoal, mpi, age, sealed):
    offset = 4096 + 150 * 16400
    Path("data.shoal").write_bytes(sealed[:offset] + bytes(100) + sealed[offset + 100 :])
    before = files()
    done = shoal.run(*DECRYPT, before=mpi.command(3))
    assert the_message(done).startswith("shoal: rank 2 on ")
    assert the_message(done).endswith(f"data.shoal: damaged or truncated at byte {offset}")
    assert (done.returncode, files()) == (1, before)
    assert_no_secret(done, secrets(age, sealed))


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("mount -t tmpfs none in", "cannot open: No such file"),
        ("mount -t tmpfs none in; cp data in", "is another file on this host"),
        ("mount -t tmpfs none out", "out/sealed: cannot open its temp file"),
    ],
)
def test_a_rank_that_does_not_share_the_storage(shoal, mpi, plain, trouble, cause):
    for folder in ("in", "out"):
        os.mkdir(folder)
    Path("in/data").write_bytes(plain)
    apart = f"""exec unshare --mount sh -c '{trouble}; exec "$@"' sh "$@" """
    launch = [*mpi.command(2), *each_rank(f'[ {RANK} = 0 ] && exec "$@"; {apart}')]
    done = shoal.run("encrypt", "in/data", "-o", "out/sealed", *ENCRYPT[2:], before=launch)
    assert the_message(done).startswith("shoal: rank 1 on ")
    assert cause in the_message(done)
    assert os.listdir("out") == []


def test_a_full_disk(shoal, mpi, plain):
    os.mkdir("disk")
    small_disk = ["sh", "-c", 'mount -t tmpfs -o size=1m none disk; "$@"; echo $? $(ls -A disk)']
    launch = [*LOOPBACK_ONLY, *small_disk, "sh", *mpi.bare_command(2)]
    done = shoal(*ENCRYPT, "-o", "disk/out", before=launch)
    assert done.stderr.count("shoal: disk/out: cannot write: No space left on device") == 1
    assert done.stdout == b"1\n"


def test_a_rank_that_cannot_write(shoal, mpi, plain):
    os.truncate("data", 256 << 20)
    limited = each_rank(f'[ {RANK} = 0 ] || exec prlimit --fsize={200 << 20} "$@"; exec "$@"')
    done = shoal.run(*ENCRYPT, before=[*mpi.command(2), *limited])
    assert the_message(done).endswith("data.shoal: cannot write: File too large")
    assert set(os.listdir()) == {"key", "to", "data"}


def signal_rank(rank, number):
    return lambda: os.kill(int(Path(f"pid-{rank}").read_text()), number)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (signal_rank(0, signal.SIGKILL), None),
        (signal_rank(2, signal.SIGKILL), None),
        (signal_rank(0, signal.SIGTERM), "interrupted by SIGTERM"),
        (signal_rank(2, signal.SIGTERM), "interrupted by a signal"),
        (lambda: os.truncate("data", (1 << 30) + 1), "data: changed while it was being read"),
    ],
    ids=["kill-0", "kill-2", "term-0", "term-2", "change"],
)
def test_trouble_in_mid_job(shoal, mpi, age, plain, trouble, cause):
    os.truncate("data", 1 << 30)
    slow = ["--cipher", "3des", "-q", "--no-sync"]
    launch = [*mpi.command(3), *each_rank(f'echo $$ > pid-{RANK}; exec "$@"')]
    with shoal.start(*ENCRYPT, *slow, before=launch, env={"SHOAL_KERNEL": "portable"}) as job:
        start = b""
        while not any(start[4096:]):
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.01)
            for temp in Path().glob(".shoal-tmp-*"):
                with temp.open("rb") as file:
                    start = file.read(8192)
        trouble()
        stdout, stderr = job.communicate(timeout=PATIENCE)
    done = subprocess.CompletedProcess([], job.returncode, stdout, stderr.decode())
    temps = list(Path().glob(".shoal-tmp-*"))
    for path in [*temps, Path("data")]:
        path.unlink()
    assert done.returncode != 0
    assert "data.shoal" not in os.listdir()
    assert_no_secret(done, secrets(age, start))
    if cause:
        assert cause in the_message(done)
        assert temps == []


def run_python(mpi, ranks, script):
    prologue = "import pathlib, shoalcrypt\nfrom mpi4py import MPI\nworld = MPI.COMM_WORLD\n"
    return Shoal(sys.executable)("-Wignore", "-c", prologue + script, before=mpi.command(ranks))


def test_every_suite_on_a_communicator_from_python(shoal, mpi, plain):
    script = f"""
half = world.Split(world.rank % 2)
own_message = half.isend("mine", half.rank)
for suite in {SUITES}[world.rank % 2 :: 2]:
    calls = []
    report = shoalcrypt.encrypt(
        "data", suite, [pathlib.Path("to")], cipher=suite, allow_broken=True, on=half,
        progress=lambda *call: calls.append(call),
    )
    assert report["workers"] == 2 and half.allgather(report) == [report, report]
    assert calls[-1:] == ([] if half.rank else [({len(plain)}, {len(plain)})])
assert half.recv() == "mine"
own_message.wait()
world.Barrier()
assert shoalcrypt.decrypt("rc4", "back", ["key"], on="mpi")["workers"] == 4
"""
    run_python(mpi, 4, script)
    assert files()["back"] == plain
    for suite in SUITES:
        assert shoal("decrypt", suite, "-i", "key", "-o", "-").stdout == plain


def test_every_rank_raises_and_can_go_on(mpi, plain, sealed):
    Path("cut").write_bytes(sealed[:-1])
    script = """
def failure(src, **options):
    try:
        shoalcrypt.decrypt(src, "out", ["key"], on=world, **options)
    except Exception as error:
        return error

error = failure("cut")
assert type(error) is shoalcrypt.DamagedError and error.offset == 4096 + 183 * 16400, error
assert isinstance(failure("none"), FileNotFoundError)
assert isinstance(failure("data.shoal", threads=0), shoalcrypt.UsageError)
error = failure("data.shoal", progress=lambda done, total: 1 / (total - done))
assert type(error) is (shoalcrypt.ClusterError if world.rank else ZeroDivisionError), error
assert failure("data.shoal" if world.rank == 0 else None) is None
"""
    run_python(mpi, 3, script)
    assert files().keys() == {"key", "to", "data", "data.shoal", "cut", "out"}
    assert files()["out"] == plain


def test_no_message_between_ranks_holds_a_key(mpi, age, plain):
    script = """
import pickle
from shoalcrypt.cluster.mailbox import Mailbox
send = Mailbox.send
def recorded(mailbox, rank, message):
    with open(f"sent-{world.rank}", "ab") as log:
        log.write(pickle.dumps(message))
    send(mailbox, rank, message)
Mailbox.send = recorded
shoalcrypt.encrypt("data", "out", [pathlib.Path("to")], on="mpi")
shoalcrypt.decrypt("out", "back", ["key"], on="mpi")
"""
    run_python(mpi, 2, script)
    traffic = files()["sent-0"] + files()["sent-1"]
    assert traffic.count(b"age-encryption.org/v1") == 2
    assert not any(secret in traffic for secret in [*secrets(age, files()["out"]), plain[:64]])


TWO_HOSTS = """
set -e
mount -t tmpfs none /run
ip link set lo up
ip link add lan type bridge
ip address add 10.99.0.254/24 dev lan
ip link set lan up
for n in 1 2; do
  ip netns add 10.99.0.$n
  ip link add port$n master lan up type veth peer eth0 netns 10.99.0.$n
  ip -n 10.99.0.$n address add 10.99.0.$n/24 dev eth0
  ip -n 10.99.0.$n link set eth0 up
  ip -n 10.99.0.$n link set lo up
done
exec "$@"
"""
# Stands in for ssh. Each host has its own name and shared memory, so ranks must use the network.
LOG_IN = """#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts --ipc sh -c \
  "hostname host-${host##*.} && mount -t tmpfs none /dev/shm && $*"
"""


def test_ranks_on_two_hosts(shoal, mpi, plain):
    log_in = Path("log-in").absolute()
    log_in.write_text(LOG_IN)
    log_in.chmod(0o755)
    flags = ["-launcher", "rsh", "-launcher-exec", log_in, "-localhost", "10.99.0.254", "-hosts"]
    if mpi is OPEN_MPI:
        flags = ["--mca", "plm_rsh_agent", log_in, "--mca", "plm_rsh_no_tree_spawn", "1"]
        flags += ["-x", "MPI4PY_LIBMPI", "--bind-to", "none", "--host"]
    network = [*NEW_NETWORK, "sh", "-c", TWO_HOSTS, "sh"]
    if subprocess.run([*network, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot join network namespaces with a bridge")
    launch = [*network, *mpi.bare_command(4), *flags, "10.99.0.1:2,10.99.0.2:2"]

    report = json.loads(shoal(*ENCRYPT, "--json", before=launch).stdout)
    assert [part["host"] for part in report["ranks"]] == ["host-1", "host-1", "host-2", "host-2"]
    assert all(part["units"] for part in report["ranks"])
    shoal(*DECRYPT, before=launch)
    assert files()["back"] == plain


def test_a_directory_goes_on_after_a_damaged_file(shoal, native, mpi, plain):
    Path("in").mkdir()
    content = {"small": b"text", **{name: pattern(9_000_000 + ord(name)) for name in "abc"}}
    for name, data in content.items():
        Path("in", name).write_bytes(data)
    ranks = {"before": mpi.command(3)}
    done = shoal("encrypt", "in", "-R", "to", "--format", "age", "--on", "mpi", "--json", **ranks)
    assert (json.loads(done.stdout)["files"], json.loads(done.stdout)["workers"]) == (4, 3)
    first = next(path for path in Path("in.age").iterdir() if path.stem != "small")
    damage(first, 8_000_000)
    flags = ["-i", "key", "--on", "mpi"]
    done = shoal.run("convert", "in.age", "-o", "out", "-R", "to", *flags, **ranks)
    assert done.returncode != 0
    assert f"{first.name}: damaged or truncated" in done.stderr
    assert "1 of 4 files failed" in done.stderr
    shoal("verify", *Path("out").iterdir(), *flags, **ranks)
    native("decrypt", "out", "-i", "key", "-o", "back")
    del content[first.stem]
    assert {path.name: path.read_bytes() for path in Path("back").iterdir()} == content


def test_so_it_does_from_python(shoal, mpi, plain):
    Path("in").mkdir()
    for name in "ab":
        Path("in", name).write_bytes(pattern(9_000_000))
    shoal("encrypt", "in", "-R", "to", "--no-sync")
    first = next(Path("in.shoal").iterdir())
    damage(first, -1)
    program = """if True:
        import shoalcrypt
        try:
            shoalcrypt.decrypt("in.shoal", "back", ["key"], on="mpi")
        except shoalcrypt.DamagedError as error:
            for failure in error.failures:
                print(f"{failure.offset}\\n", end="")
    """
    done = Shoal(sys.executable)("-c", program, before=mpi.command(2))
    assert list(map(int, done.stdout.split())) == [4096 + 9_000_000 // 16_384 * 16_400] * 2
    assert os.listdir("back") == list({"a", "b"} - {first.stem})


def test_small_files_keep_to_the_threads_that_were_asked_for(shoal, mpi, plain):
    Path("in").mkdir()
    for number in range(200):
        Path("in", str(number)).write_bytes(plain[:100_000])
    flags = ["--on", "mpi", "-j", "1", "--no-sync", "--json"]
    done = shoal("encrypt", "in", "-R", "to", *flags, before=mpi.command(2))
    assert json.loads(done.stdout)["workers"] == 1
