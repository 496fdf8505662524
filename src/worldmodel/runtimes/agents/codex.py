"""Codex. It cannot ask, reports no exit code, and runs a hook only after the user has approved it."""

import os
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.guard.actions import Call, Patch, Read, Shell
from worldmodel.hooks_cli.replies import Answer
from worldmodel.runtimes import hook_json
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.codex_transcript import exit_code
from worldmodel.runtimes.hook_json import Payload
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, Hook, Reply
from worldmodel.runtimes.payload import absolute
from worldmodel.runtimes.rpc import RpcProcess
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.wiring.setup import SERVER, Finding, Setup, Wire
from worldmodel.runtimes.wiring.wires import TomlTable, is_ours, read_json

# A template that names a field which the event lacks fails, and the call runs. `agent_id` is often absent.
# Any change here asks every user to approve the hooks again.
_TOOL = ("tool_name", "tool_input", "tool_use_id")
EVENTS = {
    "SessionStart": (),
    "UserPromptSubmit": ("prompt", "transcript_path"),
    "PreToolUse": _TOOL,
    "PostToolUse": (*_TOOL, "tool_response", "transcript_path"),
    "SubagentStart": ("agent_id",),
    "PreCompact": ("trigger", "transcript_path"),
    "Stop": (),
    "SessionEnd": (),
}
APPROVE = "start `codex` and trust the worldmodel hooks when it asks (or under /hooks)"


class _Input(Struct):
    command: str = ""
    path: str = ""


_input = msgspec.json.Decoder(_Input)


def _calls(payload: Payload) -> tuple[Call, ...]:
    match payload.tool_name:
        case "Bash":
            return (Shell(payload.arguments(_input).command, payload.cwd),)
        case "apply_patch":
            return (Patch(payload.arguments(_input).command, payload.cwd),)
        case "view_image":
            return (Read(absolute(payload.arguments(_input).path, payload.cwd)),)
    return ()


def _after(payload: Payload) -> AfterCall:
    fields = hook_json.tool_fields(payload, _calls)
    if payload.tool_name != "Bash":  # A patch that fails has no hook after it.
        return AfterCall(outcome="succeeded", **fields)
    code = exit_code(payload.transcript_path or "", payload.tool_use_id)
    output = str(payload.tool_response)
    return AfterCall(outcome="unknown" if code is None else "failed" if code else "succeeded", output=output, **fields)


def _is_subagents(payload: Payload) -> bool:
    """A subagent's task arrives as a prompt, under its parent's session but with a transcript of its own."""
    name = os.path.basename(payload.transcript_path or "")
    return name.startswith("rollout-") and payload.session_id not in name


def _config(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return tomllib.loads(file.read_text("utf-8-sig"))
    return {}


class Codex(Runtime):
    name = "codex"
    title = "Codex"
    program = "codex"
    way = "MCP hooks"
    tested = "0.177.4"

    def decode(self, payload: bytes, about: Mapping[str, str]) -> Hook | None:
        read = hook_json.read_payload(payload, about)
        if read.hook_event_name == "PreToolUse":
            return BeforeCall(**hook_json.tool_fields(read, _calls))
        if read.hook_event_name == "UserPromptSubmit" and _is_subagents(read):
            return None
        return _after(read) if read.hook_event_name == "PostToolUse" else hook_json.session_hook(read)

    def encode(self, hook: Hook | None, reply: Reply) -> Answer:
        if reply.decision in ("ask", "deny"):  # In code mode a script can swallow the reason, but not the context.
            reply = replace(reply, decision="deny", defer=False).joined(Reply(context=reply.reason))
        return hook_json.encode(hook, reply)

    def folder(self, home: Path) -> Path:
        return Path(os.environ.get("CODEX_HOME") or home / ".codex")

    def _files(self, setup: Setup) -> tuple[Path, Path]:
        folder = setup.project / ".codex" if setup.project else self.folder(setup.home)
        return folder / "hooks.json", folder / "config.toml"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        hooks, config = self._files(setup)
        server = TomlTable(config, ("mcp_servers", SERVER), setup.server(self.name))
        return [server, *hook_json.hook_wires(self.name, hooks, setup, EVENTS)]

    def stand_in(self, setup: Setup, env: Mapping[str, str] | None = None) -> StandIn:
        hooks, config = self._files(setup)
        return StandIn(read_json(hooks, "hooks"), _config(config).get("mcp_servers", {}), setup.cwd, env)

    def canary(self, setup: Setup) -> str:
        return self.stand_in(setup).canary()

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        for file in (root / ".codex/config.toml", self.folder(home) / "config.toml"):
            if _config(file).get("features", {}).get("hooks") is False:
                return [f"{file} turns hooks off, so no rule is enforced here."]
        return hook_json.unreadable((root / ".codex/hooks.json", self.folder(home) / "hooks.json"), "utf-8")

    def has_plugin(self, home: Path) -> bool:
        plugins = _config(self.folder(home) / "config.toml").get("plugins", {})
        return any(entry.get("enabled") for name, entry in plugins.items() if name.startswith(f"{SERVER}@"))

    def lacks_relay(self, home: Path, cwd: Path, command_lines: Sequence[Sequence[str]]) -> bool:
        for folder in (*(parent / ".codex" for parent in (cwd, *cwd.parents)), self.folder(home)):
            if server := _config(folder / "config.toml").get("mcp_servers", {}).get(SERVER):
                return server.get("enabled") is False
        return True

    def examine(self, setup: Setup) -> Sequence[Finding]:
        """Only Codex knows whether an approval still fits a hook, so it is asked when it can be."""
        if program := shutil.which(self.program):
            with suppress(UserError):
                return [_approval(self._ask_codex(program, setup), "fault")]
        hooks, config = self._files(setup)
        state = _config(self.folder(setup.home) / config.name).get("hooks", {}).get("state", {})
        groups = read_json(hooks, "hooks").get("PreToolUse", [])
        keys = [f"{hooks}:pre_tool_use:{index}:0" for index, group in enumerate(groups) if is_ours(group)]
        return [_approval(any("trusted_hash" in state.get(key, {}) for key in keys), "fault" if program else "note")]

    def _ask_codex(self, program: str, setup: Setup) -> bool:
        with RpcProcess([program, "app-server"], setup.cwd) as codex:
            codex.request("initialize", clientInfo={"name": SERVER, "version": "1"})
            codex.notify("initialized")
            listed = codex.request("hooks/list", cwds=[str(setup.cwd)])
        ours = [hook for entry in listed["data"] for hook in entry["hooks"] if is_ours(hook)]
        return bool(ours) and all(hook["enabled"] and hook["trustStatus"] in ("trusted", "managed") for hook in ours)


def _approval(approved: bool, otherwise: Any) -> Finding:
    if approved:
        return Finding("ok", "The hooks are approved.")
    return Finding(otherwise, f"Codex skips hooks until you approve them: {APPROVE}.")


RUNTIME = Codex()
