"""Stored worlds. Definitions and log entries pass through as JSON, and only worker processes decode them."""

from collections.abc import Sequence

from msgspec import Raw, Struct, convert
from msgspec.structs import astuple

from worldmodel.store import journal
from worldmodel.store.sql import Sql


class WorldRow(Struct, frozen=True, array_like=True):
    id: str
    project: str
    name: str
    version: str
    by_user: bool
    changed_at: float
    tuned: bool = False


class Update(Struct, frozen=True):
    """What a job changed in a world."""

    entries: Sequence[bytes] = ()
    definition: bytes | None = None
    """If there is one, `entries` is the whole log."""
    summary: Sequence[str] = ()


async def _rows(db: Sql, where: str, parameters: Sequence[object]) -> list[WorldRow]:
    rows = await db.run(f"SELECT * FROM worlds WHERE {where} ORDER BY name", parameters)
    return convert(rows, list[WorldRow], strict=False)


async def of_project(db: Sql, project: str) -> list[WorldRow]:
    return await _rows(db, "project = ?", [project])


async def untuned(db: Sql) -> list[WorldRow]:
    return await _rows(db, "NOT tuned", [])


async def snapshot(db: Sql, row: WorldRow) -> bytes | None:
    """None if the world is no longer at this version. It is one statement, so no write can come between its parts."""
    found: bytes | None = await db.value(
        """SELECT CAST('{"definition":' || d.body || ',"log":[' || coalesce(
                  (SELECT group_concat(body) FROM (SELECT body FROM world_log WHERE world = w.id ORDER BY seq)), ''
                  ) || ']}' AS BLOB)
           FROM worlds w JOIN world_definitions d ON d.world = w.id WHERE w.id = ? AND w.version = ?""",
        [row.id, row.version],
    )
    return found


def _change(row: WorldRow, change: str, at: float, author: str, body: object = None) -> journal.Change:
    return journal.Change(
        project=row.project, entity="world", entity_id=row.id, change=change, at=at, author=author, body=body
    )


async def update(db: Sql, row: WorldRow, changes: Update, author: str) -> None:
    await db.run("INSERT OR REPLACE INTO worlds VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(row))
    if changes.definition is not None:
        await db.run(
            "INSERT OR REPLACE INTO world_definitions VALUES (?, ?, ?)", [row.id, row.project, changes.definition]
        )
        await db.run("DELETE FROM world_log WHERE world = ?", [row.id])
        await journal.append(db, [_change(row, "saved", row.changed_at, author, changes.summary)])
    else:
        await journal.append(
            db, [_change(row, "logged", row.changed_at, author, Raw(each)) for each in changes.entries]
        )
    await db.many(
        "INSERT INTO world_log (world, project, body) VALUES (?, ?, ?)",
        [(row.id, row.project, entry) for entry in changes.entries],
    )


async def remove(db: Sql, row: WorldRow, now: float, author: str) -> None:
    await db.run("DELETE FROM worlds WHERE id = ?", [row.id])
    for table in ("world_definitions", "world_log"):
        await db.run(f"DELETE FROM {table} WHERE world = ?", [row.id])
    await journal.append(db, [_change(row, "removed", now, author)])
