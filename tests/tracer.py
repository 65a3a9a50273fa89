"""Runs a program under ptrace, and lets a test see and spoil each system call on its files.

Nothing in the program knows of this, so a release build and its libraries are what is tested.
"""

import ctypes
import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from conftest import PATIENCE

libc = ctypes.CDLL(None, use_errno=True)
libc.ptrace.argtypes = [ctypes.c_long] * 2 + [ctypes.c_void_p] * 2

TRACEME, GETREGS, SETREGS, SYSCALL, SETOPTIONS = 0, 12, 13, 24, 0x4200
OPTIONS = 0x100009  # TRACESYSGOOD, TRACECLONE and EXITKILL
ALL_THREADS = 0x40000000
# Places in x86-64's user_regs_struct.
RESULT, NUMBER, ARGUMENTS = 10, 15, (14, 13, 12, 7, 9, 8)
AT_FDCWD = -100

# Each call's name, and which arguments are the descriptor and the path of its file.
CALLS = {
    0: ("read", 0, None),
    1: ("write", 0, None),
    2: ("open", None, 0),
    3: ("close", 0, None),
    5: ("fstat", 0, None),
    7: ("poll", None, None),
    8: ("lseek", 0, None),
    17: ("pread", 0, None),
    18: ("pwrite", 0, None),
    74: ("fsync", 0, None),
    75: ("fdatasync", 0, None),
    77: ("ftruncate", 0, None),
    82: ("rename", None, 0),
    83: ("mkdir", None, 0),
    87: ("unlink", None, 0),
    89: ("readlink", None, 0),
    137: ("statfs", None, 0),
    217: ("getdents", 0, None),
    257: ("openat", 0, 1),
    262: ("fstatat", 0, 1),
    263: ("unlinkat", 0, 1),
    264: ("renameat", 0, 1),
    265: ("linkat", 0, 1),
    280: ("utimensat", 0, None),
    285: ("fallocate", 0, None),
    306: ("syncfs", 0, None),
    316: ("renameat2", 0, 1),
    326: ("copy_file_range", 2, None),
    332: ("statx", 0, 1),
}
LENGTH_ARGUMENT = {"read": 2, "write": 2, "pread": 2, "pwrite": 2, "copy_file_range": 4}
NEW_NAME_ARGUMENT = {"rename": 1, "renameat": 3, "renameat2": 3, "linkat": 3, "mkdir": 0}


@dataclass
class Call:
    """A call that is about to be made. A watcher may set `error`, `length` or `kills`."""

    name: str
    arguments: list
    file: os.stat_result | None
    new_name: Path | None
    length: int | None
    error: int = 0
    kills: bool = False


def is_possible():
    return os.uname().machine == "x86_64" and trace(["true"], None) == 0


def trace(command, watcher, stdin=subprocess.DEVNULL, **streams):
    """Calls `watcher.before(call)` and `.after(call, result)` for what touches the working folder
    or the standard input. Returns the exit status, or None if tracing is not allowed."""

    def begin():
        signal.alarm(PATIENCE)
        if libc.ptrace(TRACEME, 0, None, None):
            raise PermissionError

    try:
        process = subprocess.Popen(
            command, preexec_fn=begin, start_new_session=True, stdin=stdin, **streams
        )
    except subprocess.SubprocessError:
        return None
    os.waitpid(process.pid, 0)
    libc.ptrace(SETOPTIONS, process.pid, None, OPTIONS)
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        try:
            process.returncode = Tracee(process.pid, memory, watcher).follow()
        finally:
            process.kill()
    return process.returncode


class Tracee:
    def __init__(self, pid, memory, watcher):
        self.pid, self.memory, self.watcher = pid, memory, watcher
        self.ours = (os.getcwd(), os.readlink(f"/proc/{pid}/fd/0").replace("/dev/null", "\0"))
        self.registers = (ctypes.c_long * 27)()
        self.under_way = {}

    def follow(self):
        libc.ptrace(SYSCALL, self.pid, None, 0)
        while True:
            thread, status = os.waitpid(-self.pid, ALL_THREADS)
            if not os.WIFSTOPPED(status):
                if thread == self.pid:
                    return os.waitstatus_to_exitcode(status)
                continue
            number = os.WSTOPSIG(status)
            is_call = number == signal.SIGTRAP | 0x80
            if is_call and self.watcher and not libc.ptrace(GETREGS, thread, None, self.registers):
                (self.leave if thread in self.under_way else self.enter)(thread)
            is_tracing = is_call or number in (signal.SIGTRAP, signal.SIGSTOP)
            libc.ptrace(SYSCALL, thread, None, 0 if is_tracing else number)

    def enter(self, thread):
        call = self.under_way[thread] = self.decode()
        if not call:
            return
        self.watcher.before(call)
        if call.kills:
            os.kill(self.pid, signal.SIGKILL)
        if call.error:
            self.registers[NUMBER] = -1
        elif call.length is not None:
            self.registers[ARGUMENTS[LENGTH_ARGUMENT[call.name]]] = call.length
        libc.ptrace(SETREGS, thread, None, self.registers)

    def leave(self, thread):
        if call := self.under_way.pop(thread):
            if call.error:
                self.registers[RESULT] = -call.error
            # The program may count on its registers being as it left them.
            for place, argument in zip(ARGUMENTS, call.arguments, strict=True):
                self.registers[place] = argument
            libc.ptrace(SETREGS, thread, None, self.registers)
            if "open" in call.name and self.registers[RESULT] >= 0:
                with suppress(OSError):
                    call.file = os.stat(f"/proc/{self.pid}/fd/{self.registers[RESULT]}")
            self.watcher.after(call, self.registers[RESULT])

    def decode(self):
        if self.registers[NUMBER] not in CALLS:
            return None
        name, descriptor_at, path_at = CALLS[self.registers[NUMBER]]
        arguments = [self.registers[place] for place in ARGUMENTS]
        descriptor = (
            AT_FDCWD if descriptor_at is None else ctypes.c_int(arguments[descriptor_at]).value
        )
        try:
            path = "" if path_at is None else self.text(arguments[path_at])
            # Rust's runtime polls the three standard streams before the program starts.
            if name == "poll" and arguments[1] == 1:
                descriptor = int.from_bytes(self.read(arguments[0], 4), "little")
            if not path:
                path = f"/proc/self/fd/{descriptor}"
            path = path.replace("/proc/self/", f"/proc/{self.pid}/")
            shown = os.readlink(path) if "/fd/" in path else os.path.abspath(path)
        except OSError:
            return None
        if not shown.startswith(self.ours):
            return None
        file = os.stat(path) if os.path.exists(path) else None
        new_name = NEW_NAME_ARGUMENT.get(name)
        new_name = None if new_name is None else Path(self.text(arguments[new_name])).absolute()
        length = arguments[LENGTH_ARGUMENT[name]] if name in LENGTH_ARGUMENT else None
        return Call(name, arguments, file, new_name, length)

    def read(self, address, length):
        return os.pread(self.memory.fileno(), length, address)

    def text(self, address):
        return os.fsdecode(self.read(address, 4096).partition(b"\0")[0])
