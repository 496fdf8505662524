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


async def unpinned(db: Sql, project: str, limit: int) -> list[str]:
    """The newest facts about files that have no anchor."""
    rows = await db.run(
        """SELECT id FROM facts WHERE number IN (SELECT fact FROM fact_files) AND +project = :project AND NOT forgotten
           AND id NOT IN (SELECT fact FROM anchors WHERE project = :project) AND json_extract(body, '$.stale') IS NULL
           ORDER BY number DESC LIMIT :limit""",
        {"project": project, "limit": limit},
    )
    return [id_ for (id_,) in rows]
