"""Events: the append-only record of what happened."""

from collections.abc import Sequence

from msgspec import Raw

from worldmodel.ipc.messages.daemon import Event
from worldmodel.store.sql import Sql, to_json

_COLUMNS = "project, at, kind, runtime, session, summary, outcome, body"


async def append(db: Sql, events: Sequence[Event]) -> None:
    """One statement takes the whole batch, since `executemany` would take the GIL from the checks at every row."""
    rows = [(e.project, e.at, e.kind, e.runtime, e.session, e.summary, e.outcome, e.body) for e in events]
    fields = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(8))
    await db.run(f"INSERT INTO events ({_COLUMNS}) SELECT {fields} FROM json_each(?)", [to_json(rows)])


async def latest(
    db: Sql, project: str | None, kind: str, *, limit: int, after: int = 0, outcomes: Sequence[str] = ()
) -> list[Event]:
    """The newest `limit` events of a kind, oldest first. A project of None means all of them."""
    rows = await db.run(
        f"""SELECT {_COLUMNS}, seq FROM events
            WHERE {"project = :project" if project is not None else "true"} AND kind = :kind AND seq > :after
              AND (:outcomes = '[]' OR outcome IN (SELECT value FROM json_each(:outcomes)))
            ORDER BY seq DESC LIMIT :limit""",
        {"project": project, "kind": kind, "after": after, "outcomes": to_json(outcomes), "limit": limit},
    )
    return [Event(*row[:7], body=Raw(row[7]), seq=row[8]) for row in reversed(rows)]  # type: ignore[misc]


async def prune(db: Sql, *, before: float, keep: int) -> None:
    """What was imported is as old as its import."""
    await db.run(
        """DELETE FROM events WHERE at < :before AND coalesce(json_extract(body, '$.arrived'), 0) < :before
           OR seq <= (SELECT max(seq) FROM events) - :keep""",
        {"before": before, "keep": keep},
    )
    await db.run("DELETE FROM latencies WHERE hour < ? / 3600 - 24", [before])
