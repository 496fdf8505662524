"""Serving HTTP from the daemon: who may call, the operation table as JSON routes, and the listener."""

import socket
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

import anyio
import msgspec
import structlog
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.fronts.grants import Grant, confine, digest
from worldmodel.daemon.table import OPERATIONS, perform
from worldmodel.errors import UserError
from worldmodel.runtimes.payload import without_halves

log = structlog.get_logger()

LOOPBACK = frozenset({"127.0.0.1", "localhost", "[::1]"})
BODY_LIMIT = 4 << 20
CONNECTION_LIMIT = 256
IDLE_SECONDS = 75
"""An agent thinks between calls, and a proxy expects to be the one that closes."""


def as_json(value: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(msgspec.json.encode(value), status, headers, "application/json")


class Gate:
    """Turns a request's token into a context. `find` looks a grant up by its token's digest."""

    def __init__(self, daemon: Daemon, find: Callable[[str], Grant | None]) -> None:
        self.daemon, self._find = daemon, find

    def grant(self, request: Request) -> Grant:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (found := self._find(digest(token.strip()))):
            message = "Send a valid token, as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return found

    def context(self, request: Request, *, as_agent: bool = False) -> Context:
        grant, query = self.grant(request), request.query_params
        by_agent = as_agent or not grant.user
        peer = Peer(grant.name if by_agent else "", self._folder(grant, query.get("project", "")))
        context = Context(self.daemon, peer, session=query.get("session", "")[:200], by_agent=by_agent)
        context.vet = None if grant.all_projects else confine
        return context

    def _folder(self, grant: Grant, wanted: str) -> str:
        """A project is named by its id, its name or its folder, among those that the token was given."""
        if not wanted or wanted in grant.folders:
            return wanted or grant.folders[0]
        projects = self.daemon.projects
        reachable = {folder: projects.of(projects.checkout(folder)) for folder in grant.folders}
        if grant.all_projects:
            reachable |= {p.root: p for p in projects.by_id.values() if not p.merged_into}
        found = {p.id: folder for folder, p in reversed(reachable.items()) if wanted in (p.id, p.name, folder)}
        if len(found) > 1:
            raise HTTPException(400, f"Several projects are called {wanted!r}. Name one by its folder.")
        if not found:
            raise HTTPException(403, f"This token reaches no project {wanted!r}.")
        return found.popitem()[1]

    def app(self, routes: Sequence[BaseRoute] = (), hosts: Collection[str] = ()) -> Starlette:
        """`/healthz`, `/api/OPERATION` and these routes, each of which asks for its own `grant` or `context`."""
        return Starlette(
            routes=[*routes, Route("/healthz", self._health), Route("/api/{name}", self._call, methods=["POST"])],
            middleware=[Middleware(_SameSite, LOOPBACK | {host.lower() for host in hosts})],
            exception_handlers=dict.fromkeys((HTTPException, UserError, ClientDisconnect, Exception), _failure),
        )

    async def _health(self, request: Request) -> Response:
        if self.daemon.store.problem:
            return as_json({"status": "failing"}, 503)
        return as_json({"status": "ok"})

    async def _call(self, request: Request) -> Response:
        context, name = self.context(request), request.path_params["name"]
        if name not in OPERATIONS:
            raise HTTPException(404, f"There is no operation {name!r}.")
        if context.by_agent and not OPERATIONS[name].tools:
            raise HTTPException(403, f"Only the user may call {name}.")
        return as_json(await perform(context, name, await body_of(request) or b"{}"))


async def body_of(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_LIMIT:
            raise HTTPException(413, f"The request is larger than {BODY_LIMIT >> 20} MB. Send it in parts.")
    return without_halves(bytes(body))


async def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = as_json({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, UserError | ClientDisconnect):
        return as_json({"error": str(error)}, 400)
    log.error("request crashed", path=request.url.path, exc_info=error)
    return as_json({"error": f"The daemon failed with {type(error).__name__}. See daemon.log."}, 500)


class _SameSite:
    """Refuses a Host that is not ours, which stops DNS rebinding, and any page that we did not serve."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, answer = Headers(scope=scope), self._app
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in self._hosts:
            answer = as_json({"error": "This Host is not allowed. See `hosts` in the [http] settings."}, 421)
        elif headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            answer = as_json({"error": "Requests from other sites' pages are refused."}, 403)
        await answer(scope, receive, send)


def bind(host: str = "127.0.0.1", port: int = 0) -> socket.socket:
    """Connections queue from now on, so the address can be handed out before `serve` has started."""
    try:
        sock = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    # Connections inherit this. Without it a reply waits 40 ms.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the daemon's."""
        yield

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second."""
        await anyio.sleep_forever()


async def serve(app: ASGIApp, sock: socket.socket) -> None:
    """Serve until cancelled. The socket stays open, so a supervisor can call this again."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        http="h11",  # httptools loses the body of a request that offers HTTP/2, as each of Java's does.
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        limit_concurrency=CONNECTION_LIMIT,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=1,
    )
    await anyio.to_thread.run_sync(config.load)
    server = _Server(config)
    try:
        await server.serve([sock.dup()])
    finally:
        if server.started:
            with anyio.CancelScope(shield=True):
                await server.shutdown()
