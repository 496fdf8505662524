"""Reading the store from a worker process, with the same queries as the daemon."""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from worldmodel.store.sql import Parameters, Sql

T = TypeVar("T")


class DirectSql(Sql):
    """Read-only, and on the calling thread: a worker has nothing else to do meanwhile."""

    def __init__(self, path: Path) -> None:
        self._direct = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None)

    async def run(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        return self._direct.execute(statement, parameters).fetchall()

    def read(self, work: Callable[[Sql], Awaitable[T]]) -> T:
        """Nothing in `work` can wait, so it needs no event loop."""
        try:
            work(self).__await__().send(None)
        except StopIteration as finished:
            result: T = finished.value
            return result
        raise TypeError("a query may await nothing but its Sql")


def read_directly(path: Path, work: Callable[[Sql], Awaitable[T]]) -> T:
    db = DirectSql(path)
    with closing(db._direct):
        return db.read(work)
