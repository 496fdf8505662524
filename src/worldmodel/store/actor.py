"""The store actor: the one writer.

Writes that wait together commit together, each in a savepoint, so one that fails takes no other with it. A write is
acknowledged only after its commit is on disk. Cancelling a caller does not cancel its write.

If the file cannot be opened, `run` raises and the supervisor tries again later. Meanwhile every read and write
fails with the reason, and the file is left alone.
"""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio

from worldmodel.errors import UserError
from worldmodel.store.schema import migrate
from worldmodel.store.sql import Sql

T = TypeVar("T")
Work = Callable[[Sql], Awaitable[T]]

BUSY_SECONDS = 5.0
# Checks wait for the first attempt to open the file, so it must end well inside a hook's patience.
OPENING_BUSY_SECONDS = 0.4
QUEUE_SIZE = 256


class StoreError(UserError):
    """The database is locked, full, damaged or too new."""


class _Job(Generic[T]):
    result: T

    def __init__(self, work: Work[T], *, alone: bool) -> None:
        self.work, self.alone = work, alone
        self.error: Exception | None = None
        self.done = anyio.Event()


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self.tried = anyio.Event()
        """Set once the file has opened or failed to."""
        self.opened = anyio.Event()
        self._reader: Sql | None = None
        self._submit, self._jobs = anyio.create_memory_object_stream[_Job[Any]](QUEUE_SIZE)

    async def read(self, work: Work[T]) -> T:
        """Query what is committed. Readers never wait for the writer."""
        reader = await self._available()
        try:
            return await work(reader)
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    async def write(self, work: Work[T], *, transaction: bool = True) -> T:
        """Make a change, all of it or none. `work` must await nothing but its `Sql`.

        Without `transaction` it runs alone and unwrapped, as VACUUM and checkpoints must.
        """
        await self._available()
        job = _Job(work, alone=not transaction)
        await self._submit.send(job)
        await job.done.wait()
        if job.error:
            raise self._explain(job.error)
        return job.result

    async def _available(self) -> Sql:
        if not self.tried.is_set():
            await self.tried.wait()
        if self._reader is None:
            raise StoreError(self.problem or "The store is closed.")
        return self._reader

    def _explain(self, error: Exception) -> Exception:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return StoreError(f"{self.path} is locked by another program. Close that program and try again.")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            self.problem = f"{self.path} is damaged ({error}) and was left as it is. Restore a backup or move it away."
            return StoreError(self.problem)
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            return StoreError(f"{self.path} cannot be written ({error}). Check the disk's space and permissions.")
        return error

    async def run(self) -> None:
        async with AsyncExitStack() as connections:
            try:
                with anyio.CancelScope(shield=True):
                    writer = await self._connect(connections, OPENING_BUSY_SECONDS)
                    await migrate(writer, self.path)
                    await writer.run(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
                    reader = await self._connect(connections, BUSY_SECONDS)
                    await reader.run("PRAGMA query_only = ON")
            except (sqlite3.Error, OSError, UserError) as error:
                self.problem = str(self._explain(error))
                raise StoreError(self.problem) from error
            else:
                self._reader, self.problem = reader, ""
                self.opened.set()
            finally:
                self.tried.set()
            try:
                await self._serve(writer)
            finally:
                self._reader = None

    async def _connect(self, connections: AsyncExitStack, busy_seconds: float) -> Sql:
        db = await Sql.open(self.path, busy_seconds=busy_seconds)

        async def close() -> None:
            with anyio.CancelScope(shield=True):
                await db.close()

        connections.push_async_callback(close)
        return db

    async def _serve(self, db: Sql) -> None:
        async for first in self._jobs:
            waiting = self._jobs.statistics().current_buffer_used
            jobs = [first, *(self._jobs.receive_nowait() for _ in range(waiting))]
            with anyio.CancelScope(shield=True):  # SQLite would go on with a cancelled statement anyway.
                try:
                    await _commit(db, [job for job in jobs if not job.alone])
                finally:  # A rollback that fails restarts this actor, and must leave no caller waiting.
                    for job in jobs:
                        if job.alone:
                            await _attempt(db, job)
                        job.done.set()


async def _attempt(db: Sql, job: _Job[Any]) -> None:
    try:
        job.result = await job.work(db)
    except Exception as error:  # noqa: BLE001 - raised again in the caller
        job.error = error


async def _commit(db: Sql, jobs: list[_Job[Any]]) -> None:
    if not jobs:
        return
    try:
        await db.run("BEGIN IMMEDIATE")
        for job in jobs:
            await db.run("SAVEPOINT job")
            await _attempt(db, job)
            if job.error and not db.in_transaction:  # A full disk rolls everything back.
                raise sqlite3.OperationalError from job.error
            if job.error:
                await db.run("ROLLBACK TO job")
        await db.run("COMMIT")
    except sqlite3.Error as error:
        cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
        for job in jobs:
            job.error = job.error or cause
        if db.in_transaction:
            await db.run("ROLLBACK")
