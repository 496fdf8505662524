"""Claude Code."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from worldmodel.guard.actions import Call, Read, Replacement, Shell, Write
from worldmodel.hooks_cli.replies import Answer
from worldmodel.runtimes import hook_json
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.hook_json import Payload
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, Hook, Reply
from worldmodel.runtimes.payload import absolute
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonMember, OwnFile, read_json

S = TypeVar("S", bound=Struct)

_TOOL = ("tool_name", "tool_input", "tool_use_id", "agent_id")
EVENTS = {
    "SessionStart": (),
    "UserPromptSubmit": ("prompt", "transcript_path"),
    "PreToolUse": (*_TOOL, "permission_mode"),
    "PostToolUse": (*_TOOL, "tool_response"),
    "PostToolUseFailure": (*_TOOL, "error"),
    "SubagentStart": ("agent_id",),
    "PreCompact": ("trigger", "transcript_path"),
    "Stop": (),
    "SessionEnd": (),
}

SLASH_COMMAND = """\
---
description: Ask worldmodel directly (status, allow CODE, recent, help...)
argument-hint: status | allow CODE | help
disable-model-invocation: true
---
The user typed `/world-model $ARGUMENTS`, which worldmodel's hook answers by itself. If no note from worldmodel
came with this message, say that `/world-model help` lists the commands and `worldmodel doctor` checks the hooks.
"""


class _Edit(Struct):
    old_string: str = ""
    new_string: str = ""
    replace_all: bool = False


class _Input(_Edit):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    path: str = ""
    content: str = ""
    new_source: str = ""
    edits: list[_Edit] = []


_input = msgspec.json.Decoder(_Input)


def _calls(payload: Payload) -> tuple[Call, ...]:
    if payload.tool_name not in ("Bash", "Monitor", "Write", "Edit", "MultiEdit", "NotebookEdit", "Read", "Grep"):
        return ()
    given: _Input = payload.arguments(_input)
    path = absolute(given.file_path or given.notebook_path or given.path, payload.cwd)
    match payload.tool_name:
        case "Bash" | "Monitor":
            return (Shell(given.command, payload.cwd),)
        case "Write":
            return (Write(path, given.content),)
        case "Edit" | "MultiEdit":
            edits = given.edits or [given]
            return (Write(path, None, tuple(Replacement(e.old_string, e.new_string, e.replace_all) for e in edits)),)
        case "NotebookEdit":
            return (Write(path, given.new_source, append=True),)
    return (Read(path),) if payload.tool_name == "Read" or os.path.isfile(path) else ()


def _output(response: object) -> str:
    if isinstance(response, str):
        with suppress(ValueError):
            response = msgspec.json.decode(response)
    if isinstance(response, dict):
        return "\n".join(str(response[stream]) for stream in ("stdout", "stderr") if response.get(stream))
    return str(response)


class _Settings(Struct, rename="camel"):
    disable_all_hooks: bool | None = None
    enabled_plugins: dict[str, object] = {}


class _ProjectState(Struct, rename="camel"):
    disabled_mcp_servers: list[str] = []


class _State(Struct, rename="camel"):
    mcp_servers: dict[str, Raw] = {}
    projects: dict[str, _ProjectState] = {}


def _read(path: Path, kind: type[S]) -> S:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    return kind()


class ClaudeCode(Runtime):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    way = "MCP hooks"
    tested = "2.1.358"
    asks = True

    def decode(self, payload: bytes, about: Mapping[str, str]) -> Hook | None:
        read = hook_json.read_payload(payload, about)
        match read.hook_event_name:
            case "PreToolUse":
                headless = about.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk") or "CI" in about
                attended = not headless and read.permission_mode not in ("bypassPermissions", "dontAsk")
                fields = hook_json.tool_fields(read, _calls)
                return BeforeCall(can_ask=True, attended=attended, headless=headless, **fields)
            case "PostToolUse":
                output = _output(read.tool_response) if read.tool_name == "Bash" else ""
                return AfterCall(outcome="succeeded", output=output, **hook_json.tool_fields(read, _calls))
            case "PostToolUseFailure":
                return AfterCall(outcome="failed", output=read.error, **hook_json.tool_fields(read, _calls))
        return hook_json.session_hook(read)

    def encode(self, hook: Hook | None, reply: Reply) -> Answer:
        return hook_json.encode(hook, reply)

    def folder(self, home: Path) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")

    def _state_file(self, home: Path) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"

    def _files(self, setup: Setup) -> tuple[Path, Path]:
        """Where hooks and servers go. Started in a subfolder, it reads a project's local settings only."""
        if setup.project:
            return setup.project / ".claude/settings.local.json", setup.project / ".mcp.json"
        return self.folder(setup.home) / "settings.json", self._state_file(setup.home)

    def wires(self, setup: Setup) -> Sequence[Wire]:
        settings, servers = self._files(setup)
        return [
            JsonMember(servers, ("mcpServers", SERVER), {"type": "stdio", **setup.server(self.name)}),
            *hook_json.hook_wires(self.name, settings, setup, EVENTS),
            OwnFile(settings.parent / "commands/world-model.md", SLASH_COMMAND),
        ]

    def stand_in(self, setup: Setup, env: Mapping[str, str] | None = None) -> StandIn:
        settings, servers = self._files(setup)
        return StandIn(read_json(settings, "hooks"), read_json(servers, "mcpServers"), setup.cwd, env, as_text=True)

    def canary(self, setup: Setup) -> str:
        return self.stand_in(setup).canary()

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        files = [cwd / ".claude/settings.local.json", root / ".claude/settings.local.json"]
        files += [cwd / ".claude/settings.json", self.folder(home) / "settings.json"]
        for file in files:
            if disabled := _read(file, _Settings).disable_all_hooks:
                return [f"{file} sets disableAllHooks, so no rule is enforced here."]
            if disabled is False:
                break
        return hook_json.unreadable(files, "utf-8-sig")

    def has_plugin(self, home: Path) -> bool:
        plugins = _read(self.folder(home) / "settings.json", _Settings).enabled_plugins
        return any(enabled for name, enabled in plugins.items() if name.startswith(f"{SERVER}@"))

    def lacks_relay(self, home: Path, cwd: Path, command_lines: Sequence[Sequence[str]]) -> bool:
        if any("--strict-mcp-config" in line for line in command_lines):
            return True
        state = _read(self._state_file(home), _State)
        if SERVER in state.projects.get(str(cwd), _ProjectState()).disabled_mcp_servers:
            return True
        others = (_read(folder / ".mcp.json", _State) for folder in (cwd, *cwd.parents))
        return SERVER not in state.mcp_servers and not any(SERVER in other.mcp_servers for other in others)


RUNTIME = ClaudeCode()
