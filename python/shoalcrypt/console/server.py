"""The console's web server."""

import asyncio
import json
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from shoalcrypt import _native, _parts
from shoalcrypt._errors import Error, UsageError, make
from shoalcrypt.console import folder
from shoalcrypt.console.guard import Guard
from shoalcrypt.console.order import Order
from shoalcrypt.console.run import Run

PAGE = Path(__file__).parent / "page"


class Console:
    """It has one job at a time, which every open page shows."""

    def __init__(self, credentials: str | None) -> None:
        self._credentials = credentials
        self._run: Run | None = None

    def app(self, token: str, port: int) -> Starlette:
        routes = [
            Route("/state", self._state),
            Route("/list", self._list, methods=["POST"]),
            Route("/start", self._start, methods=["POST"]),
            Route("/cancel", self._cancel, methods=["POST"]),
            Mount("/", StaticFiles(directory=PAGE, html=True)),
        ]
        return Starlette(
            routes=[Mount(f"/{token}", routes=routes)],
            middleware=[Middleware(Guard, token, port)],
            exception_handlers={Error: lambda _, error: _reply({"error": str(error)}, 400)},
            lifespan=self._lifespan,
        )

    @asynccontextmanager
    async def _lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        yield
        if self._run:
            self._run.cancel()
            await asyncio.to_thread(self._run.wait)

    async def _state(self, _request: Request) -> Response:
        return _reply(
            {
                "folder": Path.cwd().name or "/",
                "cpus": _native.usable_cpus(),
                "suites": _native.suites(),
                "formats": _native.formats(),
                "has_credentials": self._credentials is not None,
                "job": self._run and self._run.view(),
            }
        )

    async def _list(self, request: Request) -> Response:
        name = await _body(request)
        if not isinstance(name, str):
            raise UsageError("a folder's name is a JSON string")
        return _reply(await asyncio.to_thread(folder.listing, name))

    async def _start(self, request: Request) -> Response:
        order = Order.from_form(await _body(request))
        if self._run and not self._run.is_over():
            return _reply({"error": "a job is running"}, 409)
        self._run = Run(order, self._credentials)
        return await self._state(request)

    async def _cancel(self, request: Request) -> Response:
        if self._run:
            self._run.cancel()
        return await self._state(request)


async def _body(request: Request) -> object:
    try:
        return await request.json()
    except (ValueError, RecursionError):
        raise UsageError("the request is not JSON") from None


def _reply(value: object, status: int = 200) -> Response:
    # As ASCII, JSON can also carry a file name that is not Unicode.
    return Response(json.dumps(value), status, media_type="application/json")


def main(port: int, credentials: str | None) -> None:
    if credentials is not None:
        _parts.load("cluster.grid.credentials", "grid").load(credentials, "client")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise make("file", f"cannot listen on port {port}: {cause}", error.errno) from None
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    config = uvicorn.Config(
        Console(credentials).app(token, port),
        # An access log would hold the token.
        access_log=False,
        log_level="error",
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    print(
        "The console is at this address, which is its password too. Ctrl-C stops it.",
        file=sys.stderr,
    )
    print(f"http://127.0.0.1:{port}/{token}/", flush=True)
    uvicorn.Server(config).run([listener])
