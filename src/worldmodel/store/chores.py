"""When each piece of periodic work last ran."""

from worldmodel.store.sql import Sql


async def last_run(db: Sql, name: str) -> float:
    return await db.value("SELECT ran_at FROM chores WHERE name = ?", [name]) or 0.0


async def note_run(db: Sql, name: str, at: float) -> None:
    await db.run("INSERT OR REPLACE INTO chores VALUES (?, ?)", [name, at])
