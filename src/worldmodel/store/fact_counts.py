"""Summaries of facts, from the counts that triggers keep."""

from collections.abc import Sequence

from worldmodel.belief.credibility import TrackRecord
from worldmodel.ipc.messages.memory import Count
from worldmodel.store.sql import Sql, to_json

_CURRENT = "lifecycle = 'accepted' AND verification != 'refuted'"


async def current(db: Sql, project: str, kinds: Sequence[str]) -> int:
    count: int = await db.value(
        f"""SELECT coalesce(sum(count), 0) FROM fact_counts
            WHERE owner IN (?, '') AND {_CURRENT} AND kind IN (SELECT value FROM json_each(?))""",
        [project, to_json(kinds)],
    )
    return count


async def by_sort(db: Sql, project: str) -> list[Count]:
    sort = "layer, topic, kind, lifecycle, verification"
    query = f"SELECT {sort}, sum(count) FROM fact_counts WHERE owner IN (?, '') AND count GROUP BY {sort}"
    return [Count(*found) for found in await db.run(query, [project])]


async def by_project(db: Sql) -> dict[str, int]:
    return dict(await db.run(f"SELECT owner, sum(count) FROM fact_counts WHERE {_CURRENT} GROUP BY owner"))


async def track_records(db: Sql) -> dict[str, TrackRecord]:
    """A claim is wrong once it is refuted or rejected, and right while it stands. Being superseded is neither."""
    rows = await db.run(
        """SELECT agent, sum(count * (lifecycle = 'accepted' AND verification IN ('unverified', 'supported'))),
                  sum(count * (lifecycle = 'rejected' OR verification = 'refuted'))
           FROM fact_counts WHERE agent != '' AND count GROUP BY agent"""
    )
    return {agent: TrackRecord(right, wrong) for agent, right, wrong in rows}
