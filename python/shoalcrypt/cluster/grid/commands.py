"""`shoal grid`. The flags have been parsed in Rust."""

import asyncio
import json as json_format
import logging
import os
import signal
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed import Security

from shoalcrypt._errors import UsageError, make
from shoalcrypt._native import usable_cpus
from shoalcrypt._text import printable
from shoalcrypt.cluster.grid import credentials as grid_credentials
from shoalcrypt.cluster.grid import idle, servers
from shoalcrypt.cluster.grid.grid import Grid
from shoalcrypt.cluster.grid.network import Address
from shoalcrypt.cluster.grid.opening import silence_dask
from shoalcrypt.cluster.grid.roster import Member


def main(command: str, **flags: Any) -> None:
    commands: dict[str, Callable[..., None]] = {
        "init": _init,
        "manager": _manager,
        "executor": _executor,
        "status": _status,
    }
    commands[command](**flags)


def _say(text: str) -> None:
    """Unbuffered, so that a closed pipe is an error here, and not a traceback at exit."""
    try:
        with open(1, "w", errors="backslashreplace", closefd=False) as stdout:
            print(text, file=stdout)
    except OSError as error:
        raise make("file", f"standard output: cannot write: {error.strerror}", None) from None


def _init(folder: str) -> None:
    grid_credentials.create(Path(folder))
    _say(f"Copy ca.pem from {printable(folder)} to every machine, with the file for its role:")
    _say("manager.pem, executor.pem or client.pem. Whoever has one can run code on the grid.")


def _manager(credentials: str | None, listen: str) -> None:
    security, address = _access(credentials, "manager", listen)
    _serve(lambda: servers.run_manager(address, security, _say), address)


def _executor(
    address: str,
    credentials: str | None,
    when_idle: bool,
    threads: int | None,
    listen: str | None,
    name: str | None,
) -> None:
    security, manager = _access(credentials, "executor", address)
    own = Address.parse(listen, manager.scheme == "tls") if listen else None
    if own and own.scheme != manager.scheme:
        raise UsageError(f"an executor of {manager} cannot listen on {own}")
    if when_idle:
        idle.lower_priority()
    _serve(
        lambda: servers.run_executor(
            manager,
            security,
            name=name or f"{socket.gethostname()}-{os.getpid()}",
            threads=threads or usable_cpus(),
            listen=own,
            when_idle=when_idle,
        ),
        manager,
    )


def _access(folder: str | None, role: grid_credentials.Role, text: str) -> tuple[Security, Address]:
    security = grid_credentials.load(folder, role)
    address = Address.parse(text, grid_credentials.context(security, role) is not None)
    if address.scheme == "tcp" and security.require_encryption:
        raise UsageError(f"{address} has no TLS, so it has no use for credentials")
    return security, address


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return (
            f"{self.formatTime(record, '%F %T')} {printable(' '.join(record.getMessage().split()))}"
        )


def _serve(server: Callable[[], Coroutine[Any, Any, None]], manager: Address) -> None:
    """Runs a server until SIGINT or SIGTERM, with a log of single lines on standard error."""
    servers.configure_dask()
    silence_dask()
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    servers.log.addHandler(handler)
    servers.log.setLevel(logging.INFO)
    # Of Dask's own log: refused connections and failed tasks.
    for name in ("distributed.comm.tcp", "distributed.worker"):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(logging.WARNING)
    handler.addFilter(lambda r: r.name != "distributed.worker" or "Compute Failed" in str(r.msg))

    async def until_stopped() -> None:
        task = asyncio.create_task(server())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    if manager.scheme == "tcp":
        servers.log.warning(
            "warning: without credentials, any user of this machine can run code here"
        )
    asyncio.run(until_stopped())


def _status(address: str, credentials: str | None, json: bool) -> None:
    silence_dask()
    if address == "grid":
        raise UsageError("a private grid lasts for one job: give a manager's HOST:PORT")
    grid = Grid(address, folder=credentials)
    members = sorted(grid.members())
    grid.dismiss()
    if json:
        _say(json_format.dumps({"executors": [member._asdict() for member in members]}))
    else:
        _say(_table(members) if members else "The manager is running, and has no executors.")


def _table(members: list[Member]) -> str:
    rows = [["EXECUTOR", "ADDRESS", "STATE", "THREADS", "CPU", "MEMORY", "UNITS"]]
    for member in members:
        use = [f"{member.cpu_percent:.0f}%", f"{member.memory_bytes / 1e6:.0f} MB"]
        units = "-" if member.units is None else str(member.units)
        rows.append([member.name, member.address, member.state, str(member.threads), *use, units])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{cell:{'<' if i < 3 else '>'}{widths[i]}}" for i, cell in enumerate(row))
        for row in rows
    )
    return "\n".join(lines)
