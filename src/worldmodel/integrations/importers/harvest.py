"""What an importer gathers, with an account of every record that it saw."""

import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.guard.constraints import Rule
from worldmodel.ids import derived_id
from worldmodel.memory.changes import MAX_ITEMS
from worldmodel.memory.dates import read_time
from worldmodel.memory.drafts import MAX_LABEL, MAX_TEXT, fact_from
from worldmodel.memory.facts import (
    EPISODES,
    Assertion,
    Draft,
    Evidence,
    Fact,
    Lifecycle,
    Link,
    Relation,
    Source,
    Verification,
)
from worldmodel.redaction import redact
from worldmodel.text import one_line

R = TypeVar("R", bound=Struct)

LOG = "a log of that tool's own work"
# A record only moves forward, so a later import can tell its news from what the user has done here since.
_PROGRESS: dict[Lifecycle, int] = {"candidate": 0, "accepted": 1, "superseded": 2, "rejected": 2, "archived": 2}


class Account(Struct):
    """What became of the records of one kind."""

    kept: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By reason."""


def when(written: str) -> float | None:
    return read_time(written, "a time")


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    return text and one_line(redact(text), MAX_LABEL)


def text_of(path: Path) -> str:
    """A file that is missing is empty."""
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def find_store(place: Path, usual: str, inside: str) -> Path:
    """The user may name the project, the tool's own folder, or a file in that. `inside` is what the folder holds."""
    for folder in (place / usual, place if place.is_dir() else place.parent):
        if place.exists() and (folder / inside).exists():
            return folder
    raise UserError(f"There is no {usual}/{inside} in {place}. If the store is elsewhere, give its path.")


class Harvest:
    def __init__(self, tool: str, root: str, now: float) -> None:
        self.tool, self.root, self._now = tool, root, now
        self.accounts: defaultdict[str, Account] = defaultdict(Account)
        self.facts: dict[str, Fact] = {}
        self.links: dict[tuple[str, str, str], Link] = {}
        self.rules: list[Rule] = []
        self._ids: dict[str, str] = {}
        self._said: dict[tuple[object, ...], str] = {}

    def skip(self, kind: str, reason: str, count: int = 1) -> None:
        if count:
            self.accounts[kind].skipped[reason] += count

    def take(self, kind: str, rows: Iterable[object], shape: type[R], keep: Callable[[R], str | None]) -> None:
        """Account for each row once. `keep` uses the record, or gives the reason why it does not."""
        for row in rows:
            try:
                given = {k: v for k, v in row.items() if v is not None} if isinstance(row, dict) else row
                reason = keep(msgspec.convert(given, shape, strict=False))
            except (ValueError, UserError) as error:
                reason = f"not usable: {one_line(redact(str(error)), 120)}"
            if reason:
                self.skip(kind, reason)
            else:
                self.accounts[kind].kept += 1

    def agent(self, name: str = "", session: str = "") -> Source:
        """An agent that wrote through that tool."""
        return Source("agent", _label(name)[:60], self.tool, _label(session))

    def files(self, *paths: str) -> tuple[str, ...]:
        """Those that can be the project's, relative to its root."""
        whole = (os.path.normpath(os.path.join(self.root, path)) for path in paths if path)
        return tuple(os.path.relpath(path, self.root) for path in whole if is_within(path, self.root))

    def fact(
        self, name: str, draft: Draft, lifecycle: Lifecycle = "accepted", verification: Verification = "unverified"
    ) -> str | None:
        """Keep it under its name in that store, or give the reason why not. A long text becomes linked parts."""
        if not draft.text.strip():
            return "empty"
        same = draft.text, draft.kind, draft.layer, draft.files, draft.source.role, lifecycle, verification
        if draft.kind not in EPISODES and (first := self._said.get(same)):
            self._ids[name] = first
            return "a repeat of another record"
        parts = [draft.text]
        if len(draft.text) > MAX_TEXT:
            parts = textwrap.wrap(redact(draft.text), MAX_TEXT, expand_tabs=False, replace_whitespace=False)
        made = [self._whole(name, replace(draft, text=part), lifecycle, verification) for part in parts]
        self.facts |= {fact.id: fact for fact in made}
        self._ids[name] = self._said[same] = made[0].id
        for later in made[1:]:
            self._join(Link(later.id, "part_of", made[0].id, made[0].created_at))
        return None

    def _whole(self, name: str, draft: Draft, lifecycle: Lifecycle, verification: Verification) -> Fact:
        """It keeps its dates but ages from today, or what that tool still held would be retired on arrival."""
        origin = Evidence("note", f"imported from {self.tool}: {name}")
        evidence = (Evidence(each.kind, _label(each.ref)) for each in (origin, *draft.evidence))
        bounded = replace(
            draft,
            candidate=lifecycle != "accepted" or verification in ("disputed", "refuted"),
            confidence=min(1.0, max(0.0, draft.confidence)),
            worktree=self.root,
            tags=tuple(tag[:MAX_LABEL] for tag in draft.tags if tag)[:MAX_ITEMS],
            evidence=tuple(each for each in evidence if each.ref)[:MAX_ITEMS],
        )
        fact = fact_from(bounded, self._now)
        affirmed_at = fact.observed_at if draft.layer == "session" else self._now
        return replace(
            fact,
            id=derived_id(self.tool, name, fact.text),
            created_at=fact.observed_at,
            assertions=(Assertion(affirmed_at, draft.source, confidence=bounded.confidence),),
            lifecycle=lifecycle,
            verification="supported" if fact.settled else verification,
            revision=_PROGRESS[lifecycle] + (fact.settled or verification != "unverified"),
        )

    def link(
        self, source: str, relation: Relation, target: str, reason: str = "", at: float | None = None
    ) -> str | None:
        """Join two records by their names, or give the reason why not."""
        start, end = self._ids.get(source), self._ids.get(target)
        if not start or not end or start == end:
            return "an end of it was not imported"
        self._join(Link(start, relation, end, at or self.facts[start].created_at, reason))
        return None

    def _join(self, link: Link) -> None:
        self.links.setdefault((link.source, link.relation, link.target), link)
