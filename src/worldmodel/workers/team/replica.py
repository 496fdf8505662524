"""The sync actor: keeps one project in step with its team's log.

Each step is safe to repeat, and our place in either log moves only after the step is stored. So it may be cancelled or
killed anywhere. While the server is away it tries again after a growing pause, and nothing else notices.
"""

import random
import time
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
import structlog

from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.ipc.messages.team import Synced
from worldmodel.store import team_server, teams
from worldmodel.store.team_server import Server
from worldmodel.store.teams import Membership
from worldmodel.workers.processes import in_process
from worldmodel.workers.team import arrivals, parcels

FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 15
HEARTBEAT_SECONDS = 60
"""A connection that died in silence, or a pooler that drops notifications, is noticed by then."""
REST_SECONDS = 0.05
"""Between rounds, so that a burst of changes travels together."""
CHANGES_A_PUSH = 1000
PACKED_ON_THE_LOOP = 40

log = structlog.get_logger()


class _Wish:
    """A caller that waits for the end of a round which began after it asked."""

    def __init__(self) -> None:
        self.done = anyio.Event()
        self.problem = "The sync was interrupted. See `worldmodel team status`."


class Replica:
    def __init__(self, daemon: Daemon, member: Membership, conninfo: str) -> None:
        self._daemon, self.member, self.conninfo = daemon, member, conninfo
        self.read_only = False
        self.problem = ""
        self.synced_at: float | None = None
        self._pushed = self._pulled = 0
        self._wishes: list[_Wish] = []
        self._woken, self._wished, self._stopping = anyio.Event(), anyio.Event(), anyio.Event()
        self._running = anyio.Lock()

    def wake(self) -> None:
        self._woken.set()

    async def sync(self) -> Synced:
        pushed, pulled = self._pushed, self._pulled
        self._wishes.append(wish := _Wish())
        self._wished.set()
        self.wake()
        await wish.done.wait()
        if wish.problem:
            raise UserError(wish.problem)
        await arrivals.finish_comparing(self._daemon)
        return Synced(self._pushed - pushed, self._pulled - pulled)

    async def stop(self) -> None:
        self._stopping.set()
        async with self._running:
            self._answer(self._wishes, "This project has left its team.")

    async def run(self) -> None:
        async with self._running:
            try:
                await _first(self._stopping.wait, self._keep_in_step)
            finally:
                self._answer(self._wishes, None)

    def _answer(self, wishes: list[_Wish], problem: str | None) -> None:
        for wish in list(wishes):
            wish.problem = wish.problem if problem is None else problem
            wish.done.set()
            self._wishes.remove(wish)

    async def _keep_in_step(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while True:
            wishes, before = list(self._wishes), self.synced_at
            try:
                async with team_server.connect(self.conninfo, self.member.remote) as server:
                    await self._follow(server)
            except UserError as error:
                if self.problem != str(error):
                    log.warning("team sync failed", project=self.member.project, error=str(error))
                self.problem = str(error)
                self._answer([wish for wish in wishes if wish in self._wishes], self.problem)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS) if self.synced_at == before else FIRST_PAUSE_SECONDS
            with anyio.move_on_after(0 if self._wishes else pause * random.uniform(0.5, 1)):
                self._wished = anyio.Event()
                await self._wished.wait()

    async def _follow(self, server: Server) -> None:
        member = self.member
        await server.migrate()
        if not await server.has(member.pulled, member.stamp):
            member.pushed = member.pulled = 0
            await self._save_progress()
        await server.listen()
        while True:
            self._woken, wishes = anyio.Event(), list(self._wishes)
            self.read_only = not await server.may_write()
            while not self.read_only and await self._push(server):
                pass
            await self._pull(server)
            self.problem, self.synced_at = "", time.time()
            self._answer(wishes, "")
            await anyio.sleep(REST_SECONDS)
            with anyio.move_on_after(HEARTBEAT_SECONDS):
                await _first(self._woken.wait, server.news)

    async def _push(self, server: Server) -> bool:
        """Returns whether there was anything to look at."""
        store, member = self._daemon.store, self.member
        news = await store.read(lambda db: teams.news(db, member.project, member.pushed, CHANGES_A_PUSH))
        if len(news.changes) > PACKED_ON_THE_LOOP:
            parcel = await in_process(parcels.pack_directly, store.path, member, news)
        elif news.changes:
            parcel = await store.read(lambda db: parcels.pack(db, member, news))
        else:
            member.pushed = news.last
            return False
        if parcel.newly_shared:  # First, so that a purge follows them even if we die before the server answers.
            await store.write(lambda db: teams.mark(db, member.project, parcel.newly_shared))
        if parcel.entries:
            self._pushed += await server.push(parcel.entries)
        if parcel.withdrawn:
            await store.write(lambda db: teams.unmark(db, member.project, parcel.withdrawn))
        member.pushed = news.last
        if parcel.entries:
            await self._save_progress()
        return True

    async def _pull(self, server: Server) -> None:
        member, changed = self.member, 0
        while page := await server.pull(member.pulled):
            self._pulled += await arrivals.adopt_constraints(self._daemon, member, page.constraints)
            changed += await arrivals.store_facts(self._daemon, member, page)
            member.pulled, member.stamp = page.last, page.stamp
            await self._save_progress()
        self._pulled += changed
        if changed or self.synced_at is None:  # The last run may have died just here.
            await arrivals.compare(self._daemon, member.project)

    async def _save_progress(self) -> None:
        await self._daemon.store.write(partial(teams.save_progress, membership=self.member))


async def _first(*waits: Callable[[], Awaitable[object]]) -> None:
    """Run them all until one returns."""

    async def finish(wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        for wait in waits:
            tasks.start_soon(finish, wait)
