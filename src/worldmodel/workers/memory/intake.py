"""Preparing many facts at once, in a worker process. The daemon only hands the result to SQLite."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worldmodel.memory import changes
from worldmodel.memory.drafts import cleaned, fact_from, fingerprint, label, original_of
from worldmodel.memory.facts import Draft, Fact, Link
from worldmodel.memory.rivals import can_conflict
from worldmodel.store import facts
from worldmodel.store.direct import read_directly
from worldmodel.store.sql import Sql, to_json


class Order(Struct, frozen=True):
    database: Path
    project: str
    now: float
    contacts: bool
    """Whether to redact them."""


class Prepared(Struct, frozen=True):
    rows: str
    """The new facts, for `facts.save`."""
    added: int
    known: int
    repeats: list[Fact]
    """Drafts that add something to a stored fact. These and the copies are applied inside a transaction."""
    copies: list[Fact]
    """Other versions of stored facts."""
    links: list[Link]
    ids: list[str]
    """For each draft, the fact that stands for it."""


async def _prepare(db: Sql, order: Order, said: list[Fact], whole: list[Fact], links: list[Link]) -> Prepared:
    marks = [fingerprint(fact) for fact in said]
    stored = await facts.by_fingerprint(db, order.project, marks)
    new: dict[str, tuple[Fact, int]] = {}
    repeats, copies, ids = [], [], []
    for fact, mark in zip(said, marks, strict=True):
        if (old := original_of(fact, stored.get(mark, ()))) is None:
            new[fact.id] = fact, mark
            stored.setdefault(mark, []).insert(0, fact)
        elif old.id in new:
            new[old.id] = changes.corroborated(new[old.id][0], fact), mark
        elif changes.is_news(old, fact):
            repeats.append(fact)
        ids.append((old or fact).id)
    ours = await facts.by_id(db, order.project, (fact.id for fact in whole))
    for fact in whole:
        if fact.id in new:
            fact = changes.merged(new[fact.id][0], fact)
        if fact.id not in ours:
            new[fact.id] = fact, fingerprint(fact)
        elif changes.merged(ours[fact.id].fact, fact) != ours[fact.id].fact:
            copies.append(fact)
    rows = [facts.row(facts.owner(order.project, f), f, mark, examined=not can_conflict(f)) for f, mark in new.values()]
    known = len(said) + len(whole) - len(new) - len(repeats) - len(copies)
    return Prepared(to_json(rows), len(new), known, repeats, copies, links, ids)


def prepare(order: Order, items: Iterable[Draft | Fact | Link]) -> Prepared:
    said, whole, links = [], [], []
    for item in items:
        if isinstance(item, Link):
            links.append(replace(item, reason=label(item.reason, contacts=order.contacts)))
        elif isinstance(item, Draft):
            said.append(fact_from(item, order.now, contacts=order.contacts))
        else:
            whole.append(cleaned(item, contacts=order.contacts) if item.text else changes.purged(item))
    return prepare_clean(order, said, whole, links)


def prepare_clean(order: Order, said: list[Fact], whole: list[Fact], links: list[Link]) -> Prepared:
    """For what is bounded and redacted already."""
    return read_directly(order.database, lambda db: _prepare(db, order, said, whole, links))


def prepare_encoded(order: Order, encoded: bytes) -> Prepared:
    """msgspec encodes structs many times faster than pickle, and that time is spent on the event loop."""
    drafts, whole, links = msgspec.msgpack.decode(encoded, type=tuple[list[Draft], list[Fact], list[Link]])
    return prepare(order, [*drafts, *whole, *links])
