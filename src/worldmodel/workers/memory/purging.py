"""Leaving no byte of something in the state folder: the database, its log, its backups and the search indexes."""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.memory.changes import purged
from worldmodel.memory.facts import Source
from worldmodel.store import days, facts, projects
from worldmodel.store import purge as rows
from worldmodel.store.schema import BACKUPS
from worldmodel.store.sql import Sql
from worldmodel.workers.events import EventLog
from worldmodel.workers.memory.librarian import Librarian

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Writer

EPISODE_DAYS = 90
DELETED_AT_ONCE = 500


async def purge(daemon: Daemon, project: str, ids: Sequence[str], by: Source, change: str = "purged") -> int:
    """Erase facts, in every project that has a copy, and the turns, summaries and events that quote them.

    Only a marker with each id stays. Returns how many facts went.
    """
    await daemon.service(EventLog).flush()
    texts: set[str] = set()

    async def erase(writer: "Writer") -> list[facts.Stored]:
        texts.update(each.fact.text for each in (await facts.by_id(writer.db, project, ids)).values() if each.fact.text)
        gone = await rows.erase(writer.db, ids, texts)
        for _, owner, fact in gone:
            await writer._replace(project=owner).put(purged(fact), change)
        return gone

    gone = await daemon.service(Facts).write(project, by, erase)
    for owner in {each.project for each in gone} - {project, ""}:
        daemon.service(Facts).changed(owner)
    erased = {each.fact.id for each in gone}
    await _scrub(daemon, lambda db: rows.erase(db, erased, texts))
    return len(erased)


async def reset(daemon: Daemon, project: str) -> None:
    async def erase(db: Sql) -> None:
        await rows.erase_project(db, await projects.owned_tables(db), project)

    await daemon.service(EventLog).flush()
    await daemon.store.write(erase)
    daemon.projects.changed(project)
    await _scrub(daemon, erase)


async def delete_spent(daemon: Daemon) -> None:
    """Every session makes turns and handoffs, so these alone do not stay for ever.

    They go in whole batches, because the search index has to be built again afterwards.
    """
    before = await daemon.store.read(lambda db: days.ago(db, EPISODE_DAYS, time.time()))
    while len(ids := await daemon.store.read(lambda db: facts.spent(db, before, DELETED_AT_ONCE))) == DELETED_AT_ONCE:
        await daemon.store.write(partial(rows.delete, ids=ids))
        daemon.service(Librarian).dismiss()


async def _scrub(daemon: Daemon, erase: Callable[[Sql], Awaitable[object]]) -> None:
    await daemon.service(Librarian).erase()
    faults = [await rows.scrub_backup(backup, erase) for backup in sorted((daemon.folder / BACKUPS).glob("*.db"))]
    if not await daemon.store.write(rows.leave_no_trace, transaction=False):
        faults.append(f"another program is reading {daemon.store.path}: close it and run this again")
    if any(faults):
        raise UserError(f"It is erased, but a copy may remain: {'; '.join(filter(None, faults))}.")
