"""Taking in a page of the team's log."""

import time
from collections.abc import Sequence
from functools import partial

import anyio
from msgspec.structs import replace

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.constraints import Constraints, new_constraint
from worldmodel.daemon.services.facts import Facts
from worldmodel.guard.constraints import Constraint, Origin
from worldmodel.guard.snapshot import Snapshot
from worldmodel.memory.changes import corroborated
from worldmodel.memory.drafts import original_of
from worldmodel.memory.facts import Fact, Link, Source
from worldmodel.store import facts, teams
from worldmodel.store.sql import Sql
from worldmodel.store.team_server import Page
from worldmodel.store.teams import SYNCED, Membership
from worldmodel.team.sharing import SharedRule
from worldmodel.text import one_line
from worldmodel.workers.memory.bulk import EXAMINED_AT_ONCE, Bulk
from worldmodel.workers.memory.examiner import Examiner
from worldmodel.workers.memory.intake import Prepared
from worldmodel.workers.memory.writes import Writer
from worldmodel.workers.team.parcels import readable, unpack

TEAM = Source("worker", "team")
FOLDED_AT_ONCE = 50


def _vetted(shared: SharedRule) -> SharedRule:
    """A rule that cannot be built would take the project's other stored constraints down with it."""
    if shared.rule is None:
        return shared
    constraint = new_constraint(shared.rule, Origin("team"))
    Snapshot([constraint])
    return replace(shared, rule=constraint.rule, author=one_line(shared.author, 100))


def _last_words(lines: str) -> list[SharedRule]:
    return list({each.code: each for each in readable(lines, SharedRule, _vetted)}.values())


async def adopt_constraints(daemon: Daemon, member: Membership, lines: str) -> int:
    """Returns how many came, changed or went. Only codes of the team's own form are ever touched."""
    if not lines:
        return 0
    project, stored, now = member.project, daemon.service(Constraints), time.time()
    words = await anyio.to_thread.run_sync(_last_words, lines)
    machine = await daemon.store.read(teams.machine)
    ours = await daemon.store.read(lambda db: teams.marked(db, project, (each.id for each in words)))
    new, gone = [], []
    for each in words:
        held = stored.of(project).get(each.code)
        if each.rule is None or (each.machine == machine and each.id in ours):
            gone += [each] * bool(held)
        elif held != (
            constraint := Constraint(id=each.code, rule=each.rule, origin=Origin("team", author=each.author))
        ):
            new.append(constraint)
    for author in {constraint.origin.author for constraint in new}:
        await stored.put(project, [each for each in new if each.origin.author == author], now, author)
    for each in gone:
        await stored.remove(project, each.code, now, one_line(each.author, 100))
    await stored.snapshot(project)
    return len(new) + len(gone)


async def store_facts(daemon: Daemon, member: Membership, page: Page) -> int:
    """Returns how many facts and links were news."""
    if not (page.facts or page.links):
        return 0

    async def mark(db: Sql, prepared: Prepared) -> None:
        await teams.mark(db, member.project, prepared.ids)

    job = partial(unpack, name=member.name, fact_lines=page.facts, link_lines=page.links)
    counts, prepared = await daemon.service(Bulk).store_part(member.project, job, TEAM, SYNCED, along=mark)
    twins = await daemon.store.read(lambda db: teams.twins(db, member.project, prepared.ids))
    for start in range(0, len(twins), FOLDED_AT_ONCE):
        await daemon.service(Facts).write(member.project, TEAM, partial(_fold, twins[start : start + FOLDED_AT_ONCE]))
    return counts.added + len(prepared.copies) + len(prepared.links)


async def compare(daemon: Daemon, project: str) -> None:
    """Bring to light what teammates decided in opposite ways without knowing of each other."""
    if await daemon.store.read(partial(teams.crossed, project=project)):
        await daemon.service(Facts).write(project, TEAM, _reopen)
    daemon.service(Examiner).wake()


async def finish_comparing(daemon: Daemon) -> None:
    """As after an import, a caller waits for the contradictions of a small load and not for those of a large one."""
    if (left := await daemon.store.read(facts.count_unexamined)) <= EXAMINED_AT_ONCE:
        await daemon.service(Examiner).examine(left)


async def _reopen(writer: Writer) -> None:
    """Each kept the fact that the other dropped, which would lose both. They stand again, as a contradiction."""
    for one, other in await teams.crossed(writer.db, writer.project):
        pair = await _in_order(writer, [one, other])
        if len(pair) == 2 and all(fact.lifecycle == "superseded" and not fact.forgotten for fact in pair):
            earlier, later = pair
            await writer.link(Link(one, "supersedes", other, dismissed=True))
            await writer.link(Link(other, "supersedes", one, dismissed=True))
            await writer.link(Link(later.id, "contradicts", earlier.id, reason="teammates chose differently"))
            for fact in pair:
                await writer.update(fact, replace(fact, lifecycle="accepted", valid_until=None), "reopened")


async def _fold(pairs: Sequence[tuple[str, str]], writer: Writer) -> None:
    """Two people said the same thing. On every replica it is the earlier fact that stays, with both as its sources."""
    for ids in pairs:
        pair = await _in_order(writer, ids)
        if len(pair) == 2 and all(fact.current for fact in pair) and original_of(pair[1], pair[:1]):
            earlier, later = pair
            await writer.update(earlier, corroborated(earlier, later), "corroborated")
            await writer.update(later, replace(later, lifecycle="superseded"), "superseded")


async def _in_order(writer: Writer, ids: Sequence[str]) -> list[Fact]:
    found = (await facts.by_id(writer.db, writer.project, ids)).values()
    return sorted((each.fact for each in found), key=lambda fact: (fact.created_at, fact.id))
