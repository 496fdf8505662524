"""The examiner: flags the contradictions of facts that came in bulk or by a merge, in a worker process.

Which facts are left is in the store, so after a failure or a restart it goes on where it was.
"""

import time
from functools import partial
from typing import TYPE_CHECKING

import anyio

from worldmodel.daemon.core import Daemon, load
from worldmodel.store import facts, links
from worldmodel.store.sql import Sql
from worldmodel.workers.processes import in_process

if TYPE_CHECKING:
    from worldmodel.workers.memory.surveys import Examined


class Examiner:
    def __init__(self, daemon: Daemon) -> None:
        self._store = daemon.store
        self._woken = anyio.Event()
        self._one_page_at_a_time = anyio.Lock()
        daemon.projects.on_change.append(lambda _: self.wake())

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken = anyio.Event()
            while await self.examine(1):
                pass
            await self._woken.wait()

    async def examine(self, at_least: int) -> int:
        """Return how many were examined, which is fewer only if none is left."""
        done = 0
        while done < at_least:
            async with self._one_page_at_a_time:
                if not await self._store.read(partial(facts.unexamined, limit=1)):
                    break
                surveys = await load("worldmodel.workers.memory.surveys")
                page: Examined = await in_process(surveys.examine, self._store.path, time.time())
                await self._store.write(partial(_store, page))
            done += len(page.numbers)
        return done


async def _store(page: "Examined", db: Sql) -> None:
    await facts.file_keys(db, page.keys)
    for project, link in page.links:
        await links.save(db, project, [link], link.created_at, "detector")
    await facts.mark_examined(db, page.numbers)
