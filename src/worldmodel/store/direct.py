"""Reading the store from a worker process, with the same queries as the daemon."""

import sqlite3
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from worldmodel.store.sql import Parameters, Sql, read_only_address

T = TypeVar("T")


class DirectSql(Sql):
    """Read-only, and on the calling thread: a worker has nothing else to do meanwhile."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connect()

    def _connect(self) -> None:
        self._address = read_only_address(self._path)
        self._direct = sqlite3.connect(self._address, uri=True, isolation_level=None)

    async def run(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        return self._direct.execute(statement, parameters).fetchall()

    def read(self, work: Callable[[Sql], Awaitable[T]]) -> T:
        """Nothing in `work` can wait, so it needs no event loop."""
        if not self._address.endswith("mode=ro"):  # It would not see what is written once the disk has recovered.
            self._direct.close()
            self._connect()
        try:
            work(self).__await__().send(None)
        except StopIteration as finished:
            result: T = finished.value
            return result
        raise TypeError("a query may await nothing but its Sql")


def read_directly(path: Path, work: Callable[[Sql], Awaitable[T]]) -> T:
    db = DirectSql(path)
    try:
        return db.read(work)
    finally:
        db._direct.close()
