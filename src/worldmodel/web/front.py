"""The HTTP front: MCP at `/mcp`, beside the JSON routes.

MCP is served without sessions, so each request is judged by its own token and a restart costs a client nothing.
"""

import socket
from collections.abc import Callable, Collection

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.fronts.mcp_front import Call, build_server
from worldmodel.daemon.fronts.tools import chosen_sets
from worldmodel.ipc.messages.http import Grant
from worldmodel.web.server import BODY_LIMIT, Gate, bind, body_of, serve

__all__ = ["bind", "serve_front"]


class _Mcp:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.transport = StreamableHTTPSessionManager(
            build_server(self._sets, self._context),
            json_response=True,
            stateless=True,
            max_request_body_size=BODY_LIMIT,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.context = self._gate.context(request, as_agent=True)
        unread: list[Message] = [{"type": "http.request", "body": await body_of(request)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self.transport.handle_request(scope, replay, send)

    def _context(self, call: Call) -> Context:
        assert call.request
        context: Context = call.request.state.context
        return context

    def _sets(self, call: Call) -> Collection[str]:
        assert call.request
        return chosen_sets(self._gate.daemon.config, call.request.query_params.get("tools", ""))


async def serve_front(
    daemon: Daemon, find: Callable[[str], Grant | None], sock: socket.socket, hosts: Collection[str]
) -> None:
    gate = Gate(daemon, find)
    mcp = _Mcp(gate)
    async with mcp.transport.run():
        await serve(gate.app([Route("/mcp", mcp)], hosts), sock)
