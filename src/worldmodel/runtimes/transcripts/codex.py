"""Codex's rollouts. Recent ones record each finished item; older ones have only the model's calls and their outputs."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct

from worldmodel.guard.actions import Call, Delete, Patch, Shell, Write
from worldmodel.runtimes.hooks import AfterCall, Hook, PromptSubmitted, TurnEnded
from worldmodel.runtimes.payload import absolute
from worldmodel.runtimes.transcripts.base import Entry, rows, seconds
from worldmodel.runtimes.typed import is_typed

_EXIT_CODE = re.compile(r'(?:^Exit code:|^Process exited with code|"exit_code":) ?(-?\d+)', re.MULTILINE)


class _Part(Struct):
    type: str = ""
    text: str = ""


class _Item(Struct):
    type: str
    id: str = ""
    content: list[_Part] = []
    command: list[str] = []
    cwd: str = ""
    aggregated_output: str | None = ""
    exit_code: int | None = None
    status: str = ""
    changes: dict[str, _Part] = {}


class _Payload(Struct):
    type: str = ""
    id: str | None = ""
    session_id: str = ""
    cwd: str = ""
    source: Raw = Raw(b'""')
    history_mode: str = ""
    item: _Item | None = None
    message: str = ""
    name: str = ""
    call_id: str = ""
    arguments: str = ""
    input: str = ""
    output: str = ""


class _Row(Struct):
    type: Literal["session_meta", "turn_context", "event_msg", "response_item"]
    payload: _Payload
    timestamp: datetime | None = None


class _Arguments(Struct):
    cmd: str = ""
    command: str | list[str] = ""
    workdir: str | None = ""


_row = msgspec.json.Decoder(_Row)


def read(path: str, offset: int = 0, line: int = 1) -> Iterator[Entry]:
    meta = next((row.fields.payload for row in rows(path, _row)), _Payload())
    is_subagent, has_items = b"subagent" in bytes(meta.source), meta.history_mode == "paginated"
    where: dict[str, Any] = {
        "name": "",
        "session": meta.session_id or meta.id or "",
        "cwd": meta.cwd,
        "transcript": path,
    }
    pending: dict[str, _Payload] = {}
    reply: Entry | None = None
    for number, start, row in rows(path, _row, offset, line):
        payload = row.payload
        if row.type == "turn_context" and payload.cwd:
            where["cwd"] = payload.cwd
        hook = _from_item(payload.item, where) if has_items else _from_call(payload, pending, where)
        if hook is None or (is_subagent and not isinstance(hook, AfterCall)):
            continue
        entry = Entry(number, start, seconds(row.timestamp), hook)
        if isinstance(hook, PromptSubmitted) and reply:
            yield reply
        reply = entry if isinstance(hook, TurnEnded) else None
        yield from [] if reply else [entry]
    yield from [reply] if reply else []


def _said(by_user: bool, text: str, where: dict[str, Any]) -> Hook | None:
    if not by_user:
        return TurnEnded(message=text, **where)
    return PromptSubmitted(prompt=text, **where) if is_typed(text) else None


def _script(argv: list[str]) -> str:
    return argv[2] if len(argv) == 3 and argv[1] in ("-lc", "-c") else shlex.join(argv)


def _ended(call: Call, id: str, code: int | None, output: str, where: dict[str, Any]) -> AfterCall:
    outcome: Literal["unknown", "failed", "succeeded"] = (
        "unknown" if code is None else "failed" if code else "succeeded"
    )
    tool, place = ("Bash", {"cwd": call.cwd}) if isinstance(call, Shell) else ("apply_patch", {})
    return AfterCall(tool=tool, call_id=id, calls=(call,), outcome=outcome, output=output, **where | place)


def _from_item(item: _Item | None, where: dict[str, Any]) -> Hook | None:
    match item:
        case _Item(type="UserMessage" | "AgentMessage"):
            return _said(item.type == "UserMessage", "\n".join(part.text for part in item.content), where)
        case _Item(type="CommandExecution", status="completed" | "failed"):
            shell = Shell(_script(item.command), unquote(item.cwd.removeprefix("file://")) or where["cwd"])
            return _ended(shell, item.id, item.exit_code, item.aggregated_output or "", where)
        case _Item(type="FileChange", status="completed"):
            calls = tuple((Delete if how.type == "delete" else Write)(path) for path, how in item.changes.items())
            return AfterCall(tool="apply_patch", call_id=item.id, calls=calls, outcome="succeeded", **where)
    return None


def _from_call(payload: _Payload, pending: dict[str, _Payload], where: dict[str, Any]) -> Hook | None:
    if payload.type in ("user_message", "agent_message"):
        return _said(payload.type == "user_message", payload.message, where)
    if payload.name in ("shell", "shell_command", "exec_command", "apply_patch"):
        pending[payload.call_id] = payload
    elif asked := pending.pop(payload.call_id, None) if payload.type.endswith("_output") else None:
        code, output = _EXIT_CODE.search(payload.output), payload.output.partition("Output:\n")[2] or payload.output
        with suppress(ValueError):
            output = msgspec.json.decode(output, type=_Payload).output
        with suppress(ValueError):
            return _ended(_call(asked, where["cwd"]), asked.call_id, int(code[1]) if code else None, output, where)
    return None


def _call(asked: _Payload, cwd: str) -> Call:
    if asked.name == "apply_patch":
        return Patch(asked.input, cwd)
    given = msgspec.json.decode(asked.arguments, type=_Arguments)
    command = _script(given.command) if isinstance(given.command, list) else given.cmd or given.command
    return Shell(command, absolute(given.workdir, cwd) if given.workdir else cwd)
