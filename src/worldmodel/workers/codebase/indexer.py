"""The indexer: starts an actor for each worktree that is in use, and stops it when it no longer is.

Nothing here runs, and no grammar or watcher is loaded, until an agent has been in a project for a moment or someone
asks about its code.
"""

import os
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import anyio

from worldmodel.checkout import Checkout
from worldmodel.daemon.core import Daemon, load
from worldmodel.errors import UserError
from worldmodel.ids import derived_id

if TYPE_CHECKING:
    from worldmodel.workers.codebase.worktree import Worktree

# Raise this when the schema or what is read from a file changes.
FORMAT = 3
FOLDER = "index"
START_DELAY_SECONDS = 2
# Linux gives a user 128 inotify queues by default, and editors need some too.
MAX_WORKTREES = 48
UNUSED_DAYS = 30

_SHARED_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp", "/home", "/Users", "/usr", "/etc", "/var", "/opt", "/mnt")
_PROJECT_MARKS = ("AGENTS.md", "CLAUDE.md", "pyproject.toml", "package.json", "go.mod", "Cargo.toml", "pom.xml", ".hg")


class Indexer:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._worktrees: OrderedDict[str, Worktree] = OrderedDict()
        self._expected: OrderedDict[str, Checkout] = OrderedDict()
        self._has_expected = anyio.Event()
        self._kind: type[Worktree] | None = None
        self.listeners: list[Callable[[Worktree], Awaitable[None]]] = []
        """Called, each in a task of its own, after a worktree's code has changed."""

    def known(self, checkout: Checkout) -> "Worktree | None":
        """The worktree if it is being followed. If not, it will be shortly."""
        found = self._worktrees.get(checkout.root)
        if found and not found.closing.cancel_called:
            self._worktrees.move_to_end(checkout.root)
            found.used_at = time.monotonic()
            return found
        self._expected[checkout.root] = checkout
        if len(self._expected) > MAX_WORKTREES:
            self._expected.popitem(last=False)
        self._has_expected.set()
        return None

    def refusal(self, checkout: Checkout) -> str:
        """Why a folder is not indexed, if it is not."""
        root = checkout.root
        if not os.path.isdir(root):
            return f"{root} does not exist."
        if f"{self._daemon.home}/".startswith(f"{root.rstrip('/')}/") or root in _SHARED_FOLDERS:
            return f"{root} is a home or system folder, so it is not indexed. Work in a project's folder."
        if self._daemon.projects.is_ignored(checkout):
            return "This project is ignored, so it is not indexed."
        return ""

    async def open(self, checkout: Checkout) -> "Worktree":
        if reason := self.refusal(checkout):
            raise UserError(reason)
        if self._kind is None:
            self._kind = (await load("worldmodel.workers.codebase.worktree")).Worktree
            self._prune_soon()
        if found := self.known(checkout):
            return found
        del self._expected[checkout.root]
        surplus = len(self._worktrees) + 1 - MAX_WORKTREES
        self._close([other for other in self._worktrees.values() if other.is_idle][: max(0, surplus)])
        path = self._daemon.folder / FOLDER / f"{derived_id(checkout.root)}-{FORMAT}.db"
        worktree = self._worktrees[checkout.root] = self._kind(checkout.root, path, self._changed)
        self._daemon.supervisor.spawn("index", worktree.run)
        return worktree

    def unload(self, before: float) -> int:
        """Stop following the worktrees that nobody has used since then, and say how many are left."""
        if idle := [each for each in self._worktrees.values() if each.used_at < before and each.is_idle]:
            self._close(idle)
            self._prune_soon()
        return len(self._worktrees)

    def _close(self, worktrees: list["Worktree"]) -> None:
        for worktree in worktrees:
            self._worktrees.pop(worktree.root).closing.cancel()

    def _changed(self, worktree: "Worktree") -> None:
        if self._daemon.projects.is_ignored(self._daemon.projects.checkout(worktree.root)):
            worktree.closing.cancel()
            return
        for listener in self.listeners:
            self._daemon.supervisor.spawn("follow the code", partial(listener, worktree))

    async def run(self) -> None:
        """Index the projects that agents have entered, the latest first and one at a time."""
        while True:
            await self._has_expected.wait()
            await anyio.sleep(START_DELAY_SECONDS)
            self._has_expected = anyio.Event()
            for root in reversed(list(self._expected)):
                if (checkout := self._expected.pop(root, None)) and _is_project(checkout):
                    with suppress(UserError):
                        await (await self.open(checkout)).catch_up(history=True)

    def _prune_soon(self) -> None:
        self._daemon.supervisor.spawn("prune indexes", lambda: anyio.to_thread.run_sync(self._prune))

    def _prune(self) -> None:
        folder, oldest = self._daemon.folder / FOLDER, time.time() - UNUSED_DAYS * 86_400
        for index in folder.glob("*.db"):
            with suppress(FileNotFoundError):
                files = list(folder.glob(f"{index.name}*"))
                if index.stem.rpartition("-")[2] != str(FORMAT) or all(f.stat().st_mtime < oldest for f in files):
                    for file in files:
                        file.unlink()


def _is_project(checkout: Checkout) -> bool:
    """A folder such as Downloads is indexed only when someone asks about its code."""
    return bool(checkout.git_dir) or any(os.path.exists(f"{checkout.root}/{mark}") for mark in _PROJECT_MARKS)
