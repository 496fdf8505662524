"""Keeps each folder's rulebook current.

Nothing watches the disk. A check compares the stamps of the few paths that a rulebook came from, so an idle daemon
does no work, no tree is ever walked, and an edit is in force for the next call.
"""

import time
from collections import OrderedDict
from collections.abc import Callable

import anyio
from msgspec import Struct

from worldmodel.guard.rulebook import Rulebook, read_folder, read_home
from worldmodel.guard.sources import Source, without_instructions

FOLDER_LIMIT = 4096
# A rulebook of many files is trusted this long between comparisons. A small one is compared every time.
RECHECK_SECONDS = 0.25
SMALL = 12


class _Entry(Struct):
    book: Rulebook
    checked: float


class Rulebooks:
    def __init__(self, home: str, on_read: Callable[[str, str, Rulebook], None]) -> None:
        self._home, self._on_read = home, on_read
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()
        self._reading: dict[tuple[str, str], anyio.Event] = {}

    async def of(self, folder: str, root: str) -> Rulebook:
        """With no folder and no root, the user's own."""
        key = folder, root
        while reading := self._reading.get(key):
            await reading.wait()
        entry, now = self._entries.get(key), time.monotonic()
        if entry:
            self._entries.move_to_end(key)
            if len(entry.book.found.watched) > SMALL and now - entry.checked < RECHECK_SECONDS:
                return entry.book
            if entry.book.found.is_current():
                entry.checked = now
                return entry.book
        book = await self._read(folder, root, entry.book.found.sources if entry else [])
        self._entries[key] = _Entry(book, now)
        if book.pages != (entry.book.pages if entry else ()):
            self._on_read(folder, root, book)
        if len(self._entries) > FOLDER_LIMIT:
            self._entries.popitem(last=False)
        return book

    async def _read(self, folder: str, root: str, earlier: list[Source]) -> Rulebook:
        if folder and (found := without_instructions(folder)):
            return Rulebook(found)
        done = self._reading[folder, root] = anyio.Event()
        try:
            if not folder:
                return await anyio.to_thread.run_sync(read_home, self._home, earlier)
            return await anyio.to_thread.run_sync(read_folder, folder, root, earlier)
        finally:
            del self._reading[folder, root]
            done.set()

    def unload(self, before: float) -> int:
        while self._entries and next(iter(self._entries.values())).checked < before:
            self._entries.popitem(last=False)
        return len(self._entries)


def folders_down_to(folder: str, root: str) -> list[str]:
    """Those below the root whose instruction files speak for a folder. A dependency's own files do not."""
    found = []
    for name in folder[len(root) :].split("/"):
        if name in ("node_modules", "site-packages", ".git"):
            break
        if name:
            found.append(root := f"{root.rstrip('/')}/{name}")
    return found[:32]
