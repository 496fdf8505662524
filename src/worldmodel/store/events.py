"""Events: the append-only record of what happened."""

from collections.abc import Sequence

from msgspec import Raw

from worldmodel.ipc.messages.daemon import Event
from worldmodel.store import days
from worldmodel.store.sql import Sql, to_json

TREND_DAYS = 400

_COLUMNS = "project, at, kind, runtime, session, summary, outcome, body"


async def append(db: Sql, events: Sequence[Event]) -> None:
    """One statement takes the whole batch, since `executemany` would take the GIL from the checks at every row."""
    rows = [(e.project, e.at, e.kind, e.runtime, e.session, e.summary, e.outcome, e.body) for e in events]
    fields = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(8))
    await db.run(
        f"INSERT INTO events ({_COLUMNS}) SELECT {fields} FROM json_each(?) WHERE true ON CONFLICT DO NOTHING",
        [to_json(rows)],
    )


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


async def prune(db: Sql, now: float, *, keep_days: float, keep: int, at_most: int) -> bool:
    """Delete some of the oldest, and say whether more are due. What was imported is as old as its import."""
    surplus = (await db.value("SELECT max(seq) FROM events") or 0) - keep
    await db.run(
        """DELETE FROM events WHERE seq IN (
               SELECT seq FROM events WHERE seq <= ? AND (seq <= ? OR at NOT BETWEEN ? AND ?) LIMIT ?)""",
        [max(surplus, await days.last_event(db, keep_days)), surplus, now - keep_days * days.DAY, now, at_most],
    )
    return bool(await db.value("SELECT changes()") == at_most)


async def prune_totals(db: Sql, now: float, keep_days: float) -> None:
    """The hourly totals that the events' triggers keep."""
    for table, kept in (("latencies", keep_days + 1), ("activity", max(keep_days + 1, TREND_DAYS))):
        await db.run(f"DELETE FROM {table} WHERE hour < ? / 3600", [await days.ago(db, kept, now)])
