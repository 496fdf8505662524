"""Proposed constraints, and what became of each."""

import msgspec

from worldmodel.learning.proposals import Filed
from worldmodel.store import journal
from worldmodel.store.sql import Sql, to_json

LIMIT = 500


async def save(db: Sql, project: str, filed: Filed, at: float, author: str) -> None:
    id_ = filed.constraint.id
    await db.run(
        """INSERT INTO proposals VALUES (:project, :id, :status, iif(:status = 'advisory', :at, NULL), :body)
           ON CONFLICT DO UPDATE SET status = :status, body = :body,
               committed_at = coalesce(excluded.committed_at, committed_at)""",
        {"project": project, "id": id_, "status": filed.status, "at": at, "body": to_json(filed)},
    )
    change = f"proposal {filed.status}"
    entry = journal.Change(project=project, entity="proposal", entity_id=id_, change=change, at=at, author=author)
    await journal.append(db, [entry])


async def find(db: Sql, project: str, *, id: str = "", status: str = "") -> list[Filed]:
    """Newest first."""
    rows = await db.run(
        """SELECT body FROM proposals WHERE project = ? AND ? IN ('', id) AND ? IN ('', status)
           ORDER BY rowid DESC LIMIT ?""",
        [project, id, status, LIMIT],
    )
    return [msgspec.json.decode(body, type=Filed) for (body,) in rows]


async def commit_times(db: Sql, since: float) -> list[float]:
    return [at for (at,) in await db.run("SELECT committed_at FROM proposals WHERE committed_at > ?", [since])]
