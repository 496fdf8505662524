"""A connection, as queries see it. Each method is one hop to SQLite's thread."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import aiosqlite
import anyio
import msgspec

from worldmodel.files import stamp

Parameters = Sequence[object] | Mapping[str, object]


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def is_disk_fault(error: Exception) -> bool:
    """Whether SQLite found the disk full, read-only or failing."""
    name: str = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN"))


def read_only_address(path: Path) -> str:
    """A URI by which a database can be read now, even where SQLite cannot make the files that it keeps beside it."""
    address = f"{path.as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=0)) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if is_disk_fault(error):
            log = path.with_name(f"{path.name}-wal")
            return f"{address}&readonly_shm=1" if (stamp(log) or (0, 0))[1] else f"{address}&immutable=1"
    return address


class Sql:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    @classmethod
    async def open(cls, file: Path | str, *, busy_seconds: float) -> Self:
        """By path or URI. Transactions are explicit: nothing begins or commits by itself."""
        return cls(await aiosqlite.connect(file, timeout=busy_seconds, isolation_level=None, uri=isinstance(file, str)))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @property
    def changes(self) -> int:
        """How many rows this connection has changed in its life."""
        return self._connection.total_changes

    async def run(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        """Run one statement and return all its rows."""
        return list(await self._connection.execute_fetchall(statement, parameters))

    async def value(self, statement: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = await self.run(statement, parameters)
        return rows[0][0] if rows else None

    async def many(self, statement: str, rows: Iterable[Parameters]) -> None:
        await self._connection.executemany(statement, rows)

    async def script(self, statements: str) -> None:
        await self._connection.executescript(statements)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._connection.close()
