"""The decay actor: once a day, archives the unsettled facts that have fallen under their floor.

It goes by the wall clock and by the time of its last run in the store, so neither a restart nor a sleeping laptop puts
it off. A run that fails is not noted, and is made again.
"""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.memory.dates import DAY
from worldmodel.memory.facts import Fact, Source
from worldmodel.memory.standing import Standing
from worldmodel.store import chores, days, facts
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported

if TYPE_CHECKING:
    from worldmodel.workers.memory import surveys
    from worldmodel.workers.memory.writes import Writer
else:
    surveys = Unimported("worldmodel.workers.memory.surveys")

CHORE = "decay"
FIRST_LOOK_SECONDS = 5
LOOK_SECONDS = 600
BATCH = 25
LAG_DAYS = 7


async def daily(
    last_run: Callable[[], Awaitable[float]], job: Callable[[], Awaitable[object]], clock: Callable[[], float]
) -> None:
    await anyio.sleep(FIRST_LOOK_SECONDS)
    while True:
        if not 0 <= clock() - await last_run() < DAY:
            await job()
        await anyio.sleep(LOOK_SECONDS)


class Decay:
    def __init__(self, daemon: Daemon) -> None:
        self._store, self._facts = daemon.store, daemon.service(Facts)

    async def last_run(self) -> float:
        return await self._store.read(lambda db: chores.last_run(db, CHORE))

    async def run(self) -> None:
        await daily(self.last_run, self._retire_everywhere, time.time)

    async def _retire_everywhere(self) -> None:
        """It judges as of some days of use ago, so that a clock which is briefly wrong retires nothing."""
        await self.retire(None, at=await self._store.read(lambda db: days.ago(db, LAG_DAYS, time.time())))
        await self._store.write(lambda db: chores.note_run(db, CHORE, time.time()))

    async def retire(self, project: str | None, *, at: float | None = None, dry_run: bool = False) -> list[Fact]:
        """A project of None means all of them."""
        if not await self._store.read(lambda db: facts.unsettled(db, 0, 1)):
            return []
        standing = replace(await self._facts.standing(), now=at or time.time())
        numbers = await in_process(surveys.faded, self._store.path, project, standing)
        retired = []
        for start in range(0, len(numbers), BATCH):
            work = partial(_retire, numbers[start : start + BATCH], standing, dry_run)
            retired += await self._facts.write(project or "", Source("worker", CHORE), work)
        return retired


async def _retire(numbers: list[int], standing: Standing, dry_run: bool, writer: "Writer") -> list[Fact]:
    """Each is judged again, since it may have been corroborated meanwhile."""
    due = [each for each in (await facts.by_number(writer.db, numbers)).values() if standing.should_retire(each.fact)]
    for _, project, fact in () if dry_run else due:
        await writer._replace(project=project).update(fact, replace(fact, lifecycle="archived"), "retired")
    return [each.fact for each in due]
