"""Agent loops that have no hooks."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from worldmodel.guard.severity import Decision
from worldmodel.ipc.request import Request

Name = Annotated[str, Meta(max_length=200)]


class ToolUse(Struct, frozen=True, omit_defaults=True):
    """Arguments are understood by their usual names: command, path, content, old_string, new_string, patch."""

    tool: Name
    arguments: dict[str, Any] = {}
    output: str = ""
    failed: bool = False


class Advice(Struct, frozen=True, omit_defaults=True):
    decision: Decision = "pass"
    reason: str = ""
    """Why the call is stopped or, after a turn, what is left undone."""
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""

    @property
    def stops(self) -> bool:
        return self.decision in ("ask", "deny")


class InLoop(Request[Advice], frozen=True, kw_only=True):
    session_id: Name = ""
    agent: Name = ""
    """When the user's own program calls, whose loop it is. Only then is a prompt taken as the user's word."""


class BeginTurn(InLoop, frozen=True):
    """Report a prompt, and get what the model should know: the facts that bear on it, after the rules if `opening`."""

    prompt: str = ""
    opening: bool = True


class CheckCall(InLoop, frozen=True):
    """Judge a tool call before it runs. Without `can_ask`, a question for the user is a denial."""

    call: ToolUse
    can_ask: bool = False


class ReportCall(InLoop, frozen=True):
    """Report a tool call that has run."""

    call: ToolUse


class ReportTurn(InLoop, frozen=True):
    """Report a finished turn, to be remembered and learned from. Leave out what was reported already."""

    prompt: str = ""
    reply: str = ""
    calls: Annotated[tuple[ToolUse, ...], Meta(max_length=1000)] = ()
