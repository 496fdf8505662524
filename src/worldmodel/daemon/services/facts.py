"""Facts as a service: the one way for any feature to record, change, link and find them.

Every text is redacted here, and every change is journalled. A project sees its own facts and the user layer's.
"""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import anyio

from worldmodel.belief.credibility import TrackRecord
from worldmodel.belief.odds import BeliefSettings
from worldmodel.config import PrivacySettings, section
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon, load
from worldmodel.ipc.messages.memory import FactView, FactViews, Selection
from worldmodel.memory.facts import USER, Draft, Fact, Link, Source
from worldmodel.memory.search import Search
from worldmodel.memory.standing import MemorySettings, Standing
from worldmodel.memory.views import view
from worldmodel.store import fact_counts, links, views
from worldmodel.store import facts as rows
from worldmodel.workers.memory.librarian import Librarian

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Outcome, Writer

T = TypeVar("T")


section("memory", MemorySettings)
section("belief", BeliefSettings)


class Told:
    """Which facts one session has been given."""

    def __init__(self) -> None:
        self.ever: set[str] = set()
        self.in_context: set[str] = set()
        """Those that it still has: a compaction loses them."""
        self.compacted = False


def source_of(context: Context) -> Source:
    return Source("agent", "", context.peer.runtime, context.session_id) if context.by_agent else USER


class Facts:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._writer: type[Writer] | None = None
        self._loading = anyio.Lock()
        self._records: Mapping[str, TrackRecord] = {}
        self._records_are_stale = True
        self._searchable: set[tuple[str, tuple[str, ...]]] = set()
        self.listeners: list[Callable[[str], None]] = []
        """Called with a project's id after a write to its facts or links. They must only take note."""
        self.on_anchored: list[Callable[[Context, Fact], Awaitable[None]]] = []
        """Awaited when a caller adds, repeats or accepts a fact that is about files or symbols."""

    @property
    def redacts_contacts(self) -> bool:
        return self._daemon.config.get(PrivacySettings).redact_contacts

    async def write(self, project: str, by: Source, work: Callable[["Writer"], Awaitable[T]]) -> T:
        """Several steps in one transaction. `Writer.db` is there for the caller's own tables."""
        if self._writer is None:
            async with self._loading:
                self._writer = (await load("worldmodel.workers.memory.writes")).Writer
        writer, contacts = self._writer, self.redacts_contacts
        assert writer
        result = await self._daemon.store.write(lambda db: work(writer(db, project, by, time.time(), contacts)))
        self.changed(project)
        return result

    def changed(self, project: str) -> None:
        self._records_are_stale = True
        for listener in self.listeners:
            listener(project)

    async def record(self, project: str, draft: Draft, links: Iterable[Link] = ()) -> "Outcome":
        """Add a fact or corroborate the one that it repeats, and flag its contradictions.

        In `links`, an empty source or target stands for the fact. For many drafts, use `workers.memory.bulk`.
        """
        return await self.write(project, draft.source, lambda writer: writer.record(draft, links))

    async def change(self, project: str, id: str, edit: Callable[[Fact], Fact], change: str, by: Source) -> Fact:
        """Apply `edit`, such as one of `memory.changes`, to the fact as it is inside the transaction."""
        return await self.write(project, by, lambda writer: writer.change(id, edit, change))

    async def link(self, project: str, link: Link, by: Source) -> Link:
        return await self.write(project, by, lambda writer: writer.link(link))

    async def affirmed(self, context: Context, fact: Fact) -> None:
        for listener in self.on_anchored if fact.files or fact.symbols else ():
            await listener(context, fact)

    async def find(self, project: str, id: str) -> Fact:
        """Raises `UserError` if there is none. A unique prefix will do."""
        return (await self._daemon.store.read(lambda db: rows.find(db, project, id))).fact

    async def get(self, project: str, ids: Iterable[str]) -> dict[str, Fact]:
        """Those of them that exist and are not forgotten."""
        found = await self._daemon.store.read(lambda db: rows.by_id(db, project, ids))
        return {id_: each.fact for id_, each in found.items() if not each.fact.forgotten}

    async def select(self, project: str, selection: Selection) -> list[Fact]:
        """Newest first. `Standing.holds` tells which of them may be recalled now."""
        return [each.fact for each in await self._daemon.store.read(lambda db: rows.select(db, project, selection))]

    async def links_of(self, project: str, ids: Sequence[str], limit: int = 200) -> list[Link]:
        return await self._daemon.store.read(lambda db: links.touching(db, project, ids, limit))

    async def search(self, search: Search) -> FactViews:
        project = search.project
        kinds = () if search.history or search.as_of is not None else search.kinds
        if project is not None and (project, kinds) not in self._searchable:
            if not await self._daemon.store.read(lambda db: rows.exist(db, project, kinds)):
                return FactViews([], "unknown")  # And no librarian is started.
            self._searchable.add((project, kinds))
        return await self._daemon.service(Librarian).search(search, await self.standing())

    async def standing(self) -> Standing:
        if self._records_are_stale:
            self._records_are_stale = False
            self._records = await self._daemon.store.read(fact_counts.track_records)
        config = self._daemon.config
        return Standing(time.time(), config.get(MemorySettings), config.get(BeliefSettings), self._records)

    async def views(self, project: str, facts: Sequence[Fact]) -> list[FactView]:
        standing = await self.standing()
        rivals = await self._daemon.store.read(lambda db: views.rivals(db, project, [f.id for f in facts], standing))
        shown = []
        for place, fact in enumerate(facts, 1):
            shown.append(view(fact, standing, rivals[fact.id]))
            if place % 16 == 0:
                await anyio.lowlevel.checkpoint()
        return shown
