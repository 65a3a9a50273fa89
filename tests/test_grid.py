"""Jobs on a real manager and executors, as processes, over TLS."""

import json
import os
import stat
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import dask
import psutil
import pytest
import shoalcrypt
import zict
from conftest import SUITES, files, pattern
from distributed import Client, LocalCluster
from shoalcrypt.cluster.grid import credentials, tasks
from shoalcrypt.cluster.grid.opening import open_staffed
from steered import SteeredGrid
from test_mpi import TWO_HOSTS, secrets

from scripts.grids import wait_until
from scripts.launchers import NEW_NETWORK

ENCRYPT = ["encrypt", "data", "-R", "to"]
DECRYPT = ["decrypt", "data.shoal", "-i", "key", "-o", "back"]
TO = [Path("to")]
PLANTED = b"the combination of the safe is 31-41-59. "

both_transfers = pytest.mark.parametrize("transfer", ["shared", "ship"])


@pytest.fixture
def shoal(wheel):
    return wheel


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    with SteeredGrid(tmp_path_factory.mktemp("grid")) as grid:
        grid.add("ann", "bob")
        yield grid


@pytest.fixture
def on(grid):
    return {"on": grid.address, "credentials": grid.credentials}


@pytest.fixture
def client(grid):
    security = credentials.load(grid.credentials, "client")
    with Client(grid.address, security=security, set_as_default=False) as client:
        yield client


@both_transfers
def test_files_pass_between_a_grid_and_threads(shoal, native, grid, plain, transfer):
    flags = [*grid.flags, "--transfer", transfer]
    done = shoal(*ENCRYPT, *flags, "--json")
    report = json.loads(done.stdout)
    assert native(*DECRYPT[:-1], "-").stdout == plain
    assert (report["bytes"], report["transfer"], done.stderr) == (len(plain), transfer, "")
    assert {part["name"] for part in report["executors"]} == {"ann", "bob"}
    assert sum(part["units"] for part in report["executors"]) == report["units"]
    assert report["workers"] == 2

    native(*ENCRYPT, "--force")
    shoal(*DECRYPT, *flags)
    assert files().keys() == {"key", "to", "data", "data.shoal", "back"}
    assert files()["back"] == plain


@both_transfers
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_connection_serves_many_jobs(grid, plain, transfer):
    opened = open_staffed(grid.address, transfer, grid.credentials)
    lengths = [0, 1, 65_536, 65_537, 300_000, 20 << 20]
    try:
        for suite, length in zip(reversed(SUITES), lengths, strict=True):
            Path("data").write_bytes(pattern(length))
            options = {"on": opened, "unit_size": "64KiB", "force": True}
            shoalcrypt.encrypt("data", "out", TO, cipher=suite, allow_broken=True, **options)
            assert shoalcrypt.decrypt("out", "back", ["key"], **options)["bytes"] == length
            assert Path("back").read_bytes() == pattern(length)
    finally:
        opened.dismiss()


@both_transfers
def test_folders_age_files_and_verifying(shoal, grid, on, plain, transfer):
    os.mkdir("tree")
    Path("tree/small").write_bytes(b"text")
    on |= {"transfer": transfer, "sync": False}
    assert "executors" not in shoalcrypt.encrypt("tree", "local", TO, **on)
    for name in ("a", "b"):
        Path("tree", name).write_bytes(plain * 10)
    report = shoalcrypt.encrypt("tree", "sealed", TO, format="age", **on)
    assert sum(part["units"] for part in report["executors"]) == report["units"] - 1
    assert shoal("decrypt", "sealed/b.age", "-i", "key", "-o", "-").stdout == plain * 10

    Path("cut.age").write_bytes(Path("sealed/a.age").read_bytes()[:-1])
    flags = ["-i", "key", *grid.flags, "--transfer", transfer]
    done = shoal.run("verify", "cut.age", "sealed/a.age", *flags)
    assert (done.returncode, done.stderr.count("damaged or truncated")) == (1, 1)


def test_auto_uses_shared_storage_and_j_limits_the_executors(on, plain):
    report = shoalcrypt.encrypt("data", "out", TO, threads=1, **on)
    assert (report["transfer"], report["workers"]) == ("shared", 1)


def test_shipped_units_go_past_the_manager(grid, client, plain):
    def bytes_through_manager():
        return sum(client.run_on_scheduler(lambda: sys.modules["distributed"].carried))

    def start_counting():
        import distributed.comm.tcp as tcp

        read, carried = (
            tcp.read_bytes_rw,
            sys.modules["distributed"].__dict__.setdefault("carried", []),
        )
        tcp.read_bytes_rw = lambda stream, length: carried.append(length) or read(stream, length)

    client.run_on_scheduler(start_counting)
    os.truncate("data", 64 << 20)
    shoalcrypt.encrypt("data", "out", TO, on=client, transfer="ship", sync=False)
    assert 0 < bytes_through_manager() < 0.05 * (64 << 20)


def test_status(shoal, grid):
    header, *rows = shoal("grid", "status", *grid.flags[1:]).stdout.decode().splitlines()
    assert header.split()[:3] == ["EXECUTOR", "ADDRESS", "STATE"]
    assert [(row.split()[0], row.split()[2]) for row in rows] == [
        ("ann", "ready"),
        ("bob", "ready"),
    ]


def test_a_private_grid_leaves_no_process(plain):
    before, processes = set(psutil.Process().children(recursive=True)), set()

    def look(*_progress):
        processes.update(set(psutil.Process().children(recursive=True)) - before)

    report = shoalcrypt.encrypt("data", "out", TO, on="grid", threads=3, progress=look)
    assert [part["address"][:16] for part in report["executors"]] == ["tls://127.0.0.1:"] * 3
    assert len(processes) == 4
    assert not any(process.is_running() for process in processes)
    shoalcrypt.decrypt("out", "back", ["key"])
    assert files()["back"] == plain


def test_a_private_grid_ends_with_a_killed_command(shoal, plain):
    with shoal.start("encrypt", "data", "--passphrase-file", "-", "--on", "grid", "-j2") as job:
        wait_until(lambda: len(psutil.Process(job.pid).children(recursive=True)) == 3)
        processes = psutil.Process(job.pid).children(recursive=True)
        job.kill()

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(has_ended, processes)))


def test_a_plain_dask_cluster_neither_spills_nor_serves_plaintext(plain, monkeypatch):
    spilled, write = [], zict.File.__setitem__

    def record(folder, key, frames):
        spilled.append(b"".join(frames))
        write(folder, key, frames)

    monkeypatch.setattr(zict.File, "__setitem__", record)
    Path("data").write_bytes(PLANTED * 70_000)
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.worker.memory.target": 1e-7}),
        LocalCluster(n_workers=1, processes=False, local_directory="scratch", **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        shoalcrypt.encrypt("data", "out", TO, on=client, transfer="ship")
        shoalcrypt.decrypt("out", "back", ["key"], on=cluster.scheduler_address, transfer="ship")
        assert files()["back"] == files()["data"]
        Path("cut").write_bytes(files()["out"][:-1])
        with pytest.raises(shoalcrypt.DamagedError):
            shoalcrypt.decrypt("cut", "none", ["key"], on=client, transfer="ship")

        assert sum(map(len, spilled)) > len(files()["data"])
        assert not any(PLANTED[:20] in file for file in spilled)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        worker = urllib.parse.quote_plus(next(iter(cluster.scheduler.workers)))
        logs = f"http://127.0.0.1:{cluster.scheduler.http_server.port}/info/logs/{worker}.html"
        page = direct.open(logs).read()
        assert b"Compute Failed" in page
        assert PLANTED[:20] not in page


@both_transfers
def test_failed_tasks_leak_nothing(shoal, grid, on, client, age, plain, transfer):
    Path("data").write_bytes(PLANTED * 70_000)
    shoal(*ENCRYPT)
    sealed = files()["data.shoal"]
    planted = [*secrets(age, sealed), PLANTED[:20], PLANTED[:20].hex().encode()]
    offset = 4096 + 150 * 16400
    Path("damaged").write_bytes(sealed[:offset] + bytes(100) + sealed[offset + 100 :])
    before = files()

    with pytest.raises(shoalcrypt.DamagedError, match=f"^executor .* at byte {offset}$") as damage:
        shoalcrypt.decrypt("damaged", "back", ["key"], transfer=transfer, **on)
    assert damage.value.offset == offset
    with grid.told("ann", "fail", repr(planted)):
        message = shoal.fails(*ENCRYPT, "-o", "out", *grid.flags, "--transfer", transfer)
    assert message == "shoal: executor ann: stopped by ValueError\n"
    assert files() == before

    kept = [client.get_scheduler_logs(), client.get_worker_logs(), client.get_events()]
    kept.append(client.sync(client.scheduler.get_cluster_state, exclude=[]))
    logs = message + repr(kept) + "".join(map(grid.log, grid.processes))
    assert "Compute Failed" in grid.log("ann")
    assert "stopped by ValueError" in repr(kept)
    assert not any(secret in logs.encode() for secret in planted)
    assert os.listdir(grid.home / "tmp") == []
    # One port each, which is Dask's own with TLS: there is no web server to ask.
    for process in grid.processes.values():
        ports = psutil.Process(process.pid).net_connections()
        assert sum(port.status == psutil.CONN_LISTEN for port in ports) == 1


def test_executors_forget_a_job_that_was_interrupted_or_failed(shoal, grid, client, plain):
    def keys():
        return sum(client.run(lambda: sum(len(it._idle) for it in tasks._sessions)).values())

    before = files()
    with grid.told("ann", "hold"), shoal.start(*ENCRYPT, *grid.flags) as job:
        grid.wait_until_held("ann")
        assert keys() >= 1
        job.terminate()
        assert job.stderr.read() == b"shoal: interrupted by SIGTERM\n"
    assert files() == before
    wait_until(lambda: keys() == 0)

    with grid.told("ann", "fail"):
        shoal.fails(*ENCRYPT, *grid.flags)
    wait_until(lambda: keys() == 0)


@both_transfers
def test_an_input_that_changes(shoal, grid, plain, transfer):
    os.truncate("data", 64 << 20)
    with grid.told("ann", "hold"), grid.told("bob", "hold"):
        job = shoal.start(*ENCRYPT, *grid.flags, "--transfer", transfer)
        grid.wait_until_held("ann")
        os.truncate("data", 65 << 20)
    assert job.communicate()[1].endswith(b"data: changed while it was being read\n")
    assert set(os.listdir()) == {"key", "to", "data"}


def test_a_strangers_certificate(shoal, grid, plain):
    credentials.create(Path("theirs"))
    stranger = [grid.address, "--credentials", "theirs"]
    assert "these credentials do not trust" in shoal.fails(*ENCRYPT, "--on", *stranger)

    # This stranger trusts the grid, so it is the manager that must refuse.
    Path("theirs/ca.pem").write_bytes((grid.credentials / "ca.pem").read_bytes())
    assert "refused this machine's certificate" in shoal.fails("grid", "executor", *stranger)
    with pytest.raises(shoalcrypt.ClusterError, match="refused this machine's certificate"):
        shoalcrypt.encrypt("data", "out", TO, on=grid.address, credentials="theirs")
    with pytest.raises(shoalcrypt.ClusterError, match="may need credentials"):
        shoalcrypt.encrypt("data", "out", TO, on=grid.address.removeprefix("tls://"))
    assert grid.status().keys() == {"ann", "bob"}
    assert "out" not in files()


def test_init_keeps_secrets_private_and_replaces_nothing(shoal):
    shoal("grid", "init", "new")
    made = {path.name: path.read_text() for path in Path("new").iterdir()}
    assert made.keys() == {"ca.pem", "manager.pem", "executor.pem", "client.pem"}
    for name, text in made.items():
        is_private = stat.S_IMODE(os.stat(f"new/{name}").st_mode) == 0o600
        assert is_private if "PRIVATE KEY" in text else name == "ca.pem"
    assert "ca.pem: already exists" in shoal.fails("grid", "init", "new")
    assert made == {path.name: path.read_text() for path in Path("new").iterdir()}


def test_wrong_flags_and_what_to_install(native, wheel, grid, plain):
    assert "only to a grid" in native.fails(*ENCRYPT, "--transfer", "ship", code=2)
    assert "only to a grid" in native.fails(*ENCRYPT, "--on=grid", "--credentials=x", code=2)
    assert "HOST:PORT" in native.fails(*ENCRYPT, "--on", "moon", code=2)
    assert "not 'moon:x'" in wheel.fails(*ENCRYPT, "--on", "moon:x", code=2)
    assert "already in use" in wheel.fails("grid", "manager", "--listen", *grid.flags[1:])
    twin = ["grid", "executor", *grid.flags[1:], "--name", "ann"]
    assert "another executor has that name" in wheel.fails(*twin)
    Path("hidden").mkdir()
    Path("hidden/distributed.py").write_text("raise ImportError")
    for args in ([*ENCRYPT, "--on", "grid"], ["grid", "init", "new"]):
        assert 'pip install ".[grid]"' in native.fails(*args)
        assert 'pip install ".[grid]"' in wheel.fails(*args, env={"PYTHONPATH": "hidden"})


def test_calls_that_cannot_start(on, plain):
    def failure(src="data", **options):
        with pytest.raises(shoalcrypt.Error) as caught:
            shoalcrypt.encrypt(src, "out", TO, **on | options)
        return str(caught.value)

    assert "at most 64MiB" in failure(transfer="ship", unit_size="1GiB")
    assert "transfer is" in failure(transfer="post")
    assert "positive" in failure(threads=0)
    assert "needs credentials" in failure(credentials=None)
    assert "ca.pem: cannot open" in failure(credentials="nowhere")
    assert "only to a grid" in failure(on="threads")
    for name in ("ca.pem", "client.pem"):
        Path(name).write_text("not a certificate")
    assert "are not valid credentials" in failure(credentials=".")
    for transfer in ("shared", "ship"):
        assert "regular file" in failure("/dev/null", transfer=transfer)
    assert "out" not in files()


ON_TWO_HOSTS = """
set -e
trap 'kill $started; wait' EXIT
shoal grid init ca
shoal grid manager --credentials ca --listen 0.0.0.0:8786 & started=$!
for n in 1 2; do
  ip netns exec 10.99.0.$n sh -c "mount -t tmpfs none hidden &&
    exec shoal grid executor 10.99.0.254:8786 --credentials ca -j1" 2> $n.log &
  started="$started $!"
done
until grep -q joined 1.log && grep -q joined 2.log; do kill -0 $started; sleep 0.1; done

on="--on 10.99.0.254:8786 --credentials ca"
shoal encrypt hidden/data -R to $on --json > auto.json
shoal decrypt hidden/data.shoal -i key -o hidden/back $on --transfer ship
shoal encrypt hidden/data -R to -o hidden/none $on --transfer shared 2> shared.txt || true
shoal encrypt data -R to $on --json > visible.json
shoal grid status 10.99.0.254:8786 2> clear.txt || true
shoal grid manager --listen 10.99.0.254:8787 2>> clear.txt || true
"""


def test_executors_on_hosts_that_cannot_see_the_files(shoal, plain):
    network = [*NEW_NETWORK, "sh", "-c", TWO_HOSTS, "sh"]
    if subprocess.run([*network, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot join network namespaces with a bridge")
    os.mkdir("hidden")
    Path("hidden/data").write_bytes(plain)
    path = f"{Path(shoal.binary).parent}:{os.environ['PATH']}"
    shoal(before=[*network, "sh", "-c", ON_TWO_HOSTS], env={"PATH": path})

    auto, visible = (json.loads(files()[f"{name}.json"]) for name in ("auto", "visible"))
    assert (auto["transfer"], visible["transfer"], auto["workers"]) == ("ship", "shared", 2)
    hosts = {part["address"].rpartition(":")[0] for part in auto["executors"]}
    assert hosts == {"tls://10.99.0.1", "tls://10.99.0.2"}
    assert set(os.listdir("hidden")) == {"data", "data.shoal", "back"}
    assert Path("hidden/back").read_bytes() == shoal(*DECRYPT[:-1], "-").stdout == plain
    assert b"hidden/data: cannot open: No such file" in files()["shared.txt"]
    assert files()["clear.txt"].count(b"has no TLS and is not on loopback") == 2
