"""What may leave this machine, and how it is spelled on the way out and on the way in.

Locally the user has no name. They get theirs as a fact leaves, and lose it as one comes back.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.guard.constraints import Constraint, Rule
from worldmodel.guard.rulebook import CODE_LENGTH
from worldmodel.ids import derived_id
from worldmodel.memory.drafts import cleaned
from worldmodel.memory.facts import USER, Fact, Source

_LOCAL_EVIDENCE = ("transcript", "event")


class Entry(Struct, frozen=True, gc=False):
    """One row of the server's log: the whole of something, as one member had it."""

    kind: Literal["fact", "purge", "link", "constraint"]
    subject: str
    body: str
    target: str = ""
    """A link's other end."""


class SharedRule(Struct, frozen=True):
    """Only the machine that shared a constraint speaks of it, so the last word in the log holds."""

    machine: str
    id: str
    author: str
    change: str
    """The journal's id for it, which tells sharing again from a replay."""
    rule: Rule | None
    """None withdraws it."""

    @property
    def code(self) -> str:
        """Longer than the code of any rule of the user's, so that it can never take the place of one."""
        return "t" + derived_id(self.machine, self.id, length=CODE_LENGTH)


def may_travel(fact: Fact) -> bool:
    return fact.layer == "project" and fact.kind != "turn" and fact.lifecycle != "candidate" and not fact.forgotten


def travels_unasked(fact: Fact) -> bool:
    """A preference that was overheard in a prompt is as personal as a learned constraint.

    A person's fact goes even if they came to doubt it while offline, as it would have gone before that if online.
    """
    doubted = fact.author.role == "user" and fact.verification in ("disputed", "refuted")
    overheard = bool(fact.session) and "preferences" in fact.tags
    return (fact.settled or (doubted and fact.lifecycle == "accepted")) and not overheard and may_travel(fact)


def is_own(constraint: Constraint) -> bool:
    """The user added it, said it or accepted it."""
    source = constraint.origin.source
    return source in ("user", "correction") or (source == "proposal" and constraint.rule.severity != "advisory")


def _renamed(fact: Fact, old: Source, new: Source) -> Fact:
    assertions = tuple(
        replace(each, source=replace(each.source, name=new.name)) if each.source.identity == old.identity else each
        for each in fact.assertions
    )
    confirmer = str(new) if fact.confirmed_by == str(old) else fact.confirmed_by
    return replace(fact, assertions=assertions, confirmed_by=confirmer)


def outgoing(fact: Fact, name: str) -> Fact:
    """Staleness is about one checkout, and transcripts and events can be read only here."""
    evidence = tuple(each for each in fact.evidence if each.kind not in _LOCAL_EVIDENCE)
    return replace(_renamed(fact, USER, Source("user", name)), evidence=evidence, stale="")


def incoming(fact: Fact, name: str, *, contacts: bool) -> Fact:
    """Raises `UserError` for what no member would have sent."""
    is_nameless = any(each.source.identity == USER.identity for each in fact.assertions)
    if fact.layer != "project" or fact.kind == "turn" or is_nameless:
        raise UserError("Only project facts with named authors are shared.")
    return cleaned(_renamed(fact, Source("user", name), USER), contacts=contacts)
