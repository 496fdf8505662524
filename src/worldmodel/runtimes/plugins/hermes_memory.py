"""Written by `worldmodel install`, which replaces this file. It is a MemoryProvider for Hermes.

It runs in Hermes's own interpreter, whose pinned packages rule ours out, so it talks to our MCP server.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from typing import Any

from agent.memory_provider import MemoryProvider

DAEMON: dict[str, Any] = {}
TOOLS = {"worldmodel_recall": "query_fact", "worldmodel_remember": "record_fact"}
WAIT_SECONDS = 15

log = logging.getLogger(__name__)


class _Server:
    """The relay starts and replaces the daemon. One that has died or hangs is itself replaced at the next request."""

    def __init__(self) -> None:
        self._relay: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def request(self, method: str, **params: object) -> Any:
        with self._lock:
            try:
                if not self._relay or self._relay.poll() is not None:
                    self._start()
                return self._exchange({"id": 1, "method": method, "params": params})
            except (OSError, ValueError, KeyError) as error:
                log.warning("worldmodel did not answer (%r). Run `worldmodel doctor`.", error)
                self.close()
                return {}

    def _start(self) -> None:
        folder, pipe = os.path.expanduser(os.environ.get("TERMINAL_CWD") or "."), subprocess.PIPE
        self._relay = subprocess.Popen(DAEMON["server"], cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8")
        about = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "hermes", "version": "1"}}
        self._exchange({"id": 0, "method": "initialize", "params": about})
        self._exchange({"method": "notifications/initialized"})

    def _exchange(self, message: dict[str, object]) -> Any:
        relay = self._relay
        assert relay and relay.stdin and relay.stdout
        patience = threading.Timer(WAIT_SECONDS, relay.kill)
        patience.start()
        try:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=relay.stdin, flush=True)
            return json.loads(relay.stdout.readline())["result"] if "id" in message else None
        finally:
            patience.cancel()

    def close(self) -> None:
        if relay := self._relay:
            self._relay = None
            relay.kill()
            relay.communicate()


class WorldModelProvider(MemoryProvider):  # type: ignore[misc]
    name = "worldmodel"

    def __init__(self) -> None:
        self._server, self._session, self._primary = _Server(), "", True

    def is_available(self) -> bool:
        return os.path.exists(DAEMON["server"][0])

    def initialize(self, session_id: str, **about: Any) -> None:
        self._session, self._primary = session_id, about.get("agent_context", "primary") == "primary"

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._session = new_session_id

    def _call(self, tool: str, arguments: object) -> Any:
        return self._server.request("tools/call", name=tool, arguments=arguments)

    @property
    def _follows_turns(self) -> bool:
        """Where the guard's plugin is enabled, that one injects and captures, and a turn must count once."""
        return self._primary and "hermes_plugins.worldmodel_guard" not in sys.modules

    def _context(self, **turn: object) -> str:
        result = self._call("begin_turn", turn) if self._follows_turns else {}
        return str(result.get("structuredContent", {}).get("context", ""))

    def system_prompt_block(self) -> str:
        return self._context(session_id=self._session)

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return self._context(session_id=session_id or self._session, prompt=query, opening=False)

    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any) -> None:
        if self._follows_turns:
            self._call("report_turn", {"session_id": session_id or self._session, "reply": assistant_content})

    def on_memory_write(self, action: str, target: str, content: str, metadata: object = None) -> None:
        """What Hermes notes for itself is shared with the project's other agents."""
        if action in ("add", "replace") and self._primary:
            self._call("record_fact", {"text": content, "tags": [target]})

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        offered = {tool["name"]: tool for tool in self._server.request("tools/list").get("tools", ())}
        return [
            {"name": name, "description": offered[ours]["description"], "parameters": offered[ours]["inputSchema"]}
            for name, ours in TOOLS.items()
            if ours in offered
        ]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        result = self._call(TOOLS[tool_name], args)
        if "structuredContent" in result:
            return json.dumps(result["structuredContent"])
        return json.dumps({"error": result["content"][0]["text"] if result else "worldmodel did not answer."})

    def shutdown(self) -> None:
        self._server.close()


def register(hermes: Any) -> None:
    hermes.register_memory_provider(WorldModelProvider())
