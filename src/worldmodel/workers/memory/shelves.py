"""The librarian's process: an index for each project in use, brought up to date from the store before each search.

The process ends when its standard input does.
"""

import gc
import select
import sys
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from worldmodel.ipc.messages.memory import FactView, FactViews, Rival
from worldmodel.memory.answers import answer_to
from worldmodel.memory.dates import period_in
from worldmodel.memory.recall.filters import allowed
from worldmodel.memory.recall.index import Index
from worldmodel.memory.recall.lexicon import Lexicon
from worldmodel.memory.recall.query import read
from worldmodel.memory.recall.ranking import Hit, rank
from worldmodel.memory.recall.relevance import answering, is_near, why, worth_saying
from worldmodel.memory.search import Search
from worldmodel.memory.standing import MemorySettings, Standing
from worldmodel.memory.topics import topic_of
from worldmodel.memory.views import view
from worldmodel.store import facts, views
from worldmodel.store.direct import DirectSql
from worldmodel.store.sql import Sql
from worldmodel.workers.memory.shelf import Shelf

QUIET_SECONDS = 0.5
"""Saving waits for a pause between searches."""
IDLE_SECONDS = 1800
JUDGED = 10
"""Whether a query has an answer is judged on this many hits, however few were asked for."""
KEPT_FACTS = 120_000
"""Past this many in all, the indexes that were used longest ago are dropped. So is one that has been idle."""


class Shelves:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lexicon = folder, Lexicon()
        self._shelves: dict[str | None, Shelf] = {}
        """The last was used last."""

    async def _index(self, db: Sql, project: str | None, settings: MemorySettings) -> Index:
        shelf = self._shelves.pop(project, None)
        if shelf is None or shelf.settings != settings:
            shelf = Shelf(project, self._lexicon, settings, self._folder)
            await shelf.restore(db)
        await shelf.catch_up(db)
        for other in list(self._shelves.values()):
            held = sum(len(each.index) for each in (shelf, *self._shelves.values()))
            if held <= KEPT_FACTS and time.monotonic() - other.used_at < IDLE_SECONDS:
                break
            del self._shelves[other.project]
        self._shelves[project] = shelf
        return shelf.index

    def unsaved(self) -> Shelf | None:
        return next((shelf for shelf in self._shelves.values() if shelf.needs_saving), None)

    async def search(self, db: Sql, search: Search, standing: Standing) -> FactViews:
        index = await self._index(db, search.project, standing.settings)
        period = None if search.unasked else period_in(search.text, standing.now)
        query, rows = read(index, search.text), allowed(index, search, standing.now)
        sift = worth_saying if search.unasked else answering
        hits = sift(rank(index, query, rows, max(search.limit, JUDGED), period), query, len(index))[: search.limit]
        stored = await facts.by_number(db, [hit.number for hit in hits])
        found = [(hit, stored[hit.number]) for hit in hits if hit.number in stored]
        shown = await _shown(db, search, standing, found)
        if search.unasked or not shown:
            return FactViews(shown, None if search.unasked else "unknown")
        near = [seen for seen, (hit, _) in zip(shown, found, strict=True) if is_near(hit)]
        return FactViews(shown, answer_to(search.text, near))


async def _shown(db: Sql, search: Search, standing: Standing, found: list[tuple[Hit, facts.Stored]]) -> list[FactView]:
    rivals: dict[str, list[Rival]] = {}
    for project in {each.project for _, each in found} if search.project is None else {search.project}:
        rivals.update(await views.rivals(db, project, [each.fact.id for _, each in found], standing))
    shown = []
    for hit, (_, project, fact) in found:
        seen = view(fact, standing, rivals.get(fact.id, ()))
        if search.explain:
            seen = replace(seen, why=why(hit), path=f"{fact.layer}/{topic_of(fact)}")
        shown.append(replace(seen, project=project) if search.project is None else seen)
    return shown


def serve(database: Path, folder: Path) -> None:
    """Answer each line of JSON with one."""
    db, shelves = DirectSql(database), Shelves(folder)
    gc.disable()  # A search makes no cycles.
    decoder = msgspec.json.Decoder(tuple[Search, Standing])
    for line in sys.stdin.buffer:
        search, standing = decoder.decode(line)
        found = db.read(lambda db: shelves.search(db, search, standing))  # noqa: B023 - called at once
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
        sys.stdout.buffer.flush()
        while (shelf := shelves.unsaved()) and not select.select([sys.stdin], [], [], QUIET_SECONDS)[0]:
            db.read(shelf.save)


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))
