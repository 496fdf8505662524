"""This machine's side of a team: its memberships, what the team knows of, and what it has not been told yet."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from worldmodel.guard.constraints import Constraint
from worldmodel.memory.facts import Link
from worldmodel.store import journal
from worldmodel.store.facts import CURRENT
from worldmodel.store.sql import Sql, to_json

SYNCED = "synced"
"""The journal's word for a change that came from the team, and so need not go back."""
_NEWS = f"""journal WHERE seq > :after AND project = :project AND change != '{SYNCED}'
    AND entity IN ('fact', 'link', 'constraint', 'share')"""
_AMONG = "IN (SELECT value FROM json_each(:ids))"


class Membership(Struct):
    project: str
    id: str
    remote: str
    address: str
    name: str
    pushed: int = 0
    pulled: int = 0
    stamp: str = ""


class News(NamedTuple):
    changes: dict[str, str]
    """Each fact or constraint that changed, with the id of its latest change. A link counts as its source."""
    last: int


async def load(db: Sql) -> list[Membership]:
    rows = await db.run("SELECT * FROM teams WHERE project NOT IN (SELECT id FROM projects WHERE merged_into != '')")
    return [Membership(*row) for row in rows]


async def save(db: Sql, membership: Membership) -> None:
    await db.run("INSERT OR REPLACE INTO teams VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(membership))


async def save_progress(db: Sql, membership: Membership) -> None:
    """It never brings back a membership that has ended."""
    places = membership.pushed, membership.pulled, membership.stamp
    await db.run("UPDATE teams SET pushed = ?, pulled = ?, stamp = ? WHERE id = ?", [*places, membership.id])


async def remove(db: Sql, project: str) -> None:
    await db.run("DELETE FROM teams WHERE project = ?", [project])


async def machine(db: Sql) -> str:
    found: str = await db.value("SELECT id FROM machine")
    return found


async def mark(db: Sql, project: str, ids: Iterable[str]) -> None:
    await db.run("INSERT OR IGNORE INTO shared SELECT ?, value FROM json_each(?)", [project, to_json(list(ids))])


async def unmark(db: Sql, project: str, ids: Iterable[str]) -> None:
    await db.run(f"DELETE FROM shared WHERE project = :project AND id {_AMONG}", _about(project, ids))


async def marked(db: Sql, project: str, ids: Iterable[str]) -> set[str]:
    rows = await db.run(f"SELECT id FROM shared WHERE project = :project AND id {_AMONG}", _about(project, ids))
    return {id_ for (id_,) in rows}


async def share(db: Sql, project: str, ids: list[str], at: float) -> None:
    await mark(db, project, ids)
    await journal.append(
        db,
        (
            journal.Change(project=project, entity="share", entity_id=i, change="shared", at=at, author="user")
            for i in ids
        ),
    )


async def news(db: Sql, project: str, after: int, limit: int) -> News:
    """SQLite has one writer, so our own journal's numbers do commit in order."""
    end = await db.value("SELECT coalesce(max(seq), 0) FROM journal")
    query = f"SELECT seq, entity_id, id FROM {_NEWS} AND seq <= :end ORDER BY seq LIMIT :limit"
    rows = await db.run(query, {"project": project, "after": after, "end": end, "limit": limit})
    return News({entity: change for _, entity, change in rows}, rows[-1][0] if len(rows) == limit else max(end, after))


async def constraints(db: Sql, project: str, ids: Iterable[str]) -> dict[str, Constraint]:
    query = f"SELECT id, body FROM constraints WHERE project = :project AND id {_AMONG}"
    return {id_: msgspec.json.decode(body, type=Constraint) for id_, body in await db.run(query, _about(project, ids))}


async def links(db: Sql, project: str, ids: Iterable[str]) -> list[Link]:
    """Those that start or end at one of these facts, dismissed or not."""
    select = "SELECT source, relation, target, created_at, reason, dismissed FROM links WHERE +project = :project AND"
    rows = await db.run(f"{select} source {_AMONG} UNION {select} target {_AMONG}", _about(project, ids))
    return [Link(source, how, target, at, reason, bool(gone)) for source, how, target, at, reason, gone in rows]


async def crossed(db: Sql, project: str) -> list[tuple[str, str]]:
    """Pairs of facts of which each supersedes the other. One machine alone never allows that."""
    return await db.run(
        """SELECT a.source, a.target FROM links a
           JOIN links b ON (b.source, b.relation, b.target, b.project) = (a.target, a.relation, a.source, a.project)
           WHERE a.project = ? AND a.relation = 'supersedes' AND a.source > a.target
               AND NOT a.dismissed AND NOT b.dismissed""",
        [project],
    )


async def twins(db: Sql, project: str, ids: Iterable[str]) -> list[tuple[str, str]]:
    """Each of these facts with each other shared one that may say the same."""
    return await db.run(
        f"""SELECT a.id, b.id FROM json_each(:ids) CROSS JOIN facts a ON a.id = value AND a.project = :project
            CROSS JOIN facts b INDEXED BY facts_by_fingerprint ON b.fingerprint = a.fingerprint AND b.number != a.number
            CROSS JOIN shared s ON s.project = :project AND s.id = b.id
            WHERE b.project = :project AND {CURRENT.format("a")} AND {CURRENT.format("b")}""",
        _about(project, ids),
    )


def _about(project: str, ids: Iterable[str]) -> dict[str, object]:
    return {"project": project, "ids": to_json(list(ids))}
