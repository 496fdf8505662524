"""The actor that keeps one worktree's index current, and answers from it.

It sleeps until the kernel reports a change or someone asks. The work is done in worker processes, a pass at a time:
first the code, then the history. A pass that fails leaves its paths to the next, and tells those who waited for it.
An index that is missing or damaged is made again. The actor ends when its folder has gone.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

import anyio
import structlog

from worldmodel.codebase.model import BATCH
from worldmodel.codebase.questions import anchors
from worldmodel.codebase.questions.impact import exposures, impact
from worldmodel.codebase.questions.lookup import find_symbol
from worldmodel.codebase.questions.past import highlights, past_of
from worldmodel.codebase.reading.scope import stamp_at
from worldmodel.codebase.reading.watch import Watch
from worldmodel.codebase.reports import Anchor, Exposure, Impact, IndexReport, Past, Pin, SymbolReport
from worldmodel.errors import UserError
from worldmodel.files import inode
from worldmodel.store.index_reader import IndexFault, IndexReader, remove_index
from worldmodel.workers.codebase import questions
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported

if TYPE_CHECKING:
    from worldmodel.workers.codebase import indexing
else:
    indexing = Unimported("worldmodel.workers.codebase.indexing")

if sys.platform == "linux":
    from worldmodel.codebase.reading.inotify import open_watch
else:
    open_watch = Watch

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Long enough for the first index of most projects, and well inside the time that agents give a tool.
PATIENCE_SECONDS = 20
# Changes come in bursts, and an editor's save passes through a moment in which the file is missing.
SETTLE_SECONDS = 0.03
MAX_SCOPES = 500
# More than the kernel queues. Events that keep coming for longer are not worth telling apart.
MAX_READS = 500
PARSERS = min(4, os.cpu_count() or 1)

log = structlog.get_logger()


class _Pass:
    def __init__(self) -> None:
        self.code, self.history = anyio.Event(), anyio.Event()
        self.problem = ""

    def end(self, problem: str = "") -> None:
        self.problem = problem
        self.code.set()
        self.history.set()


class Worktree:
    def __init__(self, root: str, path: Path, on_change: Callable[["Worktree"], None]) -> None:
        self.root, self.path = root, path
        self._on_change = on_change
        self.progress = (0, 0)
        """Files read, and files to read."""
        self.waiting = 0
        self.used_at = time.monotonic()
        self.closing = anyio.CancelScope()
        self._reader: IndexReader | None = None
        self._has_history = False
        self._watch: Watch | None = None
        self._inodes = (0, 0)
        self._is_spoilt = False
        self._dirty, self._head_moved = {""}, True
        self._doubted: set[str] = set()
        """Where something may have changed unreported."""
        self._pinned: set[str] = set()
        self._has_news = True
        self._current, self._next = _Pass(), _Pass()
        self._wake = anyio.Event()
        self._wake.set()

    @property
    def is_idle(self) -> bool:
        return self._current.history.is_set() and not self.waiting

    async def run(self) -> None:
        try:
            with self.closing:
                self._watch = await anyio.to_thread.run_sync(open_watch, self.root)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._listen, self._watch)
                    while os.path.isdir(self.root):
                        await self._wake.wait()
                        await self._work(self._watch)
                    tasks.cancel_scope.cancel()
        finally:
            self.closing.cancel()
            for unfinished in (self._current, self._next):
                unfinished.end(f"Indexing {self.root} stopped. If that folder still exists, see daemon.log.")
            with anyio.CancelScope(shield=True):
                await self._close_index(remove=not os.path.isdir(self.root))
                if watch := self._watch:
                    self._watch = None
                    await anyio.to_thread.run_sync(watch.close)

    async def _listen(self, watch: Watch) -> None:
        while watch.queue is not None:
            await anyio.wait_readable(watch.queue)
            await anyio.sleep(SETTLE_SECONDS)
            await self._notice()
            if self._dirty or self._head_moved:
                self._wake.set()

    async def _notice(self) -> None:
        """A switch of branches queues thousands of events, so checks get a turn between every hundred."""
        for _ in range(MAX_READS):
            if not self._watch:
                break
            news = self._watch.read(self._pinned)
            self._has_news |= bool(news.paths) or (news.moved_head and self._watch.is_exact)
            self._dirty |= news.paths
            self._head_moved |= news.moved_head
            if not news.has_more:
                break
            await anyio.lowlevel.checkpoint()
        else:
            self._look_at_everything()
        if self._reader and self._inodes != (inode(self.root), inode(self.path)):
            self._spoil()

    def _look_at_everything(self) -> None:
        self._dirty, self._head_moved = {""}, True

    def suspect(self, paths: list[str]) -> None:
        """Look at these paths soon, unless the kernel would have reported their change. The empty one is all."""
        if paths and self._watch and not self._watch.is_exact:
            self._dirty.update(filter(None, paths))
            self._doubted.update(paths)
            self._has_news = True
            self._wake.set()

    def _spoil(self) -> None:
        """The next pass makes the index again. This asks for none, since on a full disk each would ask for the next."""
        self._is_spoilt = True
        self._look_at_everything()

    def start_afresh(self) -> None:
        self._spoil()
        self._wake.set()

    async def _close_index(self, *, remove: bool) -> None:
        """The last connection to close folds the log into the file, which waits for the disk."""
        reader, self._reader, self._has_history = self._reader, None, False
        if reader:
            await anyio.to_thread.run_sync(reader.close)
        if remove:
            await anyio.to_thread.run_sync(remove_index, self.path)

    async def _work(self, watch: Watch) -> None:
        self._current, self._next, self._wake = self._next, _Pass(), anyio.Event()
        try:
            try:
                await self._update(watch)
            except IndexFault as error:
                log.warning("rebuilding a code index", root=self.root, error=str(error))
                self._spoil()
                await self._update(watch)
        except (UserError, OSError, IndexFault, anyio.BrokenWorkerProcess) as error:
            log.warning("indexing failed", root=self.root, error=repr(error))
            self._look_at_everything()
            self._current.end(f"Indexing failed: {error or 'its process died'}")
        else:
            self._current.end()
            if self._has_news:
                self._has_news = False
                self._on_change(self)

    async def _update(self, watch: Watch) -> None:
        await self._notice()
        if self._is_spoilt:
            self._is_spoilt = False
            await self._close_index(remove=True)
        scopes = list(self._dirty) if len(self._dirty) <= MAX_SCOPES else [""]
        doubted, head_moved = list(self._doubted), self._head_moved
        self._dirty, self._doubted, self._head_moved = set(), set(), False
        while scopes or doubted:
            plan = await in_process(indexing.begin, self.path, self.root, scopes, doubted)
            self._has_news |= plan.changed
            if self._reader is None:
                self._inodes = (inode(self.root), inode(self.path))
                self._reader = await anyio.to_thread.run_sync(IndexReader, self.path)
            # What changed in a folder between its walk and its watch shows in its stamps.
            is_new = await anyio.to_thread.run_sync(watch.add, plan.folders) if plan.folders else False
            scopes, doubted = [], scopes + doubted if is_new else []
            if plan.batches:
                await self._read(plan.batches)
        self._current.code.set()
        while head_moved:
            git_folder = await in_process(indexing.update_history, self.path, self.root)
            self._has_history = True
            head_moved = bool(git_folder) and watch.add_git(git_folder)

    async def _read(self, batches: list[bytes]) -> None:
        self.progress = (0, BATCH * len(batches))
        failures: list[Exception] = []

        async def parse() -> None:
            try:
                while batches and not failures:
                    await in_process(indexing.read_batch, self.path, self.root, batches.pop())
                    self.progress = (self.progress[0] + BATCH, self.progress[1])
            except (OSError, IndexFault, anyio.BrokenWorkerProcess) as error:
                failures.append(error)

        async with anyio.create_task_group() as tasks:
            for _ in range(PARSERS):
                tasks.start_soon(parse)
        if failures:
            raise failures[0]
        await in_process(indexing.finish, self.path)

    async def rests_within(self, seconds: float) -> bool:
        """Whether the work in hand ends in this time."""
        with anyio.move_on_after(seconds):
            await (self._next if self._wake.is_set() else self._current).history.wait()
            return True
        return False

    async def catch_up(self, *, history: bool, seconds: float = PATIENCE_SECONDS) -> str:
        """Wait until the index holds all that was on disk at the call. Give the reason if it does not."""
        await self._notice()
        if not (self._watch and self._watch.is_exact):
            self._doubted.add("")
        awaited = self._current
        if self._dirty or self._doubted or (history and self._head_moved):
            awaited = self._next
            self._wake.set()
        if not (done := awaited.history if history else awaited.code).is_set():
            self.waiting += 1
            try:
                with anyio.move_on_after(seconds):
                    await done.wait()
            finally:
                self.waiting -= 1
            if not done.is_set():
                return "The project is still being indexed. Ask again shortly."
        return awaited.problem or ("" if self._reader else "The index was removed. Ask again.")

    async def ask(self, question: Callable[[IndexReader, *Arguments], T], *arguments: *Arguments) -> T:
        """Call `question(index, *arguments)` in a worker process, once the index is current."""
        for _ in range(2):
            if behind := await self.catch_up(history=True):
                raise UserError(behind)
            with suppress(IndexFault):
                return await in_process(questions.ask, self.path, question, arguments)
            self._spoil()
        raise UserError(f"The code index cannot be read. Check that there is room on the disk of {self.path}.")

    def _glance(self, question: Callable[[IndexReader], T]) -> T | None:
        """Answer a question of well under a millisecond from the index as it stands."""
        try:
            return question(self._reader) if self._reader and not self._is_spoilt else None
        except IndexFault:
            self._spoil()
            return None

    async def seed(self) -> IndexReport:
        """Compare every file, whatever the kernel has reported, and wait however long that takes."""
        self._look_at_everything()
        await self.catch_up(history=True, seconds=math.inf)
        return await self.ask(questions.summary)

    async def impact(self, path: str, symbol: str, limit: int) -> Impact:
        return await self.ask(impact, self.root, path, symbol, limit)

    async def exposures(self, paths: list[str], limit: int) -> list[Exposure]:
        return await self.ask(exposures, self.root, paths, limit)

    async def pin(self, files: tuple[str, ...], symbols: tuple[str, ...]) -> tuple[Pin, ...]:
        """A fact about a symbol is not about the rest of its file."""
        self._pinned.update(files)
        whole = await anyio.to_thread.run_sync(anchors.pin_files, self.root, files)
        if not symbols:
            return tuple(whole)
        await self.catch_up(history=False, seconds=math.inf)
        parts = self._glance(lambda index: anchors.pin_symbols(index, files, symbols)) or []
        return (*parts, *(pin for pin in whole if all(pin.file != part.file for part in parts)))

    async def moved(self, packed_anchors: str) -> list[tuple[Anchor, Anchor]]:
        moved, self._pinned = await self.ask(anchors.compare, self.root, packed_anchors)
        return moved

    async def past(self, path: str, limit: int) -> Past:
        behind = await self.catch_up(history=True)
        return self._glance(lambda index: past_of(index, self.root, path, limit)) or Past(note=behind)

    def highlights(self, path: str) -> Past | None:
        """None until the history has been read."""
        return self._glance(lambda index: highlights(index, self.root, path)) if self._has_history else None

    async def find_symbol(self, name: str) -> SymbolReport:
        behind = ""
        # Where changes are not reported, catching up means comparing every stamp, which a yes can do without.
        if self._watch and not self._watch.is_exact and (report := self._verified_yes(name)):
            return report
        for _ in range(2):
            if behind := await self.catch_up(history=False):
                break
            if report := self._glance(lambda index: find_symbol(index, name)):
                return report
        return self._verified_yes(name) or SymbolReport("unknown", behind or "The code index cannot be read.")

    def _verified_yes(self, name: str) -> SymbolReport | None:
        """A definition in a file that has not changed since it was read holds, however far behind the rest is."""

        def look(index: IndexReader) -> SymbolReport | None:
            report = find_symbol(index, name)
            holds = all(
                stamp_at(f"{self.root}/{found.file}") == index.stamp(found.file) for found in report.definitions
            )
            return report if report.answer == "yes" and not report.reason and holds else None

        return self._glance(look)
