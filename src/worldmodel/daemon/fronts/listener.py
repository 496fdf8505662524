"""Accepting connections and passing each frame to its front.

A failure in one connection ends only that connection. Hooks are answered in line, which spares them a task;
operations and MCP traffic run beside them, and are cancelled if their client goes.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import msgspec
import structlog
from anyio.abc import TaskGroup

from worldmodel import __version__
from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.fronts import hook_front
from worldmodel.daemon.fronts.mcp_link import McpLink
from worldmodel.daemon.table import perform
from worldmodel.errors import UserError
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.channel import Channel, peer_credentials

log = structlog.get_logger()

BUILD = wire.build()
# With the next daemon's start, this must fit in a hook's wait.
DRAIN_SECONDS = 1


class Listener:
    def __init__(self, daemon: Daemon, sock: socket.socket) -> None:
        self._daemon, self._sock = daemon, sock
        self._busy = 0

    async def run(self) -> None:
        self._sock.setblocking(False)
        while True:
            await anyio.wait_readable(self._sock)
            try:
                sock, _ = self._sock.accept()
            except (BlockingIOError, ConnectionError):
                continue
            self._daemon.supervisor.spawn("connection", lambda sock=sock: self._serve(sock))  # type: ignore[misc]

    async def drain(self) -> None:
        """Let the calls in progress finish."""
        with anyio.move_on_after(DRAIN_SECONDS):
            while self._busy:
                await anyio.sleep(0.01)

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._busy += 1
        try:
            yield
        finally:
            self._busy -= 1

    async def _serve(self, sock: socket.socket) -> None:
        with sock:
            pid, uid = peer_credentials(sock)
            if uid != os.getuid():
                log.warning("refused another user", uid=uid)
                return
            async with anyio.create_task_group() as tasks:
                await self._converse(Channel(sock), pid, tasks)
                tasks.cancel_scope.cancel()

    async def _converse(self, channel: Channel, pid: int, tasks: TaskGroup) -> None:
        peer, mcp = Peer(), None
        while frame := await _next_frame(channel):
            kind, body = frame
            if kind == wire.HELLO:
                version, build, python, *fields = os.fsdecode(body).split("\0")
                if self._makes_way(version, build, python):
                    return await channel.send(wire.STALE)
                about = {name: value for name, _, value in (field.partition("=") for field in fields)}
                peer = Peer(about.get("runtime", ""), about.get("cwd", "/"), pid, about)
            elif self._daemon.stopping.is_set():
                return await channel.send(wire.STALE)
            elif kind == wire.MCP:
                mcp = mcp or McpLink(self._daemon, peer, channel, tasks, self._working)
                with self._working():
                    await mcp.receive(body)
            elif kind == wire.HOOK:
                with self._working():
                    async with hook_front.answering(self._daemon, peer, body) as (code, out, err):
                        await channel.send(wire.HOOK, bytes([code]) + out + b"\0" + err)
            elif kind == wire.CALL:
                tasks.start_soon(self._call, channel, peer, body)
            else:
                await channel.send(wire.PING)
        return None

    def _makes_way(self, version: str, build: str, python: str) -> bool:
        """For a newer copy, or for whatever has been installed over our own files, which a late import would mix in.

        A client of our own build is never newer, whatever version it remembers from before a downgrade.
        """
        if build == BUILD or (launch.rank(version, build) < launch.rank(__version__, BUILD) and build != wire.build()):
            return False
        log.info("making way for another version", version=version)
        launch.note_newest(str(self._daemon.folder), version, build, python)
        self._daemon.stopping.set()
        return True

    async def _call(self, channel: Channel, peer: Peer, body: bytes) -> None:
        name, _, arguments = body.partition(b"\0")
        with self._working():
            try:
                context = Context(self._daemon, peer, by_agent=bool(peer.runtime))
                kind, answer = wire.CALL, msgspec.json.encode(await perform(context, name.decode(), arguments))
                if len(answer) > wire.BODY_LIMIT:
                    raise UserError(f"The result is larger than {wire.BODY_LIMIT >> 20} MB. Ask for less.")
            except UserError as error:
                kind, answer = wire.ERROR, str(error).encode(errors="replace")
            except Exception as error:
                log.exception("operation crashed", operation=name.decode(errors="replace"))
                kind, answer = wire.ERROR, f"The daemon failed with {type(error).__name__}. See daemon.log.".encode()
            await channel.send(kind, answer)


async def _next_frame(channel: Channel) -> tuple[int, bytes] | None:
    try:
        return await channel.receive()
    except ValueError as error:
        log.warning("refused a frame", error=str(error))
        await channel.send(wire.ERROR, str(error).encode())
        return None
