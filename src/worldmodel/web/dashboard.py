"""The dashboard: static files, and tokens with which they call the operation table.

If the server fails it is restarted on the same port. Tokens live in memory, so they end with the daemon.
"""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.fronts.grants import Grant, digest, new_token
from worldmodel.web import server

TOKEN_LIMIT = 200
_SINGLE_USE = "single use"
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    file.name: (file.read_bytes(), _MEDIA[file.suffix])
    for file in Path(__file__).with_name("page").iterdir()
    if file.suffix in _MEDIA
}
_HEADERS = {
    # With trusted types required and none allowed, the browser itself refuses to turn a string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Site:
    def __init__(self, daemon: Daemon) -> None:
        self._grants: dict[str, Grant] = {}
        self._gate = server.Gate(daemon, self._grants.get)
        self._socket = server.bind()

    async def run(self) -> None:
        routes = [Route("/", _file), Route("/page/{name}", _file), Route("/session", self._enter, methods=["POST"])]
        await server.serve(self._gate.app(routes), self._socket)

    def invite(self, folder: str, *, single_use: bool = False) -> str:
        """The token is in the fragment, which a browser sends to no one."""
        token = self._issue(folder, _SINGLE_USE if single_use else "dashboard")
        return f"http://127.0.0.1:{self._socket.getsockname()[1]}/#token={token}"

    def _issue(self, folder: str, name: str) -> str:
        if len(self._grants) >= TOKEN_LIMIT:
            del self._grants[next(iter(self._grants))]
        self._grants[digest(token := new_token())] = Grant(name, (folder,), all_projects=True, user=True)
        return token

    async def _enter(self, request: Request) -> Response:
        """Trade the token of a URL for the page's own."""
        grant = self._gate.grant(request)
        if grant.name == _SINGLE_USE:
            del self._grants[next(key for key, each in self._grants.items() if each is grant)]
        return server.as_json({"token": self._issue(grant.folders[0], "dashboard")})


async def _file(request: Request) -> Response:
    if not (found := _FILES.get(request.path_params.get("name", "index.html"))):
        raise HTTPException(404, "There is no such file.")
    return Response(found[0], headers=_HEADERS, media_type=found[1])
