"""Links between facts."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import astuple, replace

from worldmodel.memory.facts import Fact, Link
from worldmodel.store import journal
from worldmodel.store.facts import CURRENT, SEEN_BY, decode
from worldmodel.store.sql import Sql, to_json

_COLUMNS = "source, relation, target, created_at, reason, dismissed"
_IS_EARLIER = "(excluded.created_at, excluded.reason) < (created_at, reason)"
_CONTRADICTS = f"links WHERE {SEEN_BY} AND relation = 'contradicts' AND NOT dismissed"
_BETWEEN_CURRENT = f"""
    CROSS JOIN facts a ON a.id = l.target AND a.project IN (l.project, '') AND {CURRENT.format("a")}
    CROSS JOIN facts b ON b.id = l.source AND b.project IN (l.project, '') AND {CURRENT.format("b")}"""


def _link(row: Sequence[Any]) -> Link:
    source, relation, target, created_at, reason, dismissed = row
    return Link(source, relation, target, created_at, reason, bool(dismissed))


async def save(db: Sql, project: str, links: Iterable[Link], at: float, author: str, change: str = "") -> None:
    """Of two copies the earlier stays, and either one's dismissal holds, so the order of arrival does not matter."""
    for link in links:
        saved = await db.run(
            f"""INSERT INTO links (project, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET
                    reason = iif({_IS_EARLIER}, excluded.reason, reason),
                    created_at = min(created_at, excluded.created_at), dismissed = max(dismissed, excluded.dismissed)
                WHERE excluded.dismissed > dismissed OR {_IS_EARLIER} RETURNING 1""",
            [project, *astuple(link)],
        )
        if saved:
            await _journal(db, project, link, at, author, change)


async def _journal(db: Sql, project: str, link: Link, at: float, author: str, change: str = "") -> None:
    what = change or ("unlinked" if link.dismissed else "linked")
    entry = journal.Change(
        project=project, entity="link", entity_id=link.source, change=what, at=at, author=author, body=link
    )
    await journal.append(db, [entry])


async def reopen(db: Sql, project: str, ids: Sequence[str], at: float, author: str) -> bool:
    """Take back the ruling on two facts' contradiction: that one supersedes the other, or that both hold."""
    between = f"source IN (:a, :b) AND target IN (:a, :b) AND +{SEEN_BY}"
    pair, returning = {"project": project, "a": ids[0], "b": ids[1]}, f"RETURNING project, {_COLUMNS}"
    gone = await db.run(f"DELETE FROM links WHERE {between} AND relation = 'supersedes' {returning}", pair)
    back = await db.run(
        f"UPDATE links SET dismissed = 0 WHERE {between} AND relation = 'contradicts' AND dismissed {returning}", pair
    )
    for owner, *row in gone:
        await _journal(db, owner, replace(_link(row), dismissed=True), at, author)
    for owner, *row in back:
        await _journal(db, owner, _link(row), at, author)
    return bool(gone or back)


async def touching(db: Sql, project: str, ids: Sequence[str], limit: int, relation: str = "") -> list[Link]:
    """Those that start or end at one of these facts."""
    rest = f"IN (SELECT value FROM json_each(:ids)) AND +{SEEN_BY} AND NOT dismissed AND :relation IN ('', relation)"
    rows = await db.run(
        f"""SELECT {_COLUMNS} FROM links WHERE source {rest}
            UNION SELECT {_COLUMNS} FROM links WHERE target {rest} ORDER BY created_at DESC LIMIT :limit""",
        {"project": project, "ids": to_json(ids), "relation": relation, "limit": limit},
    )
    return list(map(_link, rows))


async def everything(db: Sql, project: str) -> list[Link]:
    query = f"SELECT {_COLUMNS} FROM links WHERE {SEEN_BY} ORDER BY source, relation, target"
    return list(map(_link, await db.run(query, {"project": project})))


async def leads_to(db: Sql, project: str, start: str, relation: str, end: str) -> bool:
    found = await db.value(
        f"""WITH RECURSIVE reached (id) AS (
                VALUES (:start) UNION SELECT target FROM reached JOIN links ON source = id
                WHERE relation = :relation AND +{SEEN_BY} AND NOT dismissed
            ) SELECT 1 FROM reached WHERE id = :end""",
        {"project": project, "start": start, "relation": relation, "end": end},
    )
    return bool(found)


async def contradictions(
    db: Sql, project: str, limit: int, about: Sequence[str] | None = None
) -> list[tuple[Fact, Fact, str]]:
    """Those between two current facts, newest first: the earlier fact, the later, and the reason."""
    among = "IN (SELECT value FROM json_each(:about))"
    condition = "true" if about is None else f"(source {among} OR target {among})"
    # The links are sorted before they are joined, so that only the facts that are returned are read.
    rows = await db.run(
        f"""SELECT a.body, b.body, reason
            FROM (SELECT * FROM {_CONTRADICTS} AND {condition} ORDER BY created_at DESC LIMIT -1) l {_BETWEEN_CURRENT}
            LIMIT :limit""",
        {"project": project, "limit": limit, "about": to_json(about)},
    )
    return [(decode(a), decode(b), reason) for a, b, reason in rows]


async def count_contradictions(db: Sql, project: str) -> int:
    query = f"SELECT count(*) FROM (SELECT * FROM {_CONTRADICTS}) l {_BETWEEN_CURRENT}"
    count: int = await db.value(query, {"project": project})
    return count
