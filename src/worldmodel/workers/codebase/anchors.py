"""Facts follow the code: each is pinned when it is affirmed, and compared whenever its worktree changes.

A comparison that fails is logged, and the next change brings another.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import anyio
from msgspec.structs import replace

from worldmodel.codebase.reports import Anchor
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.memory.facts import Fact, Source
from worldmodel.store import anchors as rows
from worldmodel.store.sql import Sql
from worldmodel.workers.codebase.indexer import Indexer

if TYPE_CHECKING:
    from worldmodel.workers.codebase.worktree import Worktree
    from worldmodel.workers.memory.writes import Writer

# Recording a fact waits this long for the index. After that the fact is pinned in the background.
PIN_SECONDS = 3
# Every change to the worktree compares every pin.
IMPORTED_LIMIT = 2000
INDEXER = Source("worker", "indexer")


class Anchors:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._turns: WeakKeyDictionary[Worktree, anyio.Lock] = WeakKeyDictionary()
        daemon.service(Facts).on_anchored.append(self._affirmed)
        daemon.service(Indexer).listeners.append(self._follow)

    def _turn(self, worktree: "Worktree") -> anyio.Lock:
        """A change that comes between looking at the code and storing its pin is compared after both."""
        return self._turns.setdefault(worktree, anyio.Lock())

    async def _affirmed(self, context: Context, fact: Fact) -> None:
        await self._pin(context, [fact])

    async def _pin(self, context: Context, facts: Sequence[Fact]) -> None:
        indexer, pinned = self._daemon.service(Indexer), anyio.Event()
        if indexer.refusal(context.checkout):
            return
        worktree = await indexer.open(context.checkout)

        async def save(anchors: Sequence[Anchor], db: Sql) -> None:
            for anchor in anchors:
                await rows.save(db, context.project.id, anchor)

        async def pin() -> None:
            try:
                async with self._turn(worktree):
                    anchors = [Anchor(f.id, worktree.root, await worktree.pin(f.files, f.symbols)) for f in facts]
                    await self._daemon.store.write(partial(save, anchors))
            finally:
                pinned.set()

        self._daemon.supervisor.spawn("pin a fact", pin)
        with anyio.move_on_after(PIN_SECONDS):
            await pinned.wait()

    async def pin_imported(self, context: Context) -> None:
        """To the code as it is now. One that arrived marked as stale keeps its mark."""
        project = context.project.id
        ids = await self._daemon.store.read(lambda db: rows.unpinned(db, project, IMPORTED_LIMIT))
        facts = list((await self._daemon.service(Facts).get(project, ids)).values())
        if facts:
            await self._pin(context, facts)

    async def settle(self, worktree: "Worktree") -> None:
        """Wait for the comparison that the latest change has started."""
        await anyio.lowlevel.checkpoint()
        with anyio.move_on_after(PIN_SECONDS):
            async with self._turn(worktree):
                pass

    async def _follow(self, worktree: "Worktree") -> None:
        projects = self._daemon.projects
        project = projects.of(projects.checkout(worktree.root)).id
        async with self._turn(worktree):
            if packed := await self._daemon.store.read(lambda db: rows.packed(db, project)):
                for before, after in await worktree.moved(packed):
                    await self._daemon.service(Facts).write(project, INDEXER, partial(_move, before, after))


async def _move(before: Anchor, after: Anchor, writer: "Writer") -> None:
    def follow(fact: Fact) -> Fact:
        files = {old.file: new.file for old, new in zip(before.pins, after.pins, strict=True)}
        symbols = {old.written: new.written for old, new in zip(before.pins, after.pins, strict=True)}
        return replace(
            fact,
            files=tuple(dict.fromkeys(files.get(file, file) for file in fact.files)),
            symbols=tuple(symbols.get(symbol, symbol) for symbol in fact.symbols),
            stale=after.stale,
        )

    await rows.remove(writer.db, writer.project, after.fact)
    with suppress(UserError):  # It has been forgotten.
        await writer.change(after.fact, follow, "marked stale" if after.stale else "followed the code")
        await rows.save(writer.db, writer.project, after)
