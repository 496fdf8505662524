"""The event log actor: stores events in batches, behind the replies that they record.

While the store refuses them they wait here, up to a limit past which the oldest go. One that crashes is logged and
dropped alone. Events are not acknowledged writes: kill -9 loses those of the last half second.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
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


class _Round:
    def __init__(self) -> None:
        self.wanted, self.done = anyio.Event(), anyio.Event()
        self.problem = ""


class EventLog:
    def __init__(self, daemon: Daemon) -> None:
        self._store = daemon.store
        self._waiting: deque[Item] = deque(maxlen=BACKLOG_LIMIT)
        self._arrived = anyio.Event()
        self._next = _Round()
        self._is_storing = False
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

    async def flush(self) -> None:
        """Return once all that was queued is stored."""
        if self._waiting or self._is_storing:
            round_ = self._next
            round_.wanted.set()
            self._arrived.set()
            await round_.done.wait()
            if round_.problem:
                raise StoreError(round_.problem)

    async def catch_up(self) -> None:
        """For a reader, to whom what was stored before the disk filled is better than nothing."""
        with suppress(StoreError):
            await self.flush()

    async def run(self) -> None:
        pause = BATCH_SECONDS
        while True:
            await self._arrived.wait()
            with anyio.move_on_after(pause):
                await self._next.wanted.wait()
            round_, self._next, self._arrived, self._is_storing = self._next, _Round(), anyio.Event(), True
            try:
                await self._store_first(len(self._waiting))
                pause = BATCH_SECONDS
            except StoreError as error:
                round_.problem, pause = str(error), RETRY_SECONDS
                self._arrived.set()
            finally:
                self._is_storing = False
                round_.done.set()

    async def _store_first(self, count: int) -> None:
        size = BATCH_SIZE
        while count:
            batch = [self._waiting.popleft() for _ in range(min(size, count))]
            try:
                await self._store.write(partial(_write, batch))
            except StoreError:
                self._put_back(batch)
                raise
            except Exception:
                if size := len(batch) // 2:  # Close in on the one at fault.
                    self._put_back(batch)
                    continue
                log.exception("dropped an event")
                size = BATCH_SIZE
            count -= len(batch)

    def _put_back(self, batch: list[Item]) -> None:
        self._waiting.extendleft(batch[::-1][: BACKLOG_LIMIT - len(self._waiting)])


async def _write(items: Sequence[Item], db: Sql) -> None:
    await events.append(db, [item for item in items if isinstance(item, Event)])
    for item in items:
        if not isinstance(item, Event):
            await item(db)
