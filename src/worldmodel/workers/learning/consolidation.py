"""The consolidation actor: turns events into facts and commits waiting proposals, never inside an agent's turn.

It wakes on a trigger, and once when the agents have gone quiet. What it has learned from is noted in the transaction
that stores the result, so after a failure or a restart it goes on from there, and nothing is learned twice.
"""

import math
import time
from collections.abc import Awaitable, Callable
from functools import partial
from types import ModuleType
from typing import Annotated

import anyio
import msgspec
import structlog
from msgspec import Meta, Raw, Struct

from worldmodel.config import section
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.services.corrections import Corrections
from worldmodel.daemon.services.facts import Facts
from worldmodel.daemon.services.lessons import Lessons
from worldmodel.daemon.services.proposals import SURVEYS, Proposals
from worldmodel.errors import UserError
from worldmodel.ipc.messages.daemon import Event
from worldmodel.ipc.messages.learning import Reflection
from worldmodel.ipc.messages.memory import Selection
from worldmodel.learning.folding import WORKER
from worldmodel.learning.sandbox import DAY, Gate
from worldmodel.store import history, proposals
from worldmodel.store.actor import StoreError
from worldmodel.workers.events import EventLog
from worldmodel.workers.learning import derived, spool
from worldmodel.workers.memory.purging import delete_spent
from worldmodel.workers.processes import in_process

log = structlog.get_logger()

SESSIONS = "worldmodel.workers.learning.sessions"
# After a session ends, this much quiet is enough for an idle window.
SETTLE_SECONDS = 2
FOLDED = Selection(
    lifecycles=("accepted", "candidate", "rejected"),
    kinds=("fact", "observation", "hypothesis", "decision", "lesson", "bug_fix", "goal"),
    layers=("project", "session"),
    limit=5000,
)


class LearningSettings(Struct, frozen=True):
    capture: bool = True
    """Keep prompts, replies and commands, and learn from them."""
    corrections: bool = True
    """Turn what you type into constraints."""
    on_session_end: bool = True
    on_commit: bool = True
    on_file: tuple[str, ...] = ()
    """Consolidate when an agent changes a file that fits one of these globs."""
    idle_seconds: Annotated[float, Meta(gt=0)] = 60
    """How long the agents must be quiet for an idle window to open."""
    commits_a_window: Annotated[int, Meta(ge=0)] = 5
    commits_a_day: Annotated[int, Meta(ge=0)] = 20


section("learning", LearningSettings)


class Consolidator:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._facts = daemon, daemon.service(Facts)
        self._due: dict[str, str] = {}
        self._stirred: set[str] = set()
        self._idle_at = math.inf
        self._woken = anyio.Event()
        self._studying, self._folding, self._in_window = anyio.Lock(), anyio.Lock(), anyio.Lock()
        self._draining = anyio.Lock()
        self._sessions: ModuleType | None = None
        self._folded: dict[str, tuple[str, float]] = {}
        self.unlearned: set[str] = set()
        """The projects with events that have not been learned from."""
        self.idle_jobs: list[Callable[[Gate], Awaitable[object]]] = []
        """Awaited inside each idle window."""
        daemon.service(Proposals).on_waiting.append(self.stir)

    @property
    def settings(self) -> LearningSettings:
        return self._daemon.config.get(LearningSettings)

    def stir(self, project: str, quiet_seconds: float | None = None) -> None:
        """Something has happened in a project, so idleness begins anew."""
        self._stirred.add(project)
        self.unlearned.add(project)
        idle_at = anyio.current_time() + min(quiet_seconds or math.inf, self.settings.idle_seconds)
        if idle_at < self._idle_at:
            self._woken.set()
        self._idle_at = idle_at

    def trigger(self, project: str, name: str) -> None:
        self._due[project] = name
        self._woken.set()

    async def run(self) -> None:
        await self.take_spool()
        for project in await self._daemon.store.read(history.projects_with_news):
            self.stir(project)
        while True:
            if not self._due:
                self._woken = anyio.Event()
                with anyio.CancelScope(deadline=self._idle_at):
                    await self._woken.wait()
            while self._due:
                await self.consolidate(*self._due.popitem())
            if anyio.current_time() >= self._idle_at:
                self._idle_at, stirred, self._stirred = math.inf, self._stirred, set()
                for project in stirred:
                    await self.consolidate(project, "idle")

    async def take_spool(self) -> None:
        async with self._draining:
            async for context, prompt in spool.drain(self._daemon):
                self.stir(context.project.id)
                if prompt and self.settings.corrections:
                    await self._daemon.service(Corrections).hear_late(context, prompt)
                    context.finish()

    async def consolidate(self, project: str, trigger: str) -> Reflection:
        """A window opens when the agents are idle, or the user says that now will do."""
        await self.take_spool()
        counts = Reflection()
        await self._study(project, counts)
        await self._fold(project, counts, again=trigger == "reflect")
        await delete_spent(self._daemon)
        if trigger in ("idle", "reflect") and self._daemon.mode != "paused":
            counts.constraints = await self._window(project)
        if trigger != "idle" or counts != Reflection():
            self._log(project, trigger, counts)
        return counts

    async def catch_up(self, project: str, trigger: str) -> None:
        """Only the quick part, and only if there is news."""
        if project in self.unlearned:
            await self._study(project, counts := Reflection())
            if counts != Reflection():
                self._log(project, trigger, counts)

    def _log(self, project: str, trigger: str, counts: Reflection) -> None:
        event = Event(project, time.time(), "consolidation", "", "", trigger, "", Raw(msgspec.json.encode(counts)))
        self._daemon.service(EventLog).add(event)

    async def _study(self, project: str, counts: Reflection) -> None:
        """The quick part, which the next session needs: lessons, bug fixes, turns and the handoff."""
        async with self._studying:
            stirred_at = self._idle_at
            await self._daemon.service(EventLog).flush()
            while news := await self._daemon.store.read(lambda db: history.unlearned(db, project)):
                for session, learned in news:
                    await self._learn(project, session, learned, counts)
            await self._daemon.service(Lessons).load(project)
            if self._idle_at == stirred_at:  # Otherwise more may have come meanwhile.
                self.unlearned.discard(project)

    async def _learn(self, project: str, session: str, after: int, counts: Reflection) -> None:
        """A session that memory refuses is passed over, so that it cannot hold up all that come after it."""
        self._sessions = self._sessions or await load(SESSIONS)
        try:
            await self._facts.write(
                project, WORKER, partial(self._sessions.learn, session=session, after=after, counts=counts)
            )
        except StoreError:
            raise
        except UserError as error:
            log.warning("nothing learned from a session", error=str(error))
            await self._daemon.store.write(lambda db: history.mark_learned(db, project, session, None))

    async def _fold(self, project: str, counts: Reflection, *, again: bool) -> None:
        """It needs a worker process, so it waits for a new fact or a new day."""
        async with self._folding:
            newest = await self._facts.select(project, msgspec.structs.replace(FOLDED, limit=1))
            if not newest or (self._folded.get(project) == (mark := (newest[0].id, time.time() // DAY)) and not again):
                return
            fold = (await load(SURVEYS)).fold
            folded = await in_process(fold, self._daemon.store.path, project, FOLDED, time.time())
            counts.candidates = await derived.record(self._daemon, project, folded.candidates)
            counts.summaries = await derived.record(self._daemon, project, folded.summaries)
            counts.associations = (await derived.associate(self._daemon, project, folded.associations, WORKER)).linked
            self._folded[project] = mark

    async def _window(self, project: str) -> int:
        async with self._in_window:
            earlier = await self._daemon.store.read(lambda db: proposals.commit_times(db, time.time() - DAY))
            gate = Gate(self.settings.commits_a_window, self.settings.commits_a_day, earlier)
            with gate.window():
                landed = await self._daemon.service(Proposals).commit_waiting(project, gate)
                for job in self.idle_jobs:
                    await job(gate)
            return landed
