"""The lessons that are on offer, mirrored in memory for checks to read."""

import time
from collections.abc import Sequence
from functools import partial

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.ipc.messages.memory import Selection
from worldmodel.learning.lessons import Lesson, lesson_in

LESSONS = Selection(lifecycles=("accepted", "candidate", "rejected"), kinds=("lesson",), tag="commands", limit=200)
HANDOFFS = Selection(kinds=("outcome",), layers=("session",), tag="handoff")


class Lessons:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._facts = daemon, daemon.service(Facts)
        self._by_project: dict[str, list[tuple[str, Lesson]]] = {}
        self._used_at: dict[str, float] = {}
        self._stale: set[str] = set()
        self._facts.listeners.append(self._changed)
        daemon.projects.on_change.append(self._changed)

    def of(self, project: str) -> Sequence[tuple[str, Lesson]]:
        """Each with its fact's id. It never waits: a project that is not loaded yet has none."""
        self._used_at[project] = time.monotonic()
        if project not in self._by_project:
            self._by_project[project] = []
            self._daemon.supervisor.spawn("load lessons", partial(self.load, project))
        return self._by_project[project]

    async def load(self, project: str) -> None:
        """One that was disputed is on offer again once it has worked again."""
        self._stale.discard(project)
        self._used_at.setdefault(project, time.monotonic())
        found = await self._facts.select(project, LESSONS)
        standing = (fact for fact in found if fact.current and max(fact.assertions).affirms)
        self._by_project[project] = [(fact.id, lesson) for fact in standing if (lesson := lesson_in(fact.text))]

    def unload(self, before: float) -> int:
        for project in [project for project, used_at in self._used_at.items() if used_at < before]:
            del self._used_at[project]
            self._by_project.pop(project, None)
        return len(self._by_project)

    def _changed(self, project: str) -> None:
        if not self._by_project.get(project):
            self._by_project.pop(project, None)
        elif project not in self._stale:
            self._stale.add(project)
            self._daemon.supervisor.spawn("load lessons", partial(self.load, project))
