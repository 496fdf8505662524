"""The stored constraints, overrides and counts, mirrored in memory for checks to read.

A change is committed first and then swaps the project's snapshot. The project "" is the user layer.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import anyio
from msgspec.structs import replace

from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.overrides import Override
from worldmodel.guard.rulebook import CODE_LENGTH
from worldmodel.guard.snapshot import Snapshot
from worldmodel.ids import derived_id
from worldmodel.redaction import redact
from worldmodel.store import constraints as rows
from worldmodel.store.actor import StoreError
from worldmodel.store.sql import Sql, to_json
from worldmodel.workers.events import EventLog


def new_constraint(rule: Rule, origin: Origin) -> Constraint:
    """Its id comes from what it matches, so saying the same thing again replaces it and adds no twin."""
    if redact(patterns := to_json(rule.patterns)) != patterns:
        raise UserError("That rule would store a secret. Match its form, with a regex, and not the secret itself.")
    clean = replace(rule, text=redact(rule.text), instead=redact(rule.instead))
    return Constraint(id=derived_id(patterns, length=CODE_LENGTH), rule=clean, origin=origin)


class Constraints:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._stored: dict[str, dict[str, Constraint]] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._overrides: defaultdict[str, list[Override]] = defaultdict(list)
        self._deadlines: dict[str, float] = {}
        """By id, the monotonic time at which each override that has an end reaches it, whatever the clock is set to."""
        self._used: dict[str, float] = {}
        """When each project's snapshot was last wanted."""
        self._uncounted: Counter[tuple[str, str]] = Counter()
        self.violations: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.listeners: list[Callable[[str], None]] = []
        """Called with a project's id when its stored constraints change."""
        daemon.projects.on_change.append(lambda _: daemon.supervisor.spawn("reload constraints", self.load))

    async def load(self) -> None:
        read = self._daemon.store.read
        stored, overrides, counts = (
            await read(rows.load),
            await read(rows.load_overrides),
            await read(rows.load_violations),
        )
        self._stored, self._snapshots = {}, {}
        self._overrides.clear()
        self.violations.clear()
        for project, constraint in stored:
            self._stored.setdefault(project, {})[constraint.id] = constraint
        for project, override in overrides:
            self._add_override(project, override)
        for project, constraint_id, count in counts:
            self.violations[project][constraint_id] = count

    def of(self, project: str) -> dict[str, Constraint]:
        return self._stored.get(project, {})

    async def snapshot(self, project: str) -> Snapshot | None:
        self._used[project] = time.monotonic()
        while (stored := self._stored.get(project)) and project not in self._snapshots:
            built = await anyio.to_thread.run_sync(Snapshot, list(stored.values()))
            if self._stored.get(project) is stored:
                self._snapshots[project] = built
        return self._snapshots.get(project)

    def unload(self, before: float) -> int:
        self._used = {project: at for project, at in self._used.items() if at >= before}
        self._snapshots = {project: built for project, built in self._snapshots.items() if project in self._used}
        return len(self._snapshots)

    async def put(self, project: str, constraints: Sequence[Constraint], now: float, author: str) -> None:
        """Add constraints, or replace those with the same ids. They hold from the next call."""
        await anyio.to_thread.run_sync(Snapshot, constraints)  # What cannot be built must never be stored.
        change = "changed" if all(constraint.id in self.of(project) for constraint in constraints) else "added"
        with anyio.CancelScope(shield=True):
            await self._daemon.store.write(lambda db: rows.put(db, project, constraints, change, now, author))
            self._swap(project, self.of(project) | {constraint.id: constraint for constraint in constraints})

    async def remove(self, project: str, constraint_id: str, now: float, author: str) -> None:
        with anyio.CancelScope(shield=True):
            await self._daemon.store.write(lambda db: rows.remove(db, project, constraint_id, now, author))
            self._swap(project, {id_: kept for id_, kept in self.of(project).items() if id_ != constraint_id})

    def _swap(self, project: str, stored: dict[str, Constraint]) -> None:
        self._stored[project] = stored
        self._snapshots.pop(project, None)
        for listener in self.listeners:
            listener(project)

    def overrides(self, project: str) -> list[Override]:
        now, ticks = time.time(), time.monotonic()
        for layer in {project, ""}:
            for override in self._overrides[layer].copy():
                if not override.holds_at(now) or ticks >= self._deadlines.get(override.id, math.inf):
                    self._end(layer, override, "expired", now, "the clock")
        return self._overrides[project] + self._overrides[""]

    def _add_override(self, project: str, override: Override) -> None:
        self._overrides[project].append(override)
        if override.until is not None:
            self._deadlines.setdefault(override.id, time.monotonic() + override.until - time.time())

    def _end(self, project: str, override: Override, change: str, now: float, author: str) -> None:
        self._overrides[project].remove(override)
        self._deadlines.pop(override.id, None)
        write = partial(rows.end_override, project=project, override=override, change=change, at=now, author=author)

        async def store() -> None:
            try:
                await self._daemon.store.write(write)
            except StoreError:
                self._daemon.service(EventLog).along(write)

        self._daemon.supervisor.spawn("end override", store)

    def muted(self, project: str) -> set[str]:
        return {each.rule for each in self.overrides(project) if each.scope == "muted" and not each.exception}

    async def override(self, project: str, override: Override, now: float) -> None:
        with anyio.CancelScope(shield=True):
            await self._daemon.store.write(lambda db: rows.add_override(db, project, override, now))
            self._add_override(project, override)

    async def withdraw(self, project: str, constraint_id: str, now: float) -> int:
        """End every override of a constraint, and say how many there were."""
        found = [(layer, o) for layer in (project, "") for o in self._overrides[layer] if o.rule == constraint_id]

        async def end(db: Sql) -> None:
            for layer, override in found:
                await rows.end_override(db, layer, override, "restored", now, "user")

        await self._daemon.store.write(end)
        for layer, _ in found:
            self._overrides[layer] = [o for o in self._overrides[layer] if o.rule != constraint_id]
        return len(found)

    def spend(self, project: str, override_id: str, now: float, author: str) -> None:
        """Use up an override that was given for one call."""
        for override in self._overrides[project]:
            if override.id == override_id and override.scope == "once":
                self._end(project, override, "used", now, author)
                return

    def count(self, project: str, constraint_id: str) -> None:
        self.violations[project][constraint_id] += 1
        if not self._uncounted:
            self._daemon.service(EventLog).along(self._store_counts)
        self._uncounted[project, constraint_id] += 1

    async def _store_counts(self, db: Sql) -> None:
        counts, self._uncounted = self._uncounted, Counter()
        await rows.count_violations(db, [(*key, count) for key, count in counts.items()])
