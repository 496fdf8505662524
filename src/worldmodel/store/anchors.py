"""What the code was when facts about it were affirmed."""

from worldmodel.codebase.reports import Anchor
from worldmodel.store.sql import Sql, to_json


async def save(db: Sql, project: str, anchor: Anchor) -> None:
    row = [project, anchor.fact, to_json(anchor)]
    await db.run("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?)", row)


async def remove(db: Sql, project: str, fact: str) -> None:
    await db.run("DELETE FROM anchors WHERE project = ? AND fact = ?", [project, fact])


async def packed(db: Sql, project: str) -> str:
    """All of a project's, as a JSON list for a worker process to decode. Empty if there are none."""
    return await db.value("SELECT '[' || group_concat(body) || ']' FROM anchors WHERE project = ?", [project]) or ""
