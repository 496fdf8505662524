"""A connection, as queries see it. Each method is one hop to SQLite's thread."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import aiosqlite
import msgspec

Parameters = Sequence[object] | Mapping[str, object]


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Sql:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    @classmethod
    async def open(cls, path: Path, *, busy_seconds: float) -> Self:
        """Transactions are explicit: nothing begins or commits by itself."""
        return cls(await aiosqlite.connect(path, timeout=busy_seconds, isolation_level=None))

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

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
        await self._connection.close()
