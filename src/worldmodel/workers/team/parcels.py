"""Packing this machine's news for the server, and unpacking the team's. Large loads run in a worker process."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.guard.rulebook import CODE_LENGTH
from worldmodel.memory.changes import purged
from worldmodel.memory.drafts import label
from worldmodel.memory.facts import Fact, Link
from worldmodel.store import facts, teams
from worldmodel.store.direct import read_directly
from worldmodel.store.sql import Sql, to_json
from worldmodel.store.teams import Membership, News
from worldmodel.team.sharing import Entry, SharedRule, incoming, is_own, may_travel, outgoing, travels_unasked
from worldmodel.workers.memory.intake import Order, Prepared, prepare_clean

T = TypeVar("T")


class Parcel(NamedTuple):
    entries: str
    """A JSON list of `Entry`, or nothing."""
    newly_shared: list[str]
    withdrawn: list[str]


class Holdings(Struct):
    """A project's facts, by whether they travel."""

    shared: int
    private: list[str]
    """Those that wait for `team share`."""


async def pack(db: Sql, member: Membership, news: News) -> Parcel:
    """Things are sent as they are now, so what was added and purged between two syncs never leaves."""
    project = member.project
    known = await teams.marked(db, project, news.changes)
    changed = {id_: each.fact for id_, each in (await facts.by_id(db, project, news.changes)).items() if each.project}
    going = {id_: fact for id_, fact in changed.items() if id_ in known or travels_unasked(fact)}
    entries = [
        Entry("fact", id_, to_json(outgoing(fact, member.name))) if fact.text else Entry("purge", id_, to_json(fact))
        for id_, fact in going.items()
    ]
    links = await teams.links(db, project, going)
    ends = going.keys() | await teams.marked(db, project, {end for link in links for end in (link.source, link.target)})
    entries += [Entry("link", k.source, to_json(k), k.target) for k in links if {k.source, k.target} <= ends]
    codes = [id_ for id_ in known - changed.keys() if len(id_) == CODE_LENGTH]
    rules = {id_: each.rule for id_, each in (await teams.constraints(db, project, codes)).items() if is_own(each)}
    for id_ in codes:
        shared = SharedRule(await teams.machine(db), id_, member.name, news.changes[id_], rules.get(id_))
        entries.append(Entry("constraint", shared.code, to_json(shared)))
    return Parcel(to_json(entries) if entries else "", list(going.keys() - known), list(set(codes) - rules.keys()))


def pack_directly(database: Path, member: Membership, news: News) -> Parcel:
    return read_directly(database, lambda db: pack(db, member, news))


def holdings(database: Path, project: str) -> Holdings:
    async def count(db: Sql) -> Holdings:
        found, number = Holdings(0, []), 0
        while page := await facts.after(db, project, number, 2000):
            able = [each.fact for each in page if may_travel(each.fact)]
            known = await teams.marked(db, project, (fact.id for fact in able))
            private = [fact for fact in able if fact.id not in known and not travels_unasked(fact)]
            found.shared += len(able) - len(private)
            found.private += [fact.id for fact in private if fact.current]
            number = page[-1].number
        return found

    return read_directly(database, count)


def readable(lines: str, kind: type[T], admit: Callable[[T], T]) -> Iterator[T]:
    """An entry that is refused is skipped: one bad row must not stop every member's sync for good."""
    decode = msgspec.json.Decoder(kind).decode
    for line in filter(None, lines.split("\n")):
        with suppress(UserError, ValueError, LookupError, RecursionError):
            yield admit(decode(line))


def unpack(order: Order, name: str, fact_lines: str, link_lines: str) -> Prepared:
    """`Prepared.ids` are those of all the facts, news or not."""

    def admit_fact(fact: Fact) -> Fact:
        return incoming(fact, name, contacts=order.contacts) if fact.text else purged(fact)

    def admit_link(link: Link) -> Link:
        return replace(link, reason=label(link.reason, contacts=order.contacts))

    whole = list(readable(fact_lines, Fact, admit_fact))
    links = list(readable(link_lines, Link, admit_link))
    return replace(prepare_clean(order, [], whole, links), ids=[fact.id for fact in whole])
