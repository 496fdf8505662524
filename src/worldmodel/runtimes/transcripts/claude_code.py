"""Claude Code's transcripts: rows of API messages, in which a tool's result is a message from the user."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from worldmodel.runtimes.agents.claude_code import RUNTIME
from worldmodel.runtimes.hooks import Hook, PromptSubmitted, TurnEnded
from worldmodel.runtimes.transcripts.base import Entry, rows, seconds
from worldmodel.runtimes.typed import is_typed

# The call never ran, so it is no failure of the command.
_REFUSED = re.compile(
    r"The user doesn't want|<tool_use_error>|PreToolUse:|Permission (?:to use|for this)|Claude requested permissions"
    r"|This (?:Bash )?command (?:requires approval|contains multiple)|.{0,200} was blocked\. For security"
)


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    content: Raw = Raw(b'""')
    is_error: bool | None = False


class _Message(Struct):
    content: str | list[_Block] = ""


class _Origin(Struct):
    kind: str = "human"


class _Row(Struct, rename="camel"):
    type: Literal["user", "assistant"]
    message: _Message
    session_id: str = ""
    cwd: str = ""
    timestamp: datetime | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    origin: _Origin | None = None

    @property
    def is_aside(self) -> bool:
        """Neither the user's words nor an answer to them."""
        flags = self.is_sidechain, self.is_meta, self.is_compact_summary, self.is_api_error_message
        return any(flags) or (self.origin is not None and self.origin.kind != "human")


_row = msgspec.json.Decoder(_Row)
_content = msgspec.json.Decoder(str | list[_Block] | None)


def read(path: str, offset: int = 0, line: int = 1) -> Iterator[Entry]:
    """A turn's reply is the agent's last text in it, which is known only once the turn is over."""
    name = os.path.basename(path).removesuffix(".jsonl")
    pending: dict[str, tuple[_Block, str]] = {}
    reply: Entry | None = None
    for number, start, row in rows(path, _row, offset, line):
        content = row.message.content
        blocks = [_Block("text", content)] if isinstance(content, str) else content
        at, cwd = seconds(row.timestamp), os.path.join("/", row.cwd) if row.cwd else os.getcwd()
        where: dict[str, Any] = {"name": "", "session": row.session_id or name, "cwd": cwd, "transcript": path}
        texts = [] if row.is_aside else [block.text for block in blocks if block.type == "text" and block.text]
        if row.type == "assistant" and texts:
            reply = Entry(number, start, at, TurnEnded(message="\n".join(texts), **where))
        elif typed := list(filter(is_typed, texts)):
            yield from [reply] if reply else []
            yield Entry(number, start, at, PromptSubmitted(prompt="\n".join(typed), **where))
            reply = None
        for block in blocks:
            if block.type == "tool_use":
                pending[block.id] = block, cwd
                reply = reply if row.is_aside else None
            elif (use := pending.pop(block.tool_use_id, None)) and (call := _finished(*use, block, where["session"])):
                yield Entry(number, start, at, call)
    yield from [reply] if reply else []


def _finished(use: _Block, cwd: str, result: _Block, session: str) -> Hook | None:
    try:
        content = _content.decode(result.content) if use.name == "Bash" or result.is_error else ""
        output = content if isinstance(content, str) else "\n".join(block.text for block in content or ())
        event = "PostToolUseFailure" if result.is_error else "PostToolUse"
        call = {"tool_name": use.name, "tool_input": use.input, "tool_use_id": use.id}
        hook = RUNTIME.decode(
            msgspec.json.encode({"hook_event_name": event, "session_id": session, "cwd": cwd} | call), {}
        )
    except ValueError:  # Arguments that the tool itself refused.
        return None
    return replace(hook, output=output) if hook and not (result.is_error and _REFUSED.match(output)) else None
