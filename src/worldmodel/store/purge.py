"""Erasing a fact's text from a database: the live one, or a backup."""

import sqlite3
from collections.abc import Awaitable, Callable, Collection, Sequence
from pathlib import Path

import msgspec

from worldmodel.store import facts, history
from worldmodel.store.actor import BUSY_SECONDS
from worldmodel.store.sql import Sql, to_json

_EMPTY_COUNTS = "DELETE FROM fact_counts WHERE NOT count"  # Their topics may be tags.


def _is_distinctive(text: str) -> bool:
    """A short text, or a common word, turns up in other things by chance."""
    return len(text) >= (16 if text.isalpha() else 8)


def _escaped(text: str) -> str:
    return msgspec.json.encode(text).decode()[1:-1]


async def quoting(db: Sql, text: str) -> list[str]:
    """The facts that hold this text and are a hidden copy of it, a turn or a worker's product."""
    rows = await db.run(
        """SELECT id FROM facts WHERE instr(body, :escaped) AND (
               json_extract(body, '$.text') = :text AND (forgotten OR lifecycle != 'accepted')
               OR :quotable AND (kind = 'turn' OR
                   NOT settled AND json_extract(body, '$.assertions[0].source.role') = 'worker'))""",
        {"text": text, "escaped": _escaped(text), "quotable": _is_distinctive(text)},
    )
    return [id_ for (id_,) in rows]


async def still_holding(db: Sql, text: str) -> list[str]:
    """A few facts, in any project, whose text includes this one. They say more, so they are the user's to judge."""
    if not _is_distinctive(text):
        return []
    return [id_ for (id_,) in await db.run("SELECT id FROM facts WHERE instr(body, ?) LIMIT 5", [_escaped(text)])]


async def erase(db: Sql, ids: Collection[str], texts: Collection[str]) -> list[facts.Stored]:
    """Remove these facts and whatever quotes their texts, with their past and their links."""
    doomed = [*ids, *[id_ for text in texts for id_ in await quoting(db, text)]]
    gone = await facts.anywhere(db, doomed + await history.erase_behind(db, doomed))
    await delete(db, [each.fact.id for each in gone])
    for text in texts:
        if _is_distinctive(text):  # An event's summary may hold only the beginning of a long text.
            start = text[:200]
            await db.run("DELETE FROM events WHERE instr(summary, ?) OR instr(body, ?)", [start, _escaped(start)])
    return gone


async def delete(db: Sql, ids: Sequence[str]) -> None:
    """These facts, their past and their links."""
    chosen = {"ids": to_json(ids)}
    among = "IN (SELECT value FROM json_each(:ids))"
    for statement in (
        f"DELETE FROM fact_keys WHERE fact IN (SELECT number FROM facts WHERE id {among})",
        f"DELETE FROM facts WHERE id {among}",
        f"DELETE FROM links WHERE source {among} OR target {among}",
        f"DELETE FROM journal WHERE entity_id {among} OR entity = 'link' AND json_extract(body, '$.target') {among}",
    ):
        await db.run(statement, chosen)
    if await db.value("SELECT 1 FROM sqlite_schema WHERE name = 'anchors'"):  # A backup may be older than the table.
        await db.run(f"DELETE FROM anchors WHERE fact {among}", chosen)
    await db.run(_EMPTY_COUNTS)


async def erase_project(db: Sql, tables: Collection[str], project: str) -> None:
    await db.run("DELETE FROM fact_keys WHERE fact IN (SELECT number FROM facts WHERE project = ?)", [project])
    for table in tables:
        await db.run(f"DELETE FROM {table} WHERE project = ?", [project])
    await db.run(_EMPTY_COUNTS)


async def leave_no_trace(db: Sql) -> bool:
    """Rewrite the file and empty the log. False if a reader kept the log from being emptied.

    `secure_delete` zeroes a deleted row, but not the stale copies that rebalancing left in other pages' free space.
    """
    await db.run("VACUUM")
    return not await db.value("PRAGMA wal_checkpoint(TRUNCATE)")


async def scrub_backup(path: Path, erase: Callable[[Sql], Awaitable[object]]) -> str:
    """Returns what went wrong, if anything did."""
    db = await Sql.open(path, busy_seconds=BUSY_SECONDS)
    try:
        if await db.value("SELECT 1 FROM sqlite_schema WHERE name = 'facts'"):
            await erase(db)
            await leave_no_trace(db)
    except sqlite3.Error as error:
        return f"{path} could not be cleaned ({error}): delete it"
    finally:
        await db.close()
    return ""
