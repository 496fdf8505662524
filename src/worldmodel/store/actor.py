"""The store actor: the one writer.

Writes that wait together commit together, each in a savepoint, so one that fails takes no other with it. A write is
acknowledged only after its commit is on disk. Cancelling a caller does not cancel its write.

A file that cannot be opened for writing is left alone, and tried again by each write. Meanwhile writes fail with the
reason, and reads see the file as it stands, so stored rules hold on a full or read-only disk and in a long upgrade.
"""

import math
import os
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Generic, TypeVar

import anyio
import structlog

from worldmodel.errors import UserError
from worldmodel.files import inode
from worldmodel.store import schema
from worldmodel.store.sql import Sql, is_disk_fault, read_only_address

T = TypeVar("T")
Work = Callable[[Sql], Awaitable[T]]

BUSY_SECONDS = 5.0
# Checks wait for the file to open, so both of these must end well inside a hook's patience.
OPENING_BUSY_SECONDS = 0.4
OPENING_SECONDS = 1
QUEUE_SIZE = 256

log = structlog.get_logger()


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
        self.opened = anyio.Event()
        """Set once the file is in this release's format and can be written."""
        self._tried = anyio.Event()
        self._patient_until = anyio.current_time() + OPENING_SECONDS if os.path.exists(path) else math.inf
        self._damage = self._obstacle = ""
        self._reader: Sql | None = None
        self._submit, self._jobs = anyio.create_memory_object_stream[_Job[Any]](QUEUE_SIZE)

    @property
    def problem(self) -> str:
        return self._damage or self._obstacle

    async def settle(self) -> None:
        """Wait until the file has opened, has failed to, or has taken too long."""
        if not self._tried.is_set():
            with anyio.CancelScope(deadline=self._patient_until):
                await self._tried.wait()

    async def read(self, work: Work[T]) -> T:
        """Query what is committed. Readers never wait for the writer."""
        await self.settle()
        try:
            return await (work(self._reader) if self._reader else self._peek(work))
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    async def write(self, work: Work[T], *, transaction: bool = True) -> T:
        """Make a change, all of it or none. `work` must await nothing but its `Sql`.

        Without `transaction` it runs alone and unwrapped, as VACUUM and checkpoints must.
        """
        job = _Job(work, alone=not transaction)
        await self._submit.send(job)
        await job.done.wait()
        if job.error:
            raise self._explain(job.error)
        return job.result

    async def flush(self) -> None:
        """Return once the writes queued so far have been tried."""
        if self.opened.is_set():
            await self.write(lambda db: db.run("SELECT 1"), transaction=False)

    async def _peek(self, work: Work[T]) -> T:
        try:
            address = await anyio.to_thread.run_sync(read_only_address, self.path)
            async with await Sql.open(address, busy_seconds=OPENING_BUSY_SECONDS) as db:
                if await schema.format_of(db) <= schema.latest():
                    return await work(db)
        except sqlite3.Error as error:
            log.warning("the store cannot be read as it is", error=str(error))
        raise StoreError(self.problem or f"{self.path} is being upgraded. Try again in a moment.")

    def _explain(self, error: Exception) -> Exception:
        """What the user can put right is worded for them, and stays the store's problem until it has passed."""
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            self._damage = (
                f"{self.path} is damaged ({error}) and was left as it is. Run `worldmodel daemon stop`, move "
                f"{self.path.name}* away, and copy a file from backups/ to its place if you have one."
            )
            return StoreError(self._damage)
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            self._obstacle = f"{self.path} is locked by another program. Close that program and try again."
        elif is_disk_fault(error):
            self._obstacle = f"{self.path} cannot be written ({error}). Check the disk's space and permissions."
        else:
            return error
        return StoreError(self._obstacle)

    async def run(self) -> None:
        """A rollback that fails ends it, and the supervisor starts it again with new connections."""
        jobs: list[_Job[Any]] = []
        async with AsyncExitStack() as connections:
            while not (writer := await self._open(connections)):
                _refuse(jobs, self.problem)
                jobs = await self._waiting()
            try:
                await self._serve(writer, jobs)
            finally:
                self._reader = None

    async def _serve(self, db: Sql, jobs: list[_Job[Any]]) -> None:
        file = inode(self.path)
        while True:
            if inode(self.path) != file:  # SQLite would go on writing to it, and all of that would be lost.
                self._obstacle = f"{self.path} was moved or deleted while in use. Run `worldmodel daemon stop`."
                _refuse(jobs, self._obstacle)
            else:
                changes = db.changes
                await _perform(db, jobs)
                if db.changes > changes and not any(job.error for job in jobs):
                    self._obstacle = ""
            jobs = await self._waiting()

    async def _open(self, connections: AsyncExitStack) -> Sql | None:
        earlier = self.problem
        try:
            with anyio.CancelScope(shield=True):
                async with AsyncExitStack() as opening:
                    writer = await opening.enter_async_context(
                        await Sql.open(self.path, busy_seconds=OPENING_BUSY_SECONDS)
                    )
                    await schema.migrate(writer, self.path)
                    await writer.run(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")
                    reader = await opening.enter_async_context(await Sql.open(self.path, busy_seconds=BUSY_SECONDS))
                    await reader.run("PRAGMA query_only = ON")
                    connections.push_async_exit(opening.pop_all())
        except (sqlite3.Error, OSError, UserError) as error:
            self._damage = ""
            explained = self._explain(error)
            self._obstacle = str(explained) if isinstance(explained, UserError) else f"{self.path}: {error}"
            if self.problem != earlier:
                log.warning("the store cannot be opened", error=self.problem)
            return None
        finally:
            self._tried.set()
        self._reader, self._damage, self._obstacle = reader, "", ""
        self.opened.set()
        return writer

    async def _waiting(self) -> list[_Job[Any]]:
        first = await self._jobs.receive()
        return [first, *(self._jobs.receive_nowait() for _ in range(self._jobs.statistics().current_buffer_used))]


def _refuse(jobs: list[_Job[Any]], why: str) -> None:
    for job in jobs:
        job.error = StoreError(why)
        job.done.set()


async def _perform(db: Sql, jobs: list[_Job[Any]]) -> None:
    with anyio.CancelScope(shield=True):  # SQLite would go on with a cancelled statement anyway.
        try:
            await _commit(db, [job for job in jobs if not job.alone])
        finally:  # Whatever happens, no caller is left waiting.
            for job in sorted(jobs, key=lambda job: job.alone):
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
