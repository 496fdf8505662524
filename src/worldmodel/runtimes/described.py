"""A runtime that is described by tables: its events, where its payload keeps things, and its tools."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

from worldmodel.errors import UserError
from worldmodel.guard.actions import Call, Shell, UseTool
from worldmodel.guard.canary import CANARY_COMMAND, CANARY_SESSION
from worldmodel.hooks_cli import replies
from worldmodel.runtimes import hooks
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.hook_json import CONTEXT_LIMIT
from worldmodel.runtimes.hooks import Hook, Reply
from worldmodel.runtimes.rpc import TIMEOUT_SECONDS
from worldmodel.runtimes.tools import Runs, Tool, mcp_calls
from worldmodel.runtimes.typed import is_typed
from worldmodel.runtimes.wiring.setup import MARK, Setup
from worldmodel.runtimes.wiring.wires import JsonItem, read_json

Outcome = Literal["succeeded", "failed", "unknown"]

_SOURCES = ("startup", "resume", "clear", "compact")
_STATUS_LINE = 400
"""How far from the end of a command's output its exit code is looked for."""


class Places(Struct, frozen=True, kw_only=True):
    """Where a payload keeps each thing, as `Fields` reads it. The defaults are Claude Code's."""

    event: str = "hook_event_name"
    session: str = "session_id"
    cwd: str = "cwd"
    file: str = ""
    """A file whose folder stands in for a missing cwd."""
    transcript: str = "transcript_path"
    subagent: str = "agent_id"
    source: str = "source"
    prompt: str = "prompt"
    prompt_words: str = ""
    """A regex for the user's words, where the runtime wraps them."""
    tool: str = "tool_name"
    arguments: str = "tool_input"
    call: str = "tool_use_id"
    mcp_server: str = ""
    mcp_tool: str = ""
    attended: str = "attended"
    output: str = "tool_response"
    error: str = "error"
    exit_code: str = ""
    exit_words: str = ""
    """A regex for the exit code, where only the output tells it."""
    message: str = "last_assistant_message"
    sent_back: str = "stop_hook_active"


class Described(Runtime):
    events: ClassVar[Mapping[str, type[Hook]]]
    tools: ClassVar[Mapping[str, Tool]]
    places = Places()
    mcp_spellings: tuple[str, ...] = ("mcp__{server}__{tool}",)

    def decode(self, payload: bytes, about: Mapping[str, str]) -> Hook | None:
        fields, at = Fields.read(payload), self.places
        event = self.event(fields, about)
        if (kind := self.events.get(event)) is None:
            return None
        cwd = fields.text(at.cwd) or os.path.dirname(fields.text(at.file)) or about.get("cwd", "/")
        if not cwd.startswith("/") or "\0" in cwd:
            raise ValueError("its cwd is not an absolute path")
        subagent = fields.text(at.subagent)
        if kind is hooks.PromptSubmitted and (subagent or not is_typed(self.prompt(fields))):
            kind = hooks.SubagentStarted if subagent else hooks.BeforeModel  # It must not pass as the user's.
        common = {"session": fields.text(at.session), "transcript": fields.text(at.transcript), "subagent": subagent}
        return kind(name=event, cwd=cwd, **common, **self._particulars(kind, fields, cwd))

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        return fields.text(self.places.event)

    def prompt(self, fields: Fields) -> str:
        text = fields.text(self.places.prompt)
        found = re.fullmatch(self.places.prompt_words, text, re.DOTALL) if self.places.prompt_words else None
        return found[1] if found else text

    def _particulars(self, kind: type[Hook], fields: Fields, cwd: str) -> dict[str, Any]:
        at = self.places
        if issubclass(kind, hooks.ToolHook):
            tool = fields.text(at.tool)
            calls = tuple(self.calls(tool, fields, cwd))
            call = {"tool": tool, "calls": calls, "call_id": str(fields.find(at.call) or "")}
            if kind is hooks.BeforeCall:
                if tool in self.tools and not calls:
                    raise ValueError(f"the arguments of {tool} are not those that it is known to take")
                attended = fields.find(at.attended)
                return call | {"can_ask": self.asks and attended is not False, "attended": attended is True}
            outcome, output = self.result(fields, any(isinstance(call, Shell) for call in calls))
            return call | {"outcome": outcome, "output": output}
        if kind is hooks.SessionStarted:
            return {"source": source if (source := fields.text(at.source)) in _SOURCES else "startup"}
        if kind is hooks.PromptSubmitted:
            return {"prompt": self.prompt(fields)}
        if kind is hooks.TurnEnded:
            return {"message": fields.text(at.message), "sent_back": bool(fields.find(at.sent_back))}
        return {}

    def calls(self, tool: str, fields: Fields, cwd: str) -> Sequence[Call]:
        at = self.places
        given = Fields(fields.find(at.arguments))
        if server := fields.text(at.mcp_server):
            return [UseTool(server, fields.text(at.mcp_tool), given.find(".", dict) or {})]
        if tool in self.tools:
            return list(self.tools[tool].calls(given, cwd))
        return [call for spelling in self.mcp_spellings for call in mcp_calls(tool, spelling, given.value)]

    def result(self, fields: Fields, is_command: bool) -> tuple[Outcome, str]:
        at = self.places
        output = fields.text(at.output) if is_command else ""
        code = fields.find(at.exit_code, int)
        if at.exit_words:
            code = int([0, *re.findall(at.exit_words, output[-_STATUS_LINE:])][-1])
        if code or fields.find(at.error):
            return "failed", output or fields.text(at.error)
        return "unknown" if is_command and code is None else "succeeded", output

    def encode(self, hook: Hook | None, reply: Reply) -> replies.Answer:
        stop = reply.reason if reply.decision in ("ask", "deny") else ""
        context, asks = reply.context[:CONTEXT_LIMIT], reply.decision == "ask"
        said = replies.Said(hook.name if hook else "", stop, asks, context, reply.notice, reply.block)
        return replies.answer(self.name, said)

    def carries(self, hook: Hook) -> bool:
        """It depends on the event, whatever we made of it: a subagent's prompt is still a prompt."""
        return issubclass(self.events[hook.name], self.carriers or ())

    def canary(self, setup: Setup) -> str:
        payload = msgspec.json.encode(self.shell_payload(CANARY_COMMAND, str(setup.cwd), CANARY_SESSION))
        try:
            done = subprocess.run(
                self.configured(setup), input=payload, cwd=setup.cwd, capture_output=True, timeout=TIMEOUT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UserError(f"The hook command failed: {error}.") from error
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        if CANARY_COMMAND not in said:
            raise UserError(said[-200:] or "The hooks did not stop a call that is always denied.")
        return f"A test call, `{CANARY_COMMAND}`, was denied through the command that it is configured to run."

    def configured(self, setup: Setup) -> Sequence[str]:
        """The command that its settings, as they are now, run before a tool call."""
        before = self._event_of(hooks.BeforeCall)
        for wire in self.wires(setup):
            if isinstance(wire, JsonItem) and wire.path[-1] == before:
                for item in Fields(read_json(wire.file, wire.path[0])).each(before):
                    for handler in item.each("hooks"):
                        if MARK in (command := handler.text("command bash")):
                            return ["/bin/sh", "-c", command]
        raise UserError(f"No {before} hook of ours is configured.")

    def shell_payload(self, command: str, cwd: str, session: str) -> dict[str, Any]:
        """What it would send before it ran a command."""
        tool, runs = next((name, tool) for name, tool in self.tools.items() if isinstance(tool, Runs))
        at = self.places
        arguments = _placed({runs.each: [command]} if runs.each else {runs.command: command})
        event = self._event_of(hooks.BeforeCall)
        return _placed({at.tool: tool, at.event: event, at.session: session, at.cwd: cwd, at.arguments: arguments})

    def _event_of(self, kind: type[Hook]) -> str:
        return next(name for name, hook in self.events.items() if hook is kind)


def _placed(values: Mapping[str, object]) -> dict[str, Any]:
    """An object with each value at the first of its places."""
    whole: dict[str, Any] = {}
    for places, value in values.items():
        path = places.partition(" ")[0].split(".")
        if path[-1] == "0":
            path, value = path[:-1], [value]
        inner = whole
        for step in path[:-1]:
            inner = inner.setdefault(step, {})
        inner[path[-1]] = value
    return whole


def moved(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser()


def setting(file: Path, place: str) -> Any:
    """A value in a JSON file, or None. That a file cannot be read is reported elsewhere."""
    key, _, rest = place.partition(".")
    try:
        return Fields(read_json(file, key)).find(rest or ".")
    except UserError:
        return None
