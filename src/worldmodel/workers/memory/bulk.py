"""Storing many facts at once: imports, transcripts and a team's changes. Load this with `daemon.core.load`.

A worker process prepares each part and one transaction stores it, so other writes get their turns. All of it is safe
to repeat: what is there already is not added again.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import anyio
import msgspec

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.ipc.messages.memory import Imported
from worldmodel.memory import changes
from worldmodel.memory.facts import USER, Draft, Fact, Link, Source
from worldmodel.memory.search import Search
from worldmodel.store import facts as rows
from worldmodel.store import links
from worldmodel.store.sql import Sql
from worldmodel.workers.memory import files
from worldmodel.workers.memory.examiner import Examiner
from worldmodel.workers.memory.intake import Order, Prepared, prepare_encoded
from worldmodel.workers.memory.purging import purge
from worldmodel.workers.memory.writes import Writer
from worldmodel.workers.processes import in_process

EXAMINED_AT_ONCE = 5000
"""An import of up to this many facts returns with its contradictions flagged."""
INDEXED_EVERY = 10
"""Parts. The librarian indexes on another core while the rest of a file is read."""


class Bulk:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._facts = daemon, daemon.service(Facts)
        self._one_part_at_a_time = anyio.Lock()  # A part is compared with what the last one stored.

    async def store(
        self, project: str, items: Sequence[Draft | Fact | Link], by: Source, change: str = "imported"
    ) -> tuple[Imported, list[str]]:
        """Returns the counts, and each draft's fact's id. The journal names each change `change`.

        Drafts are recorded. Whole facts are merged with ours of the same id, and links with ours of the same ends,
        with the same result in any order. A whole fact with no text purges ours.
        """
        total, ids = Imported(), []
        for start in range(0, len(items), files.LINES_A_PART):
            part = items[start : start + files.LINES_A_PART]
            groups = [[item for item in part if isinstance(item, kind)] for kind in (Draft, Fact, Link)]
            job = partial(prepare_encoded, encoded=msgspec.msgpack.encode(groups))
            counts, prepared = await self.store_part(project, job, by, change)
            total += counts
            ids += prepared.ids
        self._daemon.service(Examiner).wake()
        return total, ids

    async def import_file(self, project: str, path: str) -> Imported:
        total = Imported()
        index = partial(self._facts.search, Search(project=project, text=""))
        for number, part in enumerate(await in_process(files.survey, path), 1):
            job = partial(files.prepare_part, path=path, part=part)
            total += (await self.store_part(project, job, USER, "imported"))[0]
            if number % INDEXED_EVERY == 0:
                self._daemon.supervisor.spawn("index an import", index)
        examiner = self._daemon.service(Examiner)
        if total.added <= EXAMINED_AT_ONCE:
            await examiner.examine(total.added)
        else:
            await index()
        examiner.wake()
        return total

    async def reconcile(self, project: str) -> int:
        """Compare the facts that a merge has brought together. Returns how many were repeats."""
        repeats = 0
        for id_ in await self._daemon.store.read(lambda db: rows.twins(db, project)):
            repeats += await self._facts.write(project, USER, partial(Writer.fold, id=id_))
        await self._daemon.service(Examiner).examine(EXAMINED_AT_ONCE)
        return repeats

    async def store_part(
        self,
        project: str,
        prepare: Callable[[Order], Prepared],
        by: Source,
        change: str,
        along: Callable[[Sql, Prepared], Awaitable[None]] | None = None,
    ) -> tuple[Imported, Prepared]:
        """`prepare` runs in a worker process, and `along` in the transaction that stores its result."""

        async def apply(writer: Writer) -> None:
            await _apply(prepared, change, writer)
            if along:
                await along(writer.db, prepared)

        async with self._one_part_at_a_time:
            order = Order(self._daemon.store.path, project, time.time(), self._facts.redacts_contacts)
            prepared = await in_process(prepare, order)
            await self._facts.write(project, by, apply)
        if erased := [fact.id for fact in prepared.copies if not fact.text]:
            await purge(self._daemon, project, erased, by, change)
        changed = len(prepared.repeats) + len(prepared.copies)
        return Imported(prepared.added, changed, prepared.known, len(prepared.links)), prepared


async def _apply(prepared: Prepared, change: str, writer: Writer) -> None:
    db, project = writer.db, writer.project
    await rows.save(db, prepared.rows, change, writer.now, str(writer.by))
    for fact in prepared.repeats:
        await writer.absorb(fact)
    for theirs in prepared.copies:
        if theirs.text and (ours := (await rows.by_id(db, project, [theirs.id])).get(theirs.id)):
            if theirs.forgotten and not ours.fact.forgotten:
                await writer.forget(theirs.id)  # With the turns here that quote it.
            await writer.put(changes.merged(ours.fact, theirs), change)
    for link in prepared.links:
        ends = (await rows.by_id(db, project, [link.source, link.target])).values()
        if all(end.fact.text for end in ends):
            owner = "" if len(ends) == 2 and not any(end.project for end in ends) else project
            await links.save(db, owner, [link], writer.now, str(writer.by), change)
