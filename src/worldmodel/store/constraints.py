"""Stored constraints, overrides and counts of violations. Each change to the first two is journalled."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from worldmodel.guard.constraints import Constraint
from worldmodel.guard.overrides import Override
from worldmodel.store import journal
from worldmodel.store.journal import Change
from worldmodel.store.sql import Sql, to_json

ENTITY = "constraint"


def _change(project: str, constraint: str, change: str, at: float, author: str, body: object = None) -> Change:
    return Change(project=project, entity=ENTITY, entity_id=constraint, change=change, at=at, author=author, body=body)


async def load(db: Sql) -> list[tuple[str, Constraint]]:
    rows = await db.run("SELECT project, body FROM constraints ORDER BY rowid")
    return [(project, msgspec.json.decode(body, type=Constraint)) for project, body in rows]


async def put(db: Sql, project: str, constraints: Sequence[Constraint], change: str, at: float, author: str) -> None:
    rows = [(project, constraint.id, to_json(constraint)) for constraint in constraints]
    await db.many("INSERT OR REPLACE INTO constraints VALUES (?, ?, ?)", rows)
    await journal.append(db, [_change(project, c.id, change, at, author, c) for c in constraints])


async def remove(db: Sql, project: str, constraint: str, at: float, author: str) -> None:
    await db.run("DELETE FROM constraints WHERE project = ? AND id = ?", [project, constraint])
    await journal.append(db, [_change(project, constraint, "removed", at, author)])


async def note_files(db: Sql, project: str, folder: str, rules: Mapping[str, tuple[str, str]], at: float) -> None:
    """Journal the coming and going of one folder's rules, given as id: (origin, redacted text)."""
    rows = await db.run("SELECT id FROM file_constraints WHERE project = ? AND folder = ?", [project, folder])
    known = {id_ for (id_,) in rows}
    new, gone = rules.keys() - known, known - rules.keys()
    await db.many("INSERT INTO file_constraints VALUES (?, ?, ?)", [(project, folder, id_) for id_ in new])
    await db.many(
        "DELETE FROM file_constraints WHERE project = ? AND folder = ? AND id = ?", [(project, folder, i) for i in gone]
    )
    changes = [_change(project, id_, "appeared", at, rules[id_][0], {"text": rules[id_][1]}) for id_ in new]
    await journal.append(db, changes + [_change(project, id_, "disappeared", at, "a file's edit") for id_ in gone])


async def load_overrides(db: Sql) -> list[tuple[str, Override]]:
    rows = await db.run("SELECT project, body FROM overrides")
    return [(project, msgspec.json.decode(body, type=Override)) for project, body in rows]


async def add_override(db: Sql, project: str, override: Override, at: float) -> None:
    await db.run("DELETE FROM overrides WHERE json_extract(body, '$.until') < ?", [at])
    await db.run("INSERT INTO overrides VALUES (?, ?, ?)", [override.id, project, to_json(override)])
    change = "narrowed" if override.exception else "muted" if override.scope == "muted" else "lifted"
    await journal.append(db, [_change(project, override.rule, change, at, "user", override)])


async def end_override(db: Sql, project: str, override: Override, change: str, at: float, author: str) -> None:
    await db.run("DELETE FROM overrides WHERE id = ?", [override.id])
    await journal.append(db, [_change(project, override.rule, change, at, author, override)])


async def load_violations(db: Sql) -> list[tuple[str, str, int]]:
    return await db.run("SELECT project, constraint_id, count FROM violations")


async def count_violations(db: Sql, counts: Iterable[tuple[str, str, int]]) -> None:
    await db.run(
        """INSERT INTO violations
           SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
           FROM json_each(?) WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count""",
        [to_json(list(counts))],
    )
