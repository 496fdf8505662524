"""The upkeep actor: lets go of what has been idle, and deletes what retention no longer keeps.

It works in short steps, so that no write waits long behind it. A round that fails is made again in the next.
"""

import gc
import time
from contextlib import suppress
from functools import partial
from typing import Annotated

import anyio
from msgspec import Meta, Struct

from worldmodel.config import section
from worldmodel.daemon import garbage
from worldmodel.daemon.core import Daemon
from worldmodel.store import days, events, journal
from worldmodel.store.actor import StoreError
from worldmodel.store.sql import Sql

ROUND_SECONDS = 60
EVENTS_A_STEP = 2000
# A daemon that is never quiet collects its garbage all the same, this often.
COLLECT_SECONDS = 86_400


class DaemonSettings(Struct, frozen=True):
    idle_seconds: Annotated[float, Meta(gt=0)] = 1800
    """How long an unused project's rules, indexes and watchers stay in memory."""


class EventSettings(Struct, frozen=True):
    keep_days: Annotated[float, Meta(gt=0, le=days.KEPT - 2)] = 30
    """How long events are kept. Only the days on which the daemon runs count."""
    keep_at_most: Annotated[int, Meta(gt=0)] = 250_000
    """Past this many, the oldest go."""


section("daemon", DaemonSettings)
section("events", EventSettings)


class Upkeep:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._collected_at = time.monotonic()
        self._held: dict[str, int] = {}

    def sweep(self) -> dict[str, int]:
        """Have each part that can `unload(before)` do so, and return how many things each still holds."""
        daemon = self._daemon
        before = time.monotonic() - daemon.config.get(DaemonSettings).idle_seconds
        parts = [daemon.projects, daemon.sessions, *daemon.services.values()]
        return {type(part).__name__: part.unload(before) for part in parts if hasattr(part, "unload")}

    async def run(self) -> None:
        while True:
            with suppress(StoreError):  # The store reports its own problem.
                await self._prune()
            await anyio.sleep(pause := min(ROUND_SECONDS, self._daemon.config.get(DaemonSettings).idle_seconds))
            self._collect_if_quiet(self.sweep(), pause)
            garbage.give_back_memory()

    def _collect_if_quiet(self, held: dict[str, int], quiet_seconds: float) -> None:
        """Only use and unloading make garbage, so a daemon that is left alone soon stops collecting."""
        now, used_at = time.monotonic(), self._daemon.projects.used_at
        may_stall = now - used_at > quiet_seconds or now - self._collected_at > COLLECT_SECONDS
        if may_stall and (self._collected_at < used_at or held != self._held):
            gc.collect()
            self._collected_at, self._held = now, held

    async def _prune(self) -> None:
        kept, store, now = self._daemon.config.get(EventSettings), self._daemon.store, time.time()
        await store.write(partial(_begin_day, now, kept.keep_days))
        step = partial(events.prune, now=now, keep_days=kept.keep_days, keep=kept.keep_at_most, at_most=EVENTS_A_STEP)
        while await store.write(step):
            pass


async def _begin_day(now: float, keep_days: float, db: Sql) -> None:
    if await days.note(db, now):
        await events.prune_totals(db, now, keep_days)
        await journal.prune(db, await days.ago(db, keep_days, now))
