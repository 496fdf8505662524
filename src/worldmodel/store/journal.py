"""The journal: an append-only record of every change, written in the transaction that makes the change."""

from collections.abc import Iterable

from msgspec import Raw, Struct, field

from worldmodel.ids import new_id
from worldmodel.store.sql import Sql, to_json


class Change(Struct, frozen=True, kw_only=True):
    project: str
    entity: str
    """The kind of thing that changed: "constraint", "fact"..."""
    entity_id: str
    change: str
    """What happened to it: "added", "removed"..."""
    at: float
    author: str
    body: object = None
    """Stored as JSON, and read back as `Raw`."""
    machine: str = ""
    """Empty stands for this one."""
    id: str = field(default_factory=new_id)


async def append(db: Sql, changes: Iterable[Change]) -> None:
    """A change that is already there is skipped, so a replay is harmless."""
    await db.many(
        """INSERT OR IGNORE INTO journal (id, project, entity, entity_id, change, at, author, machine, body)
           VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(nullif(?, ''), (SELECT id FROM machine)), ?)""",
        [
            (c.id, c.project, c.entity, c.entity_id, c.change, c.at, c.author, c.machine, to_json(c.body))
            for c in changes
        ],
    )


async def history(db: Sql, entity_id: str) -> list[Change]:
    columns = ("id", "project", "entity", "entity_id", "change", "at", "author", "machine")
    rows = await db.run(f"SELECT body, {', '.join(columns)} FROM journal WHERE entity_id = ? ORDER BY seq", [entity_id])
    return [Change(body=Raw(body), **dict(zip(columns, rest, strict=True))) for body, *rest in rows]


async def prune(db: Sql, before: float) -> None:
    """Each switch of branch journals the rules that come and go with it. Of the old, only a rule's last one stays."""
    await db.run(
        """DELETE FROM journal WHERE change IN ('appeared', 'disappeared') AND entity = 'constraint' AND at < ?
           AND seq < (SELECT max(seq) FROM journal AS other WHERE other.entity_id = journal.entity_id
                      AND other.project = journal.project AND other.change = journal.change)""",
        [before],
    )
