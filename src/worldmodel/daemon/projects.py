"""Which project a folder belongs to. Answered from memory, so that a check never waits for the database."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from worldmodel.checkout import Checkout, find_checkout
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.ids import derived_id
from worldmodel.ipc.messages.daemon import Project
from worldmodel.store import projects as rows
from worldmodel.store.actor import Store
from worldmodel.store.sql import Sql

RECHECK_SECONDS = 0.25
FOLDER_LIMIT = 4096


class Projects:
    def __init__(self, store: Store, supervisor: Supervisor, home: str) -> None:
        self._store, self._supervisor, self._home = store, supervisor, home
        self.by_id: dict[str, Project] = {}
        self._by_remote: dict[str, str] = {}
        self._checkouts: dict[str, tuple[Checkout, float]] = {}
        self._saved: set[str] = set()
        self.used_at = 0.0
        """When anyone last called about any folder, by the monotonic clock."""
        self.on_change: list[Callable[[str], None]] = []
        """Called with a project's id after its rows were moved or removed wholesale."""

    async def load(self) -> None:
        for project in await self._store.read(rows.load):
            self._remember(project)
            self._saved.add(project.id)

    def checkout(self, folder: str, max_age: float = RECHECK_SECONDS) -> Checkout:
        known, now = self._checkouts.get(folder), time.monotonic()
        if known is None or now - known[1] > max_age:
            if len(self._checkouts) > FOLDER_LIMIT:
                self._checkouts.clear()
            self.used_at = now
            known = self._checkouts[folder] = find_checkout(folder, self._home), now
        return known[0]

    def unload(self, before: float) -> int:
        self._checkouts = {folder: known for folder, known in self._checkouts.items() if known[1] >= before}
        return len({checkout.root for checkout, _ in self._checkouts.values()})

    def of(self, checkout: Checkout) -> Project:
        """Ids are derived, so they are right even before the row is stored, or when the store is down."""
        project = self.by_id.get(self._by_remote.get(checkout.remote, "")) or self._first_sight(checkout)
        while project.merged_into:
            project = self.by_id[project.merged_into]
        local = self.by_id.get(checkout.local_id)
        if local and local.id != project.id and not local.remote and not local.merged_into:
            self._remember(replace(local, merged_into=project.id))  # It has gained a remote that a clone had already.
            self._supervisor.spawn("merge projects", lambda: self.merge(local, project))
        self._keep(project)
        if checkout.remote and checkout.clone_id:
            clone = self.by_id.get(checkout.clone_id)
            if not clone or clone.merged_into != project.id:
                self._saved.discard(checkout.clone_id)
                clone = self._remember(Project(checkout.clone_id, checkout.name, checkout.root, merged_into=project.id))
            self._keep(clone)
        return project

    def _keep(self, project: Project) -> None:
        if project.id not in self._saved and self._store.opened.is_set():
            self._saved.add(project.id)
            self._supervisor.spawn("save project", lambda: self.save(self.by_id[project.id]))

    def is_ignored(self, checkout: Checkout) -> bool:
        return self.of(checkout).ignored

    def _first_sight(self, checkout: Checkout) -> Project:
        """A clone keeps what it knew when it gains a remote, loses it, or is pointed at a fork or a new name."""
        local, clone = self.by_id.get(checkout.local_id), self.by_id.get(checkout.clone_id)
        if not checkout.remote:
            return clone or local or self._remember(Project(checkout.local_id, checkout.name, checkout.root))
        if local and not local.remote and not clone:
            self._saved.discard(local.id)
            return self._remember(replace(local, remote=checkout.remote))
        id_, known_as = derived_id(checkout.remote), clone.merged_into if clone else ""
        project = self._remember(Project(id_, checkout.name, checkout.root, checkout.remote, merged_into=known_as))
        self._keep(project)
        return project

    def _remember(self, project: Project) -> Project:
        self.by_id[project.id] = project
        if project.remote:
            self._by_remote[project.remote] = project.id
        return project

    async def save(self, project: Project) -> None:
        await self._store.write(lambda db: rows.save(db, project))
        self._remember(project)

    async def merge(self, source: Project, target: Project) -> None:
        """Everything of the source's becomes the target's, and so do its checkouts."""
        merged = replace(source, merged_into=target.id)

        async def move(db: Sql) -> None:
            await rows.move_rows(db, source.id, target.id)
            await rows.save(db, target)
            await rows.save(db, merged)

        await self._store.write(move)
        self._remember(merged)
        self.changed(source.id)
        self.changed(target.id)

    def changed(self, project: str) -> None:
        for listener in self.on_change:
            listener(project)
