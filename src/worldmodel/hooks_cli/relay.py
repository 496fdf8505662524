"""The MCP server that an agent starts: a pipe to the daemon that outlives it.

Codex never restarts a server, so the relay exits only when its stdin closes. When the daemon goes, the relay finds
or starts another, repeats the handshake, and sends again whatever is safe to send twice. When there is none to be
had it answers for itself.
"""

import json
import os
import select
import sys
import time
from contextlib import suppress

from worldmodel.hooks_cli import __version__, fallback, launch, wire

_REPLAY_ID = "worldmodel-relay"
_DRAIN_SECONDS = 10


class _Request:
    def __init__(self, line: bytes, message: dict[str, object]) -> None:
        self.line, self.id, self.method = line, message["id"], message["method"]
        params = message.get("params")
        self.params = params if isinstance(params, dict) else {}
        self.is_hook = self.method == "tools/call" and self.params.get("name") == wire.HOOK_TOOL
        self.since = time.monotonic()
        self.sent = False

    @property
    def repeatable(self) -> bool:
        return self.is_hook or self.method != "tools/call" or not self.sent


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def _parse(line: bytes) -> dict[str, object]:
    """A malformed line is passed on all the same: the daemon words the complaint."""
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}


class Relay:
    def __init__(self, folder: str, runtime: str, tools: str) -> None:
        self.folder, self.runtime = folder, runtime
        self.about = {"runtime": runtime, "cwd": os.getcwd(), "tools": tools}
        self.link: wire.Link | None = None
        self.pending: dict[object, _Request] = {}
        self.handshake: dict[str, object] | None = None
        self.wait_seconds = fallback.settings(folder)[0]
        self.attempt = launch.Attempt(folder, self.wait_seconds)

    def run(self) -> None:
        received = bytearray()
        while True:
            if not self._serve_daemon_until_input():
                continue
            chunk = os.read(0, 65536)
            if not chunk:
                break
            received += chunk
            if b"\n" in chunk:
                *lines, rest = bytes(received).split(b"\n")
                received[:] = rest
                for line in filter(bytes.strip, lines):
                    self._from_agent(line)
        give_up = time.monotonic() + _DRAIN_SECONDS
        while self.pending and time.monotonic() < give_up:
            self._serve_daemon_until_input(listening=False)

    def _serve_daemon_until_input(self, *, listening: bool = True) -> bool:
        sources = [0] * listening + ([self.link.sock.fileno()] if self.link else [])
        ready = select.select(sources, [], [], launch.PROBE_SECONDS if self.pending else None)[0]
        if self.link and sources[-1] in ready:  # First, so that a call is never sent to a daemon known to be gone.
            try:
                self._from_daemon(self.link)
            except (OSError, ValueError):
                self._reconnect()
        if self.pending:
            self._chase()
        return 0 in ready

    def _from_agent(self, line: bytes) -> None:
        message, request = _parse(line), None
        self.attempt = launch.Attempt(self.folder, self.wait_seconds)
        if "method" in message and isinstance(message.get("id"), (str, int)):
            request = self.pending[message["id"]] = _Request(line, message)
        elif message.get("method") == "notifications/cancelled" and isinstance(params := message.get("params"), dict):
            with suppress(TypeError):
                self.pending.pop(params.get("requestId"), None)
        if len(line) > wire.BODY_LIMIT:
            if request:
                self._answer_alone(request, f"the message is larger than {wire.BODY_LIMIT >> 20} MB")
        elif self.link:
            try:
                self._send(self.link, line, request)
            except (OSError, launch.Unavailable):
                self._reconnect()
        else:
            self._reconnect()

    def _send(self, link: wire.Link, line: bytes, request: _Request | None = None) -> None:
        self.attempt.send(link, wire.frame(wire.MCP, line))
        if request:
            request.sent = True

    def _from_daemon(self, link: wire.Link) -> None:
        link.fill()
        while taken := wire.take_frame(link.buffer):
            kind, body = taken
            if kind == wire.STALE:  # It has acted on nothing that we sent.
                for request in self.pending.values():
                    request.sent = False
                raise wire.Hangup
            if kind == wire.ERROR:
                self._give_up(body.decode())
                return
            message = _parse(body)
            if "method" in message or message.get("id") is None:
                _write(body)
            elif message["id"] in self.pending:
                _write(body)
                self._settle(self.pending[message["id"]])

    def _settle(self, request: _Request) -> None:
        del self.pending[request.id]
        if request.method == "initialize":
            self.handshake = {"jsonrpc": "2.0", "id": _REPLAY_ID, "method": "initialize", "params": request.params}

    def _chase(self) -> None:
        """Replace a frozen daemon, and let no hook wait longer than it should."""
        now = time.monotonic()
        late = [request for request in self.pending.values() if now - request.since >= launch.PROBE_SECONDS]
        if late and self.attempt.replace_if_frozen():
            for request in self.pending.values():
                request.since = time.monotonic()
            return
        for request in late:
            if request.is_hook and now - request.since > self.wait_seconds:
                self._answer_alone(request, f"its daemon did not answer within {self.wait_seconds:g} s")

    def _reconnect(self) -> None:
        """With nothing to send, stay disconnected: a daemon that the user stopped stays stopped."""
        self._disconnect()
        for request in [request for request in self.pending.values() if not request.repeatable]:
            self._answer_alone(request, "its daemon stopped during the call, so the outcome is unknown")
        self.attempt.since = time.monotonic()
        if not self.pending:
            return
        try:
            self.link = self.attempt.connect()
            self.attempt.send(self.link, wire.hello(**self.about))
            if self.handshake:
                self._send(self.link, json.dumps(self.handshake).encode())
                self._send(self.link, b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
            for request in self.pending.values():
                self._send(self.link, request.line, request)
        except OSError:
            return  # The next read meets the same hangup, after any STALE that explains it.
        except launch.Unavailable as error:
            self._give_up(str(error))

    def _disconnect(self) -> None:
        if self.link:
            self.link.close()
            self.link = None

    def _give_up(self, why: str) -> None:
        self._disconnect()
        for request in list(self.pending.values()):
            self._answer_alone(request, why)

    def _answer_alone(self, request: _Request, why: str) -> None:
        answer: dict[str, object]
        if request.is_hook:
            payload = json.dumps(request.params.get("arguments")).encode()
            if len(request.line) > wire.BODY_LIMIT:
                said = fallback.oversized(self.folder, self.runtime, payload, wire.BODY_LIMIT)
            else:
                said = fallback.unavailable(self.folder, self.runtime, payload, why)
            answer = {"result": {"resultType": "complete", "content": [{"type": "text", "text": said[1].decode()}]}}
        elif request.method == "initialize":  # A failed handshake would cost the agent its hooks for good.
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "worldmodel", "version": __version__}}
            answer = {"result": {"protocolVersion": request.params.get("protocolVersion"), **about}}
        elif request.method == "tools/list":
            answer = {"result": {"tools": []}}
        else:
            code = -32601 if request.method == "server/discover" else -32603
            answer = {"error": {"code": code, "message": f"worldmodel failed: {why}. Run `worldmodel doctor`."}}
        _write(json.dumps({"jsonrpc": "2.0", "id": request.id, **answer}).encode())
        self._settle(request)


def serve(folder: str, runtime: str = "", tools: str = "") -> None:
    with suppress(BrokenPipeError, KeyboardInterrupt):
        Relay(folder, runtime, tools).run()


def main() -> None:
    """The spelling that installers write: `RUNTIME [--tools=SETS] [--home=FOLDER]`."""
    options = wire.options(sys.argv[1:])
    serve(options.get("home") or wire.state_folder(), sys.argv[1], options.get("tools", ""))
