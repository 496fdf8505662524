"""Constraints, overrides and dry runs."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from worldmodel.guard.overrides import Scope
from worldmodel.guard.severity import Decision, Severity
from worldmodel.guard.verdict import Reason
from worldmodel.ipc.request import Done, Request

Text = Annotated[str, Meta(max_length=10_000)]


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A constraint, or a line of an instruction file that did not become one."""

    status: Literal["enforced", "advice", "broken", "muted"]
    text: str
    source: str
    origin: str
    id: str = ""
    file: str = ""
    line: int = 0
    severity: Severity | None = None
    asks: bool = False
    how: str = ""
    """What it stops."""
    why: str = ""
    """Why it is not enforced."""
    instead: str = ""
    violations: int = 0
    exceptions: tuple[str, ...] = ()
    """The commands and files that the user has exempted."""


class Entries(Struct, frozen=True):
    constraints: list[Entry]
    left_out: int = 0


class GetConstraints(Request[Entries], frozen=True):
    """The rules enforced in this project, with those of file_path's folder."""

    file_path: Text = ""


class GetAgentsMdConstraints(Request[Entries], frozen=True):
    """Each directive of the instruction files, as enforced (and how), advice, or broken (and why)."""


class ListConstraints(Request[Entries], frozen=True):
    """Every line of every instruction file, and every stored constraint."""

    builtin: bool = False


class AddConstraint(Request[Entries], frozen=True):
    """Add a constraint from a sentence, or from the keys of a declaration."""

    text: Text = ""
    declaration: dict[str, Any] = field(default_factory=dict)
    everywhere: bool = False
    """In all the user's projects."""


class RemoveConstraint(Request[Done], frozen=True):
    """Remove a stored constraint."""

    id: Text


class LiftConstraint(Request[Done], frozen=True):
    """Lift a constraint for one call, a session or a time, or mute it for good."""

    id: Text
    scope: Scope = "once"
    seconds: Annotated[float, Meta(ge=0, le=366 * 86400)] = 0


class NarrowConstraint(Request[Done], frozen=True):
    """Exempt one command, in which `*` stands for anything, or the files that fit one glob, from a constraint."""

    id: Text
    command: Text = ""
    path: Text = ""


class RestoreConstraint(Request[Done], frozen=True):
    """End a constraint's overrides and unmute it."""

    id: Text


class Revision(Struct, frozen=True):
    at: float
    change: str
    author: str


class Revisions(Struct, frozen=True):
    history: list[Revision]


class GetConstraintHistory(Request[Revisions], frozen=True):
    """All that has happened to a constraint."""

    id: Text


class Validation(Struct, frozen=True):
    decision: Decision
    reasons: tuple[Reason, ...]
    actions: list[str]
    """What the call was read as doing."""
    lint: list[str] = []
    notes: list[str] = []
    """For the user, why rules that seem to be about the command do not stop it."""


class ValidateChange(Request[Validation], frozen=True):
    """Dry run: would this command, or this change to a file, break a rule? Nothing is run or counted."""

    command: str = ""
    file_path: Text = ""
    proposed_content: str | None = None
    change_type: Literal["edit", "create", "delete", "read"] = "edit"
