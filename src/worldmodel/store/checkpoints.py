"""A project's graph checkpoints, in a file that the graph's own process writes.

A turn makes five writes, each of which may hold a whole conversation. Through the daemon they would cost the graph
twice as much and hold up everyone's checks. A write that has returned is on the disk.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import finalize

from worldmodel.errors import UserError

CHECKPOINTS = "checkpoints"
BUSY_SECONDS = 30

_UNDER = "path >= ?1 AND path < ?1 || char(127)"
_PUT = "INSERT INTO checkpoints VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2 WHERE ?3"


class CheckpointFile:
    """Bodies by their ASCII paths. Threads may share one, and processes the file."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, Lock()
        self._db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        finalize(self, self._db.close)
        with suppress(UserError):  # It does not wait for another process that is doing the same.
            self._run("PRAGMA journal_mode = WAL", ())
        self._run("PRAGMA synchronous = FULL", ())
        self._run("CREATE TABLE IF NOT EXISTS checkpoints (path TEXT PRIMARY KEY, body BLOB NOT NULL) STRICT", ())

    def put(self, rows: Sequence[tuple[str, bytes, bool]]) -> None:
        """Each is a path, a body, and whether it replaces a body that is there."""
        self._run(_PUT, *rows)

    def remove(self, *unders: str) -> None:
        self._run(f"DELETE FROM checkpoints WHERE {_UNDER}", *zip(unders))

    def last(self, under: str) -> list[tuple[str, bytes]]:
        return self._run(f"SELECT path, body FROM checkpoints WHERE {_UNDER} ORDER BY path DESC LIMIT 1", [under])

    def bodies(self, under: str) -> list[bytes]:
        return [body for (body,) in self._run(f"SELECT body FROM checkpoints WHERE {_UNDER} ORDER BY path", [under])]

    def paths(self, under: str) -> list[str]:
        return [path for (path,) in self._run(f"SELECT path FROM checkpoints WHERE {_UNDER}", [under])]

    def copy_to(self, path: Path) -> None:
        self._run("VACUUM INTO ?", [str(path)])

    def _run(self, statement: str, *rows: Sequence[object]) -> list[Any]:
        """Once for each row of parameters, all or none. Each call into SQLite gives up the GIL, so there are few."""
        try:
            with self._lock, self._db:
                if len(rows) == 1:
                    return self._db.execute(statement, rows[0]).fetchall()
                self._db.execute("BEGIN IMMEDIATE")
                return self._db.executemany(statement, rows).fetchall()
        except sqlite3.DatabaseError as error:
            raise UserError(f"The checkpoints in {self._path} cannot be used: {error}.") from error


def back_up_checkpoints(folder: Path, target: Path) -> None:
    for file in folder.glob("*.db"):
        target.mkdir(0o700, exist_ok=True)
        (target / file.name).unlink(missing_ok=True)
        CheckpointFile(str(file)).copy_to(target / file.name)
