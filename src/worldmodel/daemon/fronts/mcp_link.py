"""One agent's MCP connection. Hook calls are answered here; everything else goes to the SDK, loaded on first need."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager

import anyio
import msgspec
from anyio.abc import TaskGroup
from msgspec import Raw, Struct, field

from worldmodel.daemon.context import Peer
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.fronts import hook_front
from worldmodel.hooks_cli import wire
from worldmodel.ipc.channel import Channel
from worldmodel.runtimes.payload import decode_json

QUEUE_SIZE = 1024
# Each runtime marks the calls that its model makes.
_MODEL_MARKS = ("claudecode/toolUseId", "x-codex-turn-metadata")


class _Params(Struct):
    name: str = ""
    arguments: Raw = Raw(b"{}")
    meta: dict[str, Raw] = field(name="_meta", default_factory=dict)


class _Message(Struct):
    id: int | str | None = None
    method: str = ""
    params: _Params = field(default_factory=_Params)


_decoder = msgspec.json.Decoder(_Message)


def _hook_call(line: bytes) -> _Message | None:
    try:
        message = decode_json(_decoder, line)
    except ValueError:
        return None
    if message.method != "tools/call" or message.params.name != wire.HOOK_TOOL or message.id is None:
        return None
    return None if any(mark in message.params.meta for mark in _MODEL_MARKS) else message


class McpLink:
    """To the SDK's stdio transport this is both files: it yields the lines that came and takes those to send."""

    def __init__(
        self,
        daemon: Daemon,
        peer: Peer,
        channel: Channel,
        tasks: TaskGroup,
        working: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.daemon, self.peer, self.working = daemon, peer, working
        self._channel, self._tasks = channel, tasks
        self._to_sdk, self._lines = anyio.create_memory_object_stream[str](QUEUE_SIZE)
        self._has_sdk = False

    async def receive(self, line: bytes) -> None:
        if call := _hook_call(line):
            # A check is spared a task. A slow prompt or turn's end must not hold up a subagent's checks behind it.
            if b"ToolUse" in line:
                await self._answer(call)
            else:
                self._tasks.start_soon(self._answer, call)
            return
        if not self._has_sdk:
            self._has_sdk = True
            self._tasks.start_soon(self._serve)
        await self._to_sdk.send(line.decode(errors="replace"))

    async def _answer(self, call: _Message) -> None:
        with self.working():
            async with hook_front.answering(self.daemon, self.peer, bytes(call.params.arguments), relay=True) as said:
                result = {"resultType": "complete", "content": [{"type": "text", "text": said[1].decode()}]}
                reply = {"jsonrpc": "2.0", "id": call.id, "result": result}
                await self._channel.send(wire.MCP, msgspec.json.encode(reply))

    async def _serve(self) -> None:
        with self._to_sdk, self._lines:
            await (await load("worldmodel.daemon.fronts.mcp_front")).serve_link(self)

    def __aiter__(self) -> AsyncIterator[str]:
        return self._lines

    async def write(self, line: str) -> None:
        await self._channel.send(wire.MCP, line.rstrip("\n").encode())

    async def flush(self) -> None:
        """`write` has sent it already."""
