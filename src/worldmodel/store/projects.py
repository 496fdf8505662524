"""The projects that have been seen."""

from msgspec.structs import astuple

from worldmodel.ipc.messages.daemon import Project
from worldmodel.store.sql import Sql


async def load(db: Sql) -> list[Project]:
    rows = await db.run("SELECT id, name, root, remote, ignored, merged_into FROM projects")
    return [Project(id_, name, root, remote, bool(ignored), into) for id_, name, root, remote, ignored, into in rows]


async def save(db: Sql, project: Project) -> None:
    await db.run("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?, ?)", astuple(project))


async def owned_tables(db: Sql) -> list[str]:
    """Every table whose rows belong to a project."""
    rows = await db.run(
        """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND c.name = 'project'"""
    )
    return [name for (name,) in rows]


async def move_rows(db: Sql, source: str, target: str) -> None:
    """Where both projects hold the same row, the target's stays. The facts that move are compared anew."""
    await db.run("UPDATE facts SET examined = 0 WHERE project = ?", [source])
    for table in await owned_tables(db):
        await db.run(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", [target, source])
