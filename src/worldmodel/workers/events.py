"""The event log actor: stores events in batches, behind the replies that they record.

While the store refuses them they wait here, up to a limit past which the oldest go. Events are not acknowledged
writes: kill -9 loses those of the last half second.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import Annotated

import anyio
from msgspec import Meta, Struct

from worldmodel.config import section
from worldmodel.daemon.core import Daemon
from worldmodel.ipc.messages.daemon import Event
from worldmodel.store import events
from worldmodel.store.actor import StoreError, Work
from worldmodel.store.sql import Sql

BATCH_SECONDS = 0.5
BACKLOG_LIMIT = 20_000
PRUNE_SECONDS = 600


class EventSettings(Struct, frozen=True):
    keep_days: Annotated[float, Meta(gt=0)] = 30
    """How long events are kept."""
    keep_at_most: Annotated[int, Meta(gt=0)] = 250_000
    """Past this many, the oldest go."""


section("events", EventSettings)


class EventLog:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._waiting: deque[Event | Work[None]] = deque(maxlen=BACKLOG_LIMIT)
        self._arrived = anyio.Event()
        self._flushing = anyio.Lock()
        self._next_prune = 0.0
        self.listeners: list[Callable[[Event], None]] = []
        """Called with each event as it is queued. They must only queue it."""

    def add(self, event: Event) -> None:
        self.along(event)
        for listener in self.listeners:
            listener(event)

    def along(self, write: Event | Work[None]) -> None:
        """Have bookkeeping that no one waits for go into the next batch."""
        self._waiting.append(write)
        self._arrived.set()

    async def run(self) -> None:
        while True:
            if not self._waiting:
                self._arrived = anyio.Event()
                await self._arrived.wait()
            await anyio.sleep(BATCH_SECONDS)
            await self.flush()

    async def flush(self) -> None:
        """Return once all that was queued is stored."""
        async with self._flushing:
            batch, self._waiting = self._waiting, deque(maxlen=BACKLOG_LIMIT)
            if not batch:
                return
            try:
                await self._daemon.store.write(lambda db: self._store(db, batch))
            except StoreError:
                batch.extend(self._waiting)
                self._waiting = batch
                raise

    async def _store(self, db: Sql, batch: deque[Event | Work[None]]) -> None:
        await events.append(db, [item for item in batch if isinstance(item, Event)])
        for item in batch:
            if not isinstance(item, Event):
                await item(db)
        if time.monotonic() > self._next_prune:
            self._next_prune = time.monotonic() + PRUNE_SECONDS
            settings = self._daemon.config.get(EventSettings)
            await events.prune(db, before=time.time() - settings.keep_days * 86400, keep=settings.keep_at_most)
