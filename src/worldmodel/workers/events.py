"""The event log actor: stores events in batches, behind the replies that they record.

While the store refuses them they wait here, up to a limit past which the oldest go. One that crashes is logged and
dropped alone. Events are not acknowledged writes: kill -9 loses those of the last half second.
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import anyio
import structlog

from worldmodel.daemon.core import Daemon
from worldmodel.ipc.messages.daemon import Event
from worldmodel.store import events
from worldmodel.store.actor import StoreError, Work
from worldmodel.store.sql import Sql

Item = Event | Work[None]

BATCH_SECONDS = 0.5
# Encoding a batch holds the event loop.
BATCH_SIZE = 256
BACKLOG_LIMIT = 20_000
RETRY_SECONDS = 5

log = structlog.get_logger()


class EventLog:
    def __init__(self, daemon: Daemon) -> None:
        self._store = daemon.store
        self._waiting: deque[Item] = deque(maxlen=BACKLOG_LIMIT)
        self._arrived = anyio.Event()
        self._flushing = anyio.Lock()
        self.listeners: list[Callable[[Event], None]] = []
        """Called with each event as it is queued. They must only queue it."""

    def add(self, event: Event) -> None:
        self.along(event)
        for listener in self.listeners:
            listener(event)

    def along(self, write: Item) -> None:
        """Have bookkeeping that no one waits for go into the next batch. It is run again if that does not commit."""
        self._waiting.append(write)
        self._arrived.set()

    async def run(self) -> None:
        while True:
            if not self._waiting:
                self._arrived = anyio.Event()
                await self._arrived.wait()
            await anyio.sleep(BATCH_SECONDS)
            try:
                await self.flush()
            except StoreError as error:
                log.warning("events are waiting for the store", count=len(self._waiting), error=str(error))
                await anyio.sleep(RETRY_SECONDS)

    async def flush(self) -> None:
        """Return once all that was queued is stored."""
        async with self._flushing:
            for _ in range(0, len(self._waiting), BATCH_SIZE):
                batch = deque(self._waiting.popleft() for _ in range(min(BATCH_SIZE, len(self._waiting))))
                try:
                    with anyio.CancelScope(shield=True):  # Or no one would know whether the batch was stored.
                        await self._store_all(batch)
                finally:
                    room = BACKLOG_LIMIT - len(self._waiting)
                    self._waiting.extendleft(list(reversed(batch))[:room])

    async def _store_all(self, batch: deque[Item]) -> None:
        """What is left in the batch afterwards was refused by the store."""
        size = len(batch)
        while batch:
            try:
                await self._store.write(partial(_write, list(batch)[:size]))
            except StoreError:
                raise
            except Exception:
                if size > 1:  # Find the one at fault.
                    size = 1
                    continue
                log.exception("dropped an event")
            for _ in range(size):
                batch.popleft()


async def _write(items: Sequence[Item], db: Sql) -> None:
    await events.append(db, [item for item in items if isinstance(item, Event)])
    for item in items:
        if not isinstance(item, Event):
            await item(db)
