"""The librarian's process: an index for each project in use, brought up to date from the store before each search.

Nothing is written to disk, so there is no index to damage, to fall behind or to keep a purged text. The process
ends when its standard input does.
"""

import gc
import sys
from collections import OrderedDict
from pathlib import Path

import msgspec
from msgspec.structs import replace

from worldmodel.ipc.messages.memory import FactView, FactViews, Rival
from worldmodel.memory.answers import answer_to
from worldmodel.memory.dates import period_in
from worldmodel.memory.recall.filters import allowed, traits_of
from worldmodel.memory.recall.index import Entry, Index, Lexicon
from worldmodel.memory.recall.ranking import Hit, rank
from worldmodel.memory.recall.relevance import is_near, why, worth_saying
from worldmodel.memory.search import Search
from worldmodel.memory.standing import MemorySettings, Standing
from worldmodel.memory.topics import topic_of
from worldmodel.memory.views import view
from worldmodel.store import facts, views
from worldmodel.store.direct import DirectSql
from worldmodel.store.sql import Sql

PAGE = 500
KEPT_FACTS = 120_000
"""Past this many in all, the indexes that were used longest ago are dropped."""


class Shelf:
    def __init__(self, project: str | None, lexicon: Lexicon, settings: MemorySettings) -> None:
        self.project, self.settings = project, settings
        self.index = Index(lexicon)
        self._last_change, self._last_number = -1, 0

    def _entry(self, stored: facts.Stored) -> Entry:
        fact = stored.fact
        text = "" if fact.forgotten else " ".join((fact.text, fact.key, *fact.tags, *fact.files, *fact.symbols))
        conversation = f"{stored.project} {fact.session}" if fact.kind == "turn" and fact.session else ""
        return Entry(stored.number, text, conversation, traits_of(fact, self.settings))

    async def catch_up(self, db: Sql) -> None:
        last_change, last_number = await facts.high_water(db)
        if last_change == self._last_change:
            return
        if self._last_number:
            for each in await facts.changed(db, self.project, since=self._last_change, up_to_number=self._last_number):
                self.index.update(each.number, traits_of(each.fact, self.settings))
        while page := await facts.after(db, self.project, self._last_number, PAGE):
            self.index.extend(list(map(self._entry, page)))
            self._last_number = page[-1].number
        self._last_change, self._last_number = last_change, max(last_number, self._last_number)


class Shelves:
    def __init__(self) -> None:
        self._lexicon = Lexicon()
        self._shelves: OrderedDict[str | None, Shelf] = OrderedDict()

    async def _index(self, db: Sql, project: str | None, settings: MemorySettings) -> Index:
        shelf = self._shelves.pop(project, None)
        if shelf is None or shelf.settings != settings:
            shelf = Shelf(project, self._lexicon, settings)
        await shelf.catch_up(db)
        while self._shelves and sum(len(each.index) for each in (shelf, *self._shelves.values())) > KEPT_FACTS:
            self._shelves.popitem(last=False)
        self._shelves[project] = shelf
        return shelf.index

    async def search(self, db: Sql, search: Search, standing: Standing) -> FactViews:
        index = await self._index(db, search.project, standing.settings)
        period = None if search.unasked else period_in(search.text, standing.now)
        rows = allowed(index, search, standing.now)
        hits = rank(index, search.text, rows, search.limit, period)
        hits = worth_saying(hits, int(rows.sum())) if search.unasked else hits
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


def serve(database: Path) -> None:
    """Answer each line of JSON with one."""
    db, shelves = DirectSql(database), Shelves()
    gc.disable()  # A search makes no cycles, and a collection would walk every posting list.
    decoder = msgspec.json.Decoder(tuple[Search, Standing])
    for line in sys.stdin.buffer:
        search, standing = decoder.decode(line)
        found = db.read(lambda db: shelves.search(db, search, standing))  # noqa: B023 - called at once
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
