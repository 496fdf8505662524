"""The actor that keeps one worktree's index current, and answers from it.

It sleeps until the kernel reports a change or someone asks. The work is done in worker processes, a pass at a time:
first the code, then the history. A pass that fails leaves its paths to the next, and tells those who waited for it.
An index that is missing or damaged is made again. The actor ends when its folder has gone.
"""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

import anyio
import structlog

from worldmodel.codebase.questions import anchors
from worldmodel.codebase.questions.impact import exposures, impact
from worldmodel.codebase.questions.lookup import find_symbol
from worldmodel.codebase.questions.past import highlights, past_of
from worldmodel.codebase.reading.scope import is_unchanged
from worldmodel.codebase.reading.watch import Watch
from worldmodel.codebase.reports import Anchor, Exposure, Impact, ImportGraph, IndexReport, Past, Pin, SymbolReport
from worldmodel.errors import UserError
from worldmodel.store.index_file import remove_index
from worldmodel.store.index_reader import IndexFault, IndexReader
from worldmodel.workers.codebase import indexing, questions
from worldmodel.workers.processes import in_process

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Long enough for the first index of most projects, and well inside the time that agents give a tool.
PATIENCE_SECONDS = 20
# Changes come in bursts, and an editor's save passes through a moment in which the file is missing.
SETTLE_SECONDS = 0.03
MAX_SCOPES = 500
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


def _inode(path: str | Path) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0


class Worktree:
    def __init__(self, root: str, path: Path, on_change: Callable[["Worktree"], None]) -> None:
        self.root, self.path = root, path
        self._on_change = on_change
        self.progress = (0, 0)
        """Files read, and files to read."""
        self.waiting = 0
        self.closing = anyio.CancelScope()
        self._reader: IndexReader | None = None
        self._has_history = False
        self._watch: Watch | None = None
        self._inodes = (0, 0)
        self._dirty, self._head_moved = {""}, True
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
                self._watch = await anyio.to_thread.run_sync(Watch, self.root)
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
            self._close_reader()
            if watch := self._watch:
                self._watch = None
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(watch.close)
            if not os.path.isdir(self.root):
                remove_index(self.path)

    async def _listen(self, watch: Watch) -> None:
        while watch.queue:
            await anyio.wait_readable(watch.queue)
            await anyio.sleep(SETTLE_SECONDS)
            self._notice()
            if self._dirty or self._head_moved:
                self._wake.set()

    def _notice(self) -> None:
        if self._watch:
            paths, head_moved = self._watch.read(self._pinned)
            self._has_news |= bool(paths) or head_moved
            self._dirty |= paths
            self._head_moved |= head_moved
        if self._reader and self._inodes != (_inode(self.root), _inode(self.path)):
            self._close_reader()

    def suspect(self, paths: list[str]) -> None:
        """Look at these paths soon, unless the kernel would have reported their change."""
        if paths and self._watch and not self._watch.is_exact:
            self._dirty.update(paths)
            self._head_moved |= "" in paths
            self._has_news = True
            self._wake.set()

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader, self._has_history = None, False
        self._dirty, self._head_moved = {""}, True

    def _discard(self) -> None:
        self._close_reader()
        remove_index(self.path)

    async def _work(self, watch: Watch) -> None:
        self._current, self._next, self._wake = self._next, _Pass(), anyio.Event()
        try:
            try:
                await self._update(watch)
            except IndexFault as error:
                log.warning("rebuilding a code index", root=self.root, error=str(error))
                self._discard()
                await self._update(watch)
        except (UserError, OSError, IndexFault, anyio.BrokenWorkerProcess) as error:
            log.warning("indexing failed", root=self.root, error=repr(error))
            self._dirty, self._head_moved = {""}, True
            self._current.end(f"Indexing failed: {error or 'its process died'}")
        else:
            self._current.end()
            if self._has_news:
                self._has_news = False
                self._on_change(self)

    async def _update(self, watch: Watch) -> None:
        self._notice()
        scopes = list(self._dirty) if len(self._dirty) <= MAX_SCOPES else [""]
        head_moved = self._head_moved
        self._dirty, self._head_moved = set(), False
        while scopes:
            plan = await in_process(indexing.begin, self.path, self.root, scopes)
            if "" in scopes and not plan.folders:
                raise UserError(f"{self.root} is gone or cannot be read.")
            self._has_news |= plan.changed
            if self._reader is None:
                self._inodes = (_inode(self.root), _inode(self.path))
                self._reader = await anyio.to_thread.run_sync(IndexReader, self.path)
            # What changed in a folder between its walk and its watch is caught by walking it again.
            is_new = await anyio.to_thread.run_sync(watch.add, plan.folders) if plan.folders else False
            if not is_new:
                scopes = []
            if plan.batches:
                await self._read(plan.batches)
        self._current.code.set()
        while head_moved and self._reader:
            git_folder = await in_process(indexing.update_history, self.path, self.root)
            self._has_history = self._reader is not None
            head_moved = bool(git_folder) and watch.add_git(git_folder)

    async def _read(self, batches: list[bytes]) -> None:
        self.progress = (0, indexing.BATCH * len(batches))
        failures: list[Exception] = []

        async def parse() -> None:
            try:
                while batches and not failures:
                    await in_process(indexing.read_batch, self.path, self.root, batches.pop())
                    self.progress = (self.progress[0] + indexing.BATCH, self.progress[1])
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

    async def start_afresh(self) -> None:
        await self.rests_within(math.inf)
        self._discard()
        self._wake.set()

    async def catch_up(self, *, history: bool, seconds: float = PATIENCE_SECONDS) -> str:
        """Wait until the index holds all that was on disk at the call. Give the reason if it does not."""
        self._notice()
        if not (self._watch and self._watch.is_exact):
            self._dirty.add("")
            self._head_moved |= history
        awaited = self._current
        if self._dirty or (history and self._head_moved):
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
            self._discard()
        raise UserError(f"The code index cannot be read. Check that there is room on the disk of {self.path}.")

    def _glance(self, question: Callable[[IndexReader], T]) -> T | None:
        """Answer a question of well under a millisecond from the index as it stands."""
        try:
            return question(self._reader) if self._reader else None
        except IndexFault:
            self._discard()
            return None

    async def seed(self) -> IndexReport:
        """Compare every file, whatever the kernel has reported, and wait however long that takes."""
        self._dirty, self._head_moved = {""}, True
        await self.catch_up(history=True, seconds=math.inf)
        return await self.ask(questions.summary)

    async def import_graph(self) -> ImportGraph:
        return await self.ask(questions.import_graph)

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
        # Where changes are not reported, catching up means a walk of the whole tree, which a yes can do without.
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
            holds = all(is_unchanged(self.root, found.file, index.stamp(found.file)) for found in report.definitions)
            return report if report.answer == "yes" and not report.reason and holds else None

        return self._glance(look)
