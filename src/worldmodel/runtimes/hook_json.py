"""The hook protocol that Claude Code defined and Codex follows: its payloads, replies and settings."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from worldmodel.guard.actions import Call, UseTool
from worldmodel.hooks_cli import wire
from worldmodel.hooks_cli.replies import Answer
from worldmodel.runtimes import hooks
from worldmodel.runtimes.hooks import Hook, Reply
from worldmodel.runtimes.payload import decode_json
from worldmodel.runtimes.typed import is_typed
from worldmodel.runtimes.wiring.setup import MARK, SERVER, Setup
from worldmodel.runtimes.wiring.wires import JsonItem

# Past about 10,000 characters both programs replace context by a preview.
CONTEXT_LIMIT = 9800
TIMEOUT_SECONDS = 15


class Payload(Struct):
    """Through `mcp_tool`, Claude Code sends every field as text, and a missing one as ""."""

    hook_event_name: str
    session_id: str = ""
    cwd: str = ""
    transcript_path: str | None = ""
    agent_id: str = ""
    permission_mode: str = ""
    tool_name: str = ""
    tool_input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    tool_response: Any = ""
    error: str = ""
    prompt: str = ""
    source: str = "startup"
    trigger: str = ""
    last_assistant_message: str | None = ""
    stop_hook_active: bool | str = False

    def arguments(self, decoder: "msgspec.json.Decoder[Any]") -> Any:
        given = self.tool_input
        return decode_json(decoder, _text.decode(given) or "{}" if memoryview(given)[0] == ord('"') else given)


class _Scheduled(Struct):
    prompt: str = ""


_scheduled = msgspec.json.Decoder(_Scheduled)
_payload = msgspec.json.Decoder(Payload)
_text = msgspec.json.Decoder(str)
_anything = msgspec.json.Decoder()


def read_payload(data: bytes, about: Mapping[str, str]) -> Payload:
    payload = decode_json(_payload, data)
    payload.cwd = payload.cwd or about.get("cwd", "/")
    if not payload.cwd.startswith("/") or "\0" in payload.cwd:
        raise ValueError("its cwd is not an absolute path")
    return payload


def common(payload: Payload) -> dict[str, Any]:
    return {
        "name": payload.hook_event_name,
        "session": payload.session_id,
        "cwd": payload.cwd,
        "transcript": payload.transcript_path or "",
        "subagent": payload.agent_id,
    }


def tool_fields(payload: Payload, calls_of: Callable[[Payload], tuple[Call, ...]]) -> dict[str, Any]:
    calls: tuple[Call, ...]
    if payload.tool_name.startswith("mcp__"):
        server, _, tool = payload.tool_name.removeprefix("mcp__").partition("__")
        arguments = payload.arguments(_anything)
        calls = (UseTool(server, tool, arguments if isinstance(arguments, dict) else {}),)
    else:
        calls = calls_of(payload)
    later = payload.arguments(_scheduled).prompt if payload.tool_name in ("ScheduleWakeup", "CronCreate") else ""
    return {
        "tool": payload.tool_name,
        "call_id": payload.tool_use_id,
        "calls": calls,
        "schedules": later,
        **common(payload),
    }


def session_hook(payload: Payload) -> Hook | None:
    """The events that are not about a tool."""
    match payload.hook_event_name:
        case "SessionStart":
            return hooks.SessionStarted(source=payload.source, **common(payload))
        case "UserPromptSubmit" if not payload.agent_id and is_typed(payload.prompt):
            return hooks.PromptSubmitted(prompt=payload.prompt, **common(payload))
        case "SubagentStart":
            return hooks.SubagentStarted(**common(payload))
        case "PreCompact":
            return hooks.Compacting(trigger=payload.trigger, **common(payload))
        case "Stop":
            sent_back = payload.stop_hook_active in (True, "true")
            return hooks.TurnEnded(message=payload.last_assistant_message or "", sent_back=sent_back, **common(payload))
        case "SessionEnd":
            return hooks.SessionEnded(**common(payload))
    return None


def encode(hook: Hook | None, reply: Reply) -> Answer:
    """No opinion is no output. Codex runs a denied call if the reply has any field that it does not know."""
    said: dict[str, object] = {}
    specific: dict[str, str] = {}
    if reply.decision in ("ask", "deny"):
        specific["permissionDecision"] = "defer" if reply.defer else reply.decision
        specific["permissionDecisionReason"] = reply.reason
    if reply.context and not isinstance(hook, hooks.TurnEnded | hooks.Compacting | hooks.SessionEnded):
        specific["additionalContext"] = reply.context[:CONTEXT_LIMIT]
    if specific and hook:
        said["hookSpecificOutput"] = {"hookEventName": hook.name, **specific}
    if reply.block:
        said |= {"decision": "block", "reason": reply.block}
    if reply.notice:
        said["systemMessage"] = reply.notice
    return 0, msgspec.json.encode(said) if said else b"", b""


def unreadable(files: Iterable[Path], encoding: str) -> list[str]:
    """Both programs skip a file of hooks that is not strict JSON, though we can read and edit it."""
    warnings = []
    for file in dict.fromkeys(files):
        with suppress(OSError):
            if MARK in (text := file.read_text(encoding, "replace")):
                try:
                    json.loads(text)
                except json.JSONDecodeError as error:
                    remedy = f"Remove the comment, trailing comma or byte-order mark at line {error.lineno}."
                    warnings.append(f"{file} is not strict JSON, so its hooks do not run. {remedy}")
    return warnings


def hook_wires(runtime: str, file: Path, setup: Setup, events: Mapping[str, tuple[str, ...]]) -> list[JsonItem]:
    """An event with fields goes to the relay, which is told just those. One with none starts the hook client.

    Neither program sends a session's start or end to an MCP server reliably. The end of a turn takes the same way,
    so that we can speak up in a session that has no relay.
    """
    wires = []
    for event, fields in events.items():
        handler: dict[str, object]
        if fields and setup.hooks == "relay":
            template = {"hook_event_name": event} | {name: f"${{{name}}}" for name in ("session_id", "cwd", *fields)}
            handler = {"type": "mcp_tool", "server": SERVER, "tool": wire.HOOK_TOOL, "input": template}
        else:
            options = ["--relayed=1"] if setup.hooks == "relay" else []
            handler = {"type": "command", "command": setup.hook_command(runtime, *options)}
        timeout = 3 if event == "SessionEnd" else TIMEOUT_SECONDS  # Codex allows no more at the end.
        wires.append(JsonItem(file, ("hooks", event), {"hooks": [handler | {"timeout": timeout}]}))
    return wires
