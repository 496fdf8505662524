"""What a client says by itself, when the daemon cannot be asked. It never stays silent."""

import os
import re
import tomllib
from contextlib import suppress

from worldmodel.hooks_cli import launch, replies
from worldmodel.hooks_cli.replies import Answer, Said
from worldmodel.hooks_cli.spooling import spool_in_background
from worldmodel.hooks_cli.wire import MODE

WAIT_SECONDS = 3.0

_EVENT_FIELDS = ("hook_event_name", "hookEventName", "agent_action_name", "hookName")
_BEFORE_A_CALL = re.compile(r"[Pp]reToolUse|BeforeTool|before(Shell|MCP|Read)\w+|pre_(tool|run|write|read|mcp)_\w+")


def settings(folder: str) -> tuple[float, bool]:
    """`wait_seconds` and `fail_closed`. The daemon reports a faulty file; here it means the defaults."""
    with (
        suppress(OSError, ValueError, AttributeError),
        open(f"{folder}/{launch.CONFIG}", encoding="utf-8-sig") as file,
    ):
        section = tomllib.loads(file.read()).get("client", {})
        seconds = section.get("wait_seconds")
        is_usable = type(seconds) in (int, float) and seconds > 0
        return seconds if is_usable else WAIT_SECONDS, section.get("fail_closed") is True
    return WAIT_SECONDS, False


def unavailable(folder: str, runtime: str, payload: bytes, why: str) -> Answer:
    message = f"worldmodel could not check this: {why}. Run `worldmodel doctor`."
    paused = _is_paused(folder)
    runtime, event = replies.sender(runtime, payload), _event_name(payload)
    if not paused and not _BEFORE_A_CALL.fullmatch(event):
        spool_in_background(folder, runtime, payload)
    return _answer(runtime, event, message, "deny" if settings(folder)[1] and not paused else "")


def oversized(folder: str, runtime: str, payload: bytes, limit: int) -> Answer:
    message = f"worldmodel cannot check an input of more than {limit >> 20} MB."
    runtime, event = replies.sender(runtime, payload), _event_name(payload)
    if _is_paused(folder):
        return _answer(runtime, event, message, "")
    return _answer(runtime, event, message, "ask" if runtime == "claude-code" else "deny")


def _is_paused(folder: str) -> bool:
    with suppress(OSError):
        folder = launch.working_folder(folder)
    return os.path.exists(f"{folder}/{MODE}")


def _answer(runtime: str, event: str, message: str, decision: str) -> Answer:
    """Only a tool call is ever stopped: a prompt always goes through."""
    stop = message if decision and _BEFORE_A_CALL.fullmatch(event) else ""
    return replies.answer(runtime, Said(event, stop, asks=bool(stop) and decision == "ask", notice=message))


def _event_name(payload: bytes) -> str:
    """Antigravity names no event, nor does Copilot in one of its two forms. Cline's scripts have two names."""
    fields = replies.fields_of(payload)
    name = next((str(fields[key]) for key in _EVENT_FIELDS if key in fields), "")
    is_call = not {"toolCall", "tool_call", "toolName", "preToolUse"}.isdisjoint(fields)
    return "PreToolUse" if is_call and {"toolResult", "error"}.isdisjoint(fields) else name
