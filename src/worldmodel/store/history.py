"""Captured events by session, how far each session has been learned from, and how far each transcript was read."""

from collections.abc import Mapping, Sequence
from typing import Any

from worldmodel.ipc.messages.learning import Progress
from worldmodel.store.sql import Sql, to_json

# Spelled as in the indexes, so that they are used.
_CAPTURED = "kind IN ('prompt', 'reply', 'call', 'test')"
_STEP = "seq, at, kind, outcome, body, runtime"
_SESSION = f"FROM events INDEXED BY events_by_session WHERE project = ? AND session = ? AND {_CAPTURED}"
SAME_SECONDS = 30


async def add_once(db: Sql, project: str, rows: str) -> int:
    """`rows` is a JSON list of `capture.late_row`s. Left out are those stored before, late or as they happened."""
    at, kind, runtime, session, summary, outcome, body = (f"json_extract(value, '$[{place}]')" for place in range(7))
    await db.run(
        f"""INSERT OR IGNORE INTO events (project, at, kind, runtime, session, summary, outcome, body)
            SELECT :project, {at}, {kind}, {runtime}, {session}, {summary}, {outcome}, {body} FROM json_each(:rows) row
            WHERE NOT EXISTS (
                SELECT 1 FROM events INDEXED BY events_once
                WHERE json_extract(body, '$.key') = json_extract(row.value, '$[6].key') AND {_CAPTURED}
                  AND kind = {kind} AND project = :project AND session = {session}
                  AND json_extract(body, '$.arrived') IS NULL
                  AND (abs(at - {at}) < {SAME_SECONDS} OR kind IN ('call', 'test')))""",
        {"project": project, "rows": rows},
    )
    added: int = await db.value("SELECT changes()")
    return added


async def unlearned(db: Sql, project: str) -> list[tuple[str, int]]:
    """Sessions with news, oldest first, each with its last event that was learned from."""
    query = "SELECT session, learned FROM sessions WHERE project = ? AND latest > learned ORDER BY latest LIMIT 100"
    return await db.run(query, [project])


async def projects_with_news(db: Sql) -> list[str]:
    query = """SELECT DISTINCT project FROM sessions WHERE latest > learned
               UNION SELECT project FROM proposals WHERE status = 'waiting'"""
    return [project for (project,) in await db.run(query)]


async def mark_learned(db: Sql, project: str, session: str, seq: int | None) -> None:
    """None stands for all of it."""
    query = "UPDATE sessions SET learned = coalesce(?, latest) WHERE project = ? AND session = ?"
    await db.run(query, [seq, project, session])


async def steps_after(db: Sql, project: str, session: str, seq: int, limit: int) -> list[Any]:
    return await db.run(f"SELECT {_STEP} {_SESSION} AND seq > ? ORDER BY seq LIMIT ?", [project, session, seq, limit])


async def steps_up_to(db: Sql, project: str, session: str, seq: int, limit: int) -> list[Any]:
    query = f"SELECT {_STEP} {_SESSION} AND seq <= ? ORDER BY seq DESC LIMIT ?"
    return (await db.run(query, [project, session, seq, limit]))[::-1]


async def latest(db: Sql, project: str, kind: str, limit: int) -> list[tuple[str, str, str]]:
    """The session, outcome and body of the newest events of a kind, in the order in which they happened."""
    query = """SELECT session, outcome, body FROM (
                   SELECT * FROM events WHERE project = ? AND kind = ? ORDER BY seq DESC LIMIT ?) ORDER BY at, seq"""
    return await db.run(query, [project, kind, limit])


async def transcript_of(db: Sql, project: str, session: str) -> tuple[str, str] | None:
    """Its runtime and path."""
    path = "json_extract(body, '$.transcript')"
    rows = await db.run(f"SELECT runtime, {path} {_SESSION} AND {path} != '' ORDER BY seq LIMIT 1", [project, session])
    return rows[0] if rows else None


async def erase_behind(db: Sql, ids: Sequence[str]) -> list[str]:
    """Delete the prompts and replies that these turns were made of. Returns the handoffs that quote those."""
    cites = "json_each(body, '$.evidence') cited WHERE json_extract(cited.value, '$.kind') = 'event'"
    seq = "CAST(json_extract(cited.value, '$.ref') AS INTEGER)"
    rows = await db.run(
        f"""DELETE FROM events WHERE {_CAPTURED} AND (project, body) IN (
                SELECT project, body FROM events WHERE seq IN (
                    SELECT {seq} FROM facts, {cites} AND kind = 'turn' AND facts.id IN (SELECT value FROM json_each(?))
                )) RETURNING seq""",
        [to_json(ids)],
    )
    query = f"SELECT facts.id FROM facts, {cites} AND kind = 'outcome' AND {seq} IN (SELECT value FROM json_each(?))"
    return [id_ for (id_,) in await db.run(query, [to_json([each for (each,) in rows])])] if rows else []


async def progress(db: Sql) -> dict[str, Progress]:
    return {path: Progress(*rest) for path, *rest in await db.run("SELECT path, size, position, line FROM transcripts")}


async def note_progress(db: Sql, project: str, progress: Mapping[str, Progress]) -> None:
    rows = [(path, project, each.size, each.offset, each.line) for path, each in progress.items()]
    await db.many("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)", rows)


async def last_session(db: Sql, project: str) -> str:
    return (
        await db.value("SELECT session FROM sessions WHERE project = ? ORDER BY latest DESC LIMIT 1", [project]) or ""
    )
