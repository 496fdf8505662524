"""Facts. A project sees its own and the user layer's, whose project is ''."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, get_args

import msgspec

from worldmodel.errors import UserError
from worldmodel.ids import new_id
from worldmodel.ipc.messages.memory import Selection
from worldmodel.memory.facts import Fact, Kind, Layer, Lifecycle
from worldmodel.memory.topics import topic_of
from worldmodel.store.journal import Change
from worldmodel.store.sql import Sql, to_json

SEEN_BY = "project IN (:project, '')"
CURRENT = "{0}.lifecycle = 'accepted' AND {0}.verification != 'refuted' AND NOT {0}.forgotten"

_COLUMNS = (
    *("project", "id", "fingerprint", "kind", "layer", "lifecycle", "verification", "forgotten", "settled", "agent"),
    *("topic", "session", "observed_at", "body", "examined"),
)
_FIELD = {name: f"json_extract(value, '$[{place}]')" for place, name in enumerate(_COLUMNS)}
_SAVE = f"""INSERT INTO facts ({", ".join(_COLUMNS)})
    SELECT {", ".join(_FIELD[name] for name in _COLUMNS)} FROM json_each(?) WHERE true
    ON CONFLICT (id, project) DO UPDATE SET examined = min(examined, excluded.examined),
    {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[2:-1])}"""
_JOURNAL = f"""INSERT INTO journal (id, project, entity, entity_id, change, at, author, machine, body)
    SELECT ? || key, {_FIELD["project"]}, 'fact', {_FIELD["id"]}, ?, ?, ?, (SELECT id FROM machine), {_FIELD["body"]}
    FROM json_each(?)"""

decode = msgspec.json.Decoder(Fact).decode


class Stored(NamedTuple):
    number: int
    project: str
    fact: Fact


def snapshot(change: Change) -> Fact:
    """The fact as it was just after a change."""
    assert isinstance(change.body, msgspec.Raw)
    return decode(change.body)


def owner(project: str, fact: Fact) -> str:
    return "" if fact.layer == "user" else project


def row(project: str, fact: Fact, fingerprint: int, *, examined: bool) -> tuple[object, ...]:
    agent = "" if fact.author.role == "user" or fact.kind == "turn" else str(fact.author)
    states = fact.kind, fact.layer, fact.lifecycle, fact.verification, fact.forgotten, fact.settled
    filters = *states, agent, topic_of(fact), fact.session, fact.observed_at
    return project, fact.id, fingerprint, *filters, to_json(fact), examined


async def save(db: Sql, rows: str, change: str, at: float, author: str) -> None:
    """Add or replace facts and journal each one whole. `rows` is a JSON list of `row`s, which SQLite alone reads."""
    await db.run(_SAVE, [rows])
    await db.run(_JOURNAL, [new_id(), change, at, author, rows])


def _stored(rows: Iterable[Any]) -> list[Stored]:
    return [Stored(number, project, decode(body)) for number, project, body in rows]


async def _where(db: Sql, condition: str, **parameters: object) -> list[Stored]:
    return _stored(await db.run(f"SELECT number, project, body FROM facts WHERE {condition}", parameters))


async def by_id(db: Sql, project: str, ids: Iterable[str]) -> dict[str, Stored]:
    """Forgotten ones too."""
    condition = f"id IN (SELECT value FROM json_each(:ids)) AND +{SEEN_BY}"
    return {each.fact.id: each for each in await _where(db, condition, project=project, ids=to_json(list(ids)))}


async def revisions(db: Sql, project: str, ids: Sequence[str]) -> dict[str, int]:
    """A forgotten fact is past every revision."""
    rows = await db.run(
        f"""SELECT id, iif(forgotten, 1 << 62, coalesce(json_extract(body, '$.revision'), 0)) FROM facts
            WHERE id IN (SELECT value FROM json_each(:ids)) AND +{SEEN_BY}""",
        {"project": project, "ids": to_json(ids)},
    )
    return dict(rows)


async def find(db: Sql, project: str, prefix: str, *, forgotten: bool = False) -> Stored:
    """The fact with this id, or whose id alone begins so."""
    prefix, found = prefix.strip().lower(), []
    if len(prefix) >= 4 and prefix.isprintable():
        condition = f"id >= :prefix AND id < :prefix || '~' AND +{SEEN_BY} ORDER BY id LIMIT 2"
        found = await _where(db, condition, project=project, prefix=prefix)
    if len(found) > 1 and found[0].fact.id != prefix:
        raise UserError(f"More than one fact's id begins with {prefix}. Give more of it.")
    if not found or (found[0].fact.forgotten and not forgotten):
        raise UserError(f"There is no fact {prefix[:40]!r} in this project. Search for it to get its id.")
    return found[0]


async def anywhere(db: Sql, ids: Iterable[str]) -> list[Stored]:
    """An export can put one fact into several projects."""
    return await _where(db, "id IN (SELECT value FROM json_each(:ids))", ids=to_json(list(ids)))


async def by_number(db: Sql, numbers: Sequence[int]) -> dict[int, Stored]:
    found = await _where(db, "number IN (SELECT value FROM json_each(:numbers))", numbers=to_json(numbers))
    return {each.number: each for each in found}


async def by_fingerprint(db: Sql, project: str, fingerprints: Sequence[int]) -> dict[int, list[Fact]]:
    """Newest first."""
    rows = await db.run(
        f"""SELECT fingerprint, body FROM facts
            WHERE fingerprint IN (SELECT value FROM json_each(:prints)) AND +{SEEN_BY} ORDER BY number DESC""",
        {"project": project, "prints": to_json(fingerprints)},
    )
    found: dict[int, list[Fact]] = {}
    for fingerprint, body in rows:
        found.setdefault(fingerprint, []).append(decode(body))
    return found


async def twins(db: Sql, project: str) -> list[str]:
    """The ids of current facts that have the fingerprint of an earlier one, latest first."""
    rows = await db.run(
        f"""SELECT id FROM facts a WHERE project = ? AND {CURRENT.format("a")} AND EXISTS (
                SELECT 1 FROM facts b WHERE b.fingerprint = a.fingerprint AND +b.project = a.project
                AND b.number < a.number) ORDER BY number DESC""",
        [project],
    )
    return [id_ for (id_,) in rows]


async def after(db: Sql, project: str | None, number: int, limit: int) -> list[Stored]:
    """A page of everything, in the order stored. A project of None means all of them."""
    condition = f"number > :number AND {'true' if project is None else '+' + SEEN_BY} ORDER BY number LIMIT :limit"
    return await _where(db, condition, project=project, number=number, limit=limit)


async def high_water(db: Sql) -> tuple[int, int]:
    """The journal's last change, and the last fact's number."""
    ((seq, number),) = await db.run("SELECT (SELECT max(seq) FROM journal), (SELECT max(number) FROM facts)")
    return seq or 0, number or 0


async def change_id(db: Sql, seq: int) -> str | None:
    """No other database has this id at this place in its journal, unless it shares all that came before."""
    found: str | None = await db.value("SELECT id FROM journal WHERE seq = ?", [seq])
    return found


async def count_up_to(db: Sql, project: str | None, number: int) -> int:
    query = f"SELECT count(*) FROM facts WHERE {'true' if project is None else SEEN_BY} AND +number <= :number"
    count: int = await db.value(query, {"project": project, "number": number})
    return count


async def changed(db: Sql, project: str | None, *, since: int, up_to_number: int) -> list[Stored]:
    rows = await db.run(
        f"""SELECT DISTINCT number, f.project, f.body
            FROM journal j CROSS JOIN facts f ON f.id = j.entity_id AND f.project = j.project
            WHERE seq > :since AND entity = 'fact' AND number <= :number
              AND {"true" if project is None else "+f." + SEEN_BY}""",
        {"project": project, "since": since, "number": up_to_number},
    )
    return _stored(rows)


async def exist(db: Sql, project: str, accepted_kinds: Sequence[str] = ()) -> bool:
    among = "AND lifecycle = 'accepted' AND kind IN (SELECT value FROM json_each(:kinds))" if accepted_kinds else ""
    query = f"SELECT 1 FROM facts WHERE {SEEN_BY} {among} LIMIT 1"
    return bool(await db.value(query, {"project": project, "kinds": to_json(accepted_kinds)}))


async def select(db: Sql, project: str, selection: Selection) -> list[Stored]:
    """Newest first."""
    # With every column of its index bound, SQLite reads only the newest rows of each combination.
    lists = {
        "lifecycle": selection.lifecycles or get_args(Lifecycle),
        "kind": selection.kinds or get_args(Kind),
        "settled": (False, True) if selection.settled is None else (selection.settled,),
        "layer": selection.layers or get_args(Layer),
    }
    parameters: dict[str, object] = msgspec.structs.asdict(selection) | {"project": project}
    conditions = [f"+{SEEN_BY}" if selection.files else SEEN_BY, "NOT forgotten"]
    for column, values in lists.items():
        named = {f"{column}{place}": value for place, value in enumerate(set(values))}
        parameters |= named
        conditions.append(f"{column} IN (:{', :'.join(named)})")
    optional = {
        "verification = :verification": selection.verification,
        "instr(body, '\"stale\":')": selection.stale,
        "topic = :topic": selection.topic,
        "session = :session": selection.session,
        ":tag IN (SELECT value FROM json_each(body, '$.tags'))": selection.tag,
        "number IN (SELECT fact FROM fact_files WHERE file IN (SELECT value FROM json_each(:files)))": selection.files,
    }
    conditions += [condition for condition, wanted in optional.items() if wanted]
    parameters["files"] = to_json(selection.files)
    return await _where(
        db, f"{' AND '.join(conditions)} ORDER BY number DESC LIMIT :limit OFFSET :offset", **parameters
    )


async def unsettled(db: Sql, number: int, limit: int) -> list[Stored]:
    """A page of all projects' facts that could retire."""
    condition = f"number > :number AND NOT settled AND {CURRENT.format('facts')} ORDER BY number LIMIT :limit"
    return await _where(db, condition, number=number, limit=limit)


async def spent(db: Sql, before: float, limit: int) -> list[str]:
    """A worker's turns and outcomes that are superseded, or archived and older than this."""
    rows = await db.run(
        """SELECT id FROM facts WHERE project IN (SELECT owner FROM fact_counts)
           AND lifecycle IN ('archived', 'superseded') AND kind IN ('turn', 'outcome')
           AND NOT settled AND NOT forgotten AND (lifecycle = 'superseded' OR json_extract(body, '$.created_at') < ?)
           AND json_extract(body, '$.assertions[0].source.role') = 'worker' LIMIT ?""",
        [before, limit],
    )
    return [id_ for (id_,) in rows]


async def unexamined(db: Sql, limit: int) -> list[Stored]:
    return await _where(db, "NOT examined ORDER BY number LIMIT :limit", limit=limit)


async def count_unexamined(db: Sql) -> int:
    count: int = await db.value("SELECT count(*) FROM facts WHERE NOT examined")
    return count


async def filed_under(db: Sql, project: str, key: int, limit: int) -> list[Fact]:
    """The newest that are accepted. A user-layer fact meets only the user layer: a project may differ from it."""
    rows = await db.run(
        f"""SELECT body FROM fact_keys CROSS JOIN facts ON number = fact
            WHERE key = ? AND project = ? AND lifecycle IN ('accepted', 'candidate') AND NOT forgotten
            ORDER BY fact DESC LIMIT {limit}""",
        [key, project],
    )
    return [decode(body) for (body,) in rows]


async def keys_in_use(db: Sql, keys: Sequence[int]) -> set[int]:
    rows = await db.run(
        "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM fact_keys WHERE key = value)", [to_json(keys)]
    )
    return {key for (key,) in rows}


async def file_keys(db: Sql, keys: str) -> None:
    """`keys` is a JSON list of [project, id, [key...]]."""
    await db.run(
        """INSERT OR IGNORE INTO fact_keys SELECT k.value, number FROM json_each(?) e
           CROSS JOIN facts f ON f.project = json_extract(e.value, '$[0]') AND f.id = json_extract(e.value, '$[1]')
           CROSS JOIN json_each(e.value, '$[2]') k WHERE NOT forgotten""",
        [keys],
    )


async def mark_examined(db: Sql, numbers: Sequence[int]) -> None:
    await db.run("UPDATE facts SET examined = 1 WHERE number IN (SELECT value FROM json_each(?))", [to_json(numbers)])
