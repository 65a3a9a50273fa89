"""Whichever system call fails, the output is as it was or whole, and exit 0 means on disk."""

import errno
import fcntl
import os
import random
import signal
import stat
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest
import tracer
from fault_jobs import JOBS, Job, Scene

WRITES = {"write", "pwrite", "copy_file_range", "ftruncate", "fallocate"}
SYNCS = {"fsync", "fdatasync", "syncfs"}
NEED_ROOM = WRITES | SYNCS | set(tracer.NEW_NAME_ARGUMENT) | {"open", "openat"}
ARE_TRIED_AGAIN = WRITES | SYNCS | {"read", "pread", "poll"}


def open_flags(call):
    return {"open": call.arguments[1], "openat": call.arguments[2]}.get(call.name, 0)


def without_extras(call):
    """As NFS version 3, which has no fallocate, O_TMPFILE or exclusive rename."""
    if call.name == "fallocate" or open_flags(call) & os.O_TMPFILE == os.O_TMPFILE:
        return errno.EOPNOTSUPP
    return errno.EINVAL if call.name == "renameat2" or open_flags(call) & os.O_DIRECT else 0


def without_links(call):
    """As FAT under FUSE. Shoal cannot tell what it is, so rekey tries copy_file_range."""
    return {"linkat": errno.EPERM, "statfs": errno.ENOSYS}.get(call.name) or without_extras(call)


FILE_SYSTEMS = {"modern": lambda call: 0, "no-extras": without_extras, "no-links": without_links}


class Disk:
    """Follows which files and folders have changes that a power cut would lose."""

    def __init__(self):
        self.changes, self.synced, self.syncing = Counter(), Counter(), {}
        self.spoilt = set()

    def unsynced(self):
        return set(self.changes - self.synced) | self.spoilt

    def before(self, call):
        if call.name in SYNCS:
            self.syncing[id(call)] = self.changes.copy()
        elif call.new_name and call.name != "mkdir" and call.file:
            assert call.file.st_ino not in self.unsynced(), "it was named before it was on disk"

    def after(self, call, result):
        if call.name in WRITES and result >= 0:
            self.changes[call.file.st_ino] += 1
        elif open_flags(call) & 3 and result >= 0 and call.file:
            # A new file may get the inode of one that was given up.
            self.spoilt.discard(call.file.st_ino)
        elif call.new_name and result >= 0:
            self.changes[call.new_name.parent.stat().st_ino] += 1
        elif call.name in SYNCS and result >= 0:
            covered = self.syncing[id(call)]
            for inode in covered if call.name == "syncfs" else [call.file.st_ino]:
                self.synced[inode] = max(self.synced[inode], covered[inode])
        elif call.name in ("fsync", "fdatasync") and result != -errno.EINTR:
            # Linux reports a write error once, and the next sync succeeds without the data.
            self.spoilt.add(call.file.st_ino)


class Saboteur:
    """Brings about `fault` at one step: the nth call of some name."""

    def __init__(self, refusal, fault=None, step=None):
        self.refusal, self.fault, self.step = refusal, fault, step
        self.seen, self.possible, self.disk = Counter(), [], Disk()
        self.has_struck = False

    def before(self, call):
        self.disk.before(call)
        call.error = self.refusal(call)
        # Closing a folder cannot fail.
        if call.error or (call.name == "close" and stat.S_ISDIR(call.file.st_mode)):
            return
        self.seen[call.name] += 1
        step = call.name, self.seen[call.name]
        needs_room = call.name in NEED_ROOM and ("open" not in call.name or open_flags(call) & 3)
        faults = ["EIO", "EINTR", "kill"] + ["full"] * bool(needs_room)
        faults += ["short"] * ((call.length or 0) > 1)
        self.possible += [(fault, step) for fault in faults]
        is_still_full = self.has_struck and self.fault == "full"
        if self.fault in faults and (step == self.step or is_still_full):
            self.has_struck = True
            self.strike(call)

    def strike(self, call):
        if self.fault == "short":
            call.length = random.Random(str(self.step)).randrange(1, min(call.length, 5000))
        elif self.fault == "kill":
            call.kills = True
        else:
            call.error = errno.ENOSPC if self.fault == "full" else getattr(errno, self.fault)

    def after(self, call, result):
        self.disk.after(call, result)


@pytest.fixture(scope="module", autouse=True)
def needs_tracing():
    if not tracer.is_possible():
        pytest.skip("faults are injected with ptrace, on x86-64")


def run(shoal, scene, saboteur):
    scene.reset()
    job = scene.job
    with ExitStack() as stack:
        streams = {"stderr": stack.enter_context(tempfile.TemporaryFile())}
        if job.makes_stdout_file:
            streams["stdout"] = stack.enter_context(open("out", "wb"))
        if job.stdin:
            streams["stdin"], writer = os.pipe()
            stack.callback(os.close, streams["stdin"])
            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1 << 20)
            with open(writer, "wb") as pipe:
                pipe.write(Path(job.stdin).read_bytes())
        command = [shoal.binary, *job.command.split(), "-q", f"-j{job.threads}"]
        status = tracer.trace(command, saboteur, **streams)
        streams["stderr"].seek(0)
        return status, streams["stderr"].read().decode()


def check_outcome(scene, saboteur, status, said):
    fault, (name, _) = saboteur.fault, saboteur.step or ("", 0)
    scene.check(has_succeeded=status == 0)
    if fault == "kill" and saboteur.has_struck:
        assert status == -signal.SIGKILL
        return
    if status == 0:
        assert not saboteur.disk.unsynced(), "it exited 0 before all was on disk"
    else:
        assert status in (1, 2), said
        assert all(
            line.startswith(("shoal: ", "hint: ", "warning: ")) for line in said.splitlines()
        ), said
        is_harmless = fault == "short" or (fault == "EINTR" and name in ARE_TRIED_AGAIN)
        assert ("shoal: " in said, saboteur.has_struck, is_harmless) == (True, True, False), said
    assert not scene.temp_files() or name.startswith("unlink")


def chosen(possible, most, seed):
    """Every fault, or else a sample that has some of each kind at each kind of call."""
    kinds = {}
    for fault, step in random.Random(seed).sample(possible, len(possible)):
        kinds.setdefault((fault, step[0]), []).append((fault, step))
    by_turn = sorted((turn, pair) for kind in kinds.values() for turn, pair in enumerate(kind))
    return [pair for _, pair in by_turn[:most]]


@pytest.mark.parametrize("file_system", FILE_SYSTEMS)
@pytest.mark.parametrize("name", JOBS)
def test_a_fault_at_each_step(native, name, file_system, record_property, request):
    scene, refusal = Scene.build(native, JOBS[name]), FILE_SYSTEMS[file_system]
    rehearsal = Saboteur(refusal)
    check_outcome(scene, rehearsal, *run(native, scene, rehearsal))
    assert rehearsal.disk.changes
    possible = rehearsal.possible
    if name == "encrypt-large":
        # Only a large file is synced while it grows.
        possible = [(fault, step) for fault, step in possible if step == ("fdatasync", 1)]
    most = 600 if request.config.getoption("thorough") else 60
    struck = Counter()
    for fault, step in chosen(possible, most, f"{name} {file_system}"):
        saboteur = Saboteur(refusal, fault, step)
        try:
            check_outcome(scene, saboteur, *run(native, scene, saboteur))
        except BaseException as error:
            error.add_note(f"with {fault} at {step}")
            raise
        struck["kills at a system call" if fault == "kill" else "faults"] += saboteur.has_struck
    if name == "encrypt-large" and not struck["faults"]:
        pytest.skip("the job ended before the thread that syncs had a turn")
    assert struck["faults"] > 0
    for what, count in struck.items():
        record_property(what, count)


@pytest.mark.parametrize("name", ["encrypt", "encrypt-over", "decrypt-over", "rekey", "directory"])
def test_kills_at_random_moments(native, name, record_property):
    job = JOBS[name]
    scene = Scene.build(native, Job(**vars(job) | {"length": 8 * job.length}))
    command, chance = [native.binary, *job.command.split()], random.Random(name)
    span, kills = 0.02, 0
    while kills < 50:
        scene.reset()
        with subprocess.Popen(command) as process:
            time.sleep(chance.uniform(0, span))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        is_new = scene.check(has_succeeded=process.returncode == 0)
        kills += process.returncode != 0
        # The span follows the job's length, so that the kills reach its commit on any machine.
        span *= 0.8 if is_new else 1.1
    record_property("kills at a random moment", kills)
