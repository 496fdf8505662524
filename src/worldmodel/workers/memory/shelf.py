"""One project's index, kept level with the store. A large one is also saved, so that a restart need not build it again.

The file is derived: if it is missing, damaged, or was made from another database or by other code, it is not used.
"""

import time
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from worldmodel.hooks_cli import __version__
from worldmodel.memory.recall.filters import traits_of
from worldmodel.memory.recall.index import Entry, Index
from worldmodel.memory.recall.lexicon import Lexicon
from worldmodel.memory.standing import MemorySettings
from worldmodel.store import facts
from worldmodel.store.sql import Sql

PAGE = 500
SAVED_EVERY = 2000
"""Facts. Fewer than this are indexed in a tenth of a second."""


class Shelf:
    def __init__(self, project: str | None, lexicon: Lexicon, settings: MemorySettings, folder: Path) -> None:
        self.project, self.settings = project, settings
        self.index = Index(lexicon)
        self.used_at = time.monotonic()
        self._path = folder / f"{project or 'all'}.npz"
        self._last_change, self._last_number, self._saved = -1, 0, 0

    def _entry(self, stored: facts.Stored) -> Entry:
        fact = stored.fact
        text = "" if fact.forgotten else " ".join((fact.text, fact.key, *fact.tags, *fact.files, *fact.symbols))
        conversation = f"{stored.project} {fact.session}" if fact.kind == "turn" and fact.session else ""
        return Entry(stored.number, text, conversation, traits_of(fact, self.settings))

    async def catch_up(self, db: Sql) -> None:
        self.used_at = time.monotonic()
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

    async def _seal(self, db: Sql, last_change: int) -> str:
        return repr((__version__, self.settings, await facts.change_id(db, last_change)))

    async def restore(self, db: Sql) -> None:
        """Facts that were moved or deleted leave nothing in the journal, so the count must agree too."""
        with suppress(OSError, EOFError, BadZipFile, KeyError, ValueError), np.load(self._path) as saved:
            last_change, last_number, count = saved["marks"].tolist()
            is_ours = saved["seal"].item() == await self._seal(db, last_change)
            if is_ours and count == await facts.count_up_to(db, self.project, last_number):
                self.index = Index.restored(self.index.lexicon, saved)
                self._last_change, self._last_number, self._saved = last_change, last_number, count

    @property
    def needs_saving(self) -> bool:
        return len(self.index) - self._saved >= SAVED_EVERY

    async def save(self, db: Sql) -> None:
        """A file that is cut short, as by a full disk, fails its checksums."""
        self._saved = len(self.index)
        marks, seal = [self._last_change, self._last_number, self._saved], await self._seal(db, self._last_change)
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            np.savez(self._path, marks=marks, seal=seal, **self.index.arrays())  # type: ignore[arg-type]
