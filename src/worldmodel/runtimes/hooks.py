"""The moments at which a runtime calls us, and what we can say, in no runtime's words."""

from typing import Literal

from msgspec import Struct

from worldmodel.guard.actions import Call
from worldmodel.guard.severity import Decision


class Hook(Struct, frozen=True, kw_only=True):
    name: str
    """The runtime's own name for the event."""
    session: str = ""
    cwd: str = ""
    transcript: str = ""
    subagent: str = ""


class SessionStarted(Hook, frozen=True, kw_only=True):
    source: str = "startup"
    """startup, resume, clear or compact."""


class SubagentStarted(Hook, frozen=True, kw_only=True):
    pass


class PromptSubmitted(Hook, frozen=True, kw_only=True):
    prompt: str


class BeforeModel(Hook, frozen=True, kw_only=True):
    """A request is about to go to the model: in some runtimes, the only chance to add context."""


class ToolHook(Hook, frozen=True, kw_only=True):
    tool: str
    calls: tuple[Call, ...]
    call_id: str = ""
    schedules: str = ""
    """A prompt that the call has the runtime send later. Nothing marks it when it comes."""


class BeforeCall(ToolHook, frozen=True, kw_only=True):
    can_ask: bool = False
    """The runtime has a way to ask the user."""
    attended: bool = False
    """As far as we can tell, someone is there to answer."""
    headless: bool = False
    """The agent runs from a script."""


class AfterCall(ToolHook, frozen=True, kw_only=True):
    outcome: Literal["succeeded", "failed", "unknown"]
    output: str = ""
    """What a command printed, or the error."""


class Compacting(Hook, frozen=True, kw_only=True):
    trigger: str = ""


class TurnEnded(Hook, frozen=True, kw_only=True):
    message: str = ""
    sent_back: bool = False
    """A hook has already made this turn go on once."""


class SessionEnded(Hook, frozen=True, kw_only=True):
    pass


class Reply(Struct, frozen=True, kw_only=True):
    """The default is no opinion. There is no way to say "allow"."""

    decision: Decision = "pass"
    reason: str = ""
    """Why a call is denied or asked about."""
    defer: bool = False
    """Instead of asking, suspend a headless run."""
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the user."""
    block: str = ""
    """On a prompt, shown in place of an answer. At the end of a turn, sends the agent back with these words."""

    def joined(self, other: "Reply") -> "Reply":
        firmer = max(self, other, key=lambda reply: ("pass", "warn", "ask", "deny").index(reply.decision))
        return Reply(
            decision=firmer.decision,
            defer=firmer.defer,
            reason=_join(self.reason, other.reason),
            context=_join(self.context, other.context),
            notice=_join(self.notice, other.notice),
            block=_join(self.block, other.block),
        )


def _join(first: str, second: str) -> str:
    return f"{first}\n{second}" if first and second else first or second
