"""Plays an agent's part: runs the hooks and servers that its settings name, as it would. Commands are never run."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from worldmodel.errors import UserError
from worldmodel.guard.canary import CANARY_COMMAND, CANARY_SESSION
from worldmodel.ids import new_id
from worldmodel.runtimes.hooks import Reply
from worldmodel.runtimes.rpc import TIMEOUT_SECONDS, RpcProcess
from worldmodel.runtimes.wiring.setup import SERVER
from worldmodel.runtimes.wiring.wires import is_ours


class StandIn:
    """Only our own hooks run. `as_text` passes every field to an MCP hook as a string, as Claude Code does."""

    def __init__(
        self,
        hooks: Mapping[str, Any],
        servers: Mapping[str, Any],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        *,
        as_text: bool = False,
    ) -> None:
        self._groups = {event: [group for group in groups if is_ours(group)] for event, groups in hooks.items()}
        self._servers, self._env, self._as_text = servers, env, as_text
        self._server: RpcProcess | None = None
        self.cwd = cwd
        self.session = new_id()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._server.close()

    @property
    def server(self) -> RpcProcess:
        if not self._server:
            entry = self._servers.get(SERVER)
            if not entry or entry.get("enabled") is False:
                raise UserError(f"The MCP server {SERVER} is not configured, or is switched off.")
            self._server = RpcProcess([entry["command"], *entry.get("args", [])], self.cwd, self._env)
            client = {"name": "stand-in", "version": "1"}
            self._server.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
            self._server.notify("notifications/initialized")
        return self._server

    def fire(self, event: str, **fields: object) -> Reply:
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd), **fields}
        reply = Reply()
        for group in self._groups.get(event, []):
            matcher = group.get("matcher") or "*"
            if matcher == "*" or "tool_name" not in fields or re.fullmatch(matcher, str(fields["tool_name"])):
                for handler in filter(is_ours, group["hooks"]):
                    run = self._call_tool if handler["type"] == "mcp_tool" else self._run_command
                    reply = reply.joined(_read_reply(run(handler, payload)))
        return reply

    def start(self, source: str = "startup") -> Reply:
        """Begin a session; after a compaction it is the same one."""
        self.session = self.session if source == "compact" else new_id()
        return self.fire("SessionStart", source=source)

    def prompt(self, text: str) -> Reply:
        return self.fire("UserPromptSubmit", prompt=text)

    def check(self, tool: str, **arguments: object) -> Reply:
        return self.fire("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=new_id())

    def bash(self, command: str) -> Reply:
        return self.check("Bash", command=command)

    def canary(self) -> str:
        with self:
            self.session = CANARY_SESSION
            reply = self.bash(CANARY_COMMAND)
            notice = self.fire("SessionEnd").notice  # This event always takes the hook client.
        if reply.decision != "deny" or CANARY_COMMAND not in reply.reason or notice:
            raise UserError(reply.notice or notice or "The hooks did not stop a call that is always denied.")
        return f"A test call, `{CANARY_COMMAND}`, was denied through the hooks as they are configured."

    def _call_tool(self, handler: Mapping[str, Any], payload: Mapping[str, object]) -> str:
        arguments = {}
        for name, template in handler["input"].items():
            value = payload.get(template[2:-1], "") if template.startswith("${") else template
            plain = isinstance(value, str) or not self._as_text
            arguments[name] = value if plain else msgspec.json.encode(value).decode()
        result = self.server.request("tools/call", name=handler["tool"], arguments=arguments)
        return "".join(part["text"] for part in result["content"])

    def _run_command(self, handler: Mapping[str, Any], payload: Mapping[str, object]) -> str:
        done = subprocess.run(
            ["/bin/sh", "-c", handler["command"]],
            input=msgspec.json.encode(payload),
            cwd=self.cwd,
            env=self._env,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode:
            raise UserError(f"The hook command failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
        return done.stdout.decode()


def _read_reply(output: str) -> Reply:
    said = msgspec.json.decode(output or "{}")
    specific = said.get("hookSpecificOutput", {})
    decision = specific.get("permissionDecision", "pass")
    return Reply(
        decision="ask" if decision == "defer" else decision,
        defer=decision == "defer",
        reason=specific.get("permissionDecisionReason", ""),
        context=specific.get("additionalContext", ""),
        notice=said.get("systemMessage", ""),
        block=said.get("reason", ""),
    )
