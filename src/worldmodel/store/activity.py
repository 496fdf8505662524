"""What has been happening in a project: totals over time, and the latest changes."""

from worldmodel.ipc.messages.overview import Happening, Period
from worldmodel.store.sql import Sql

CHARACTERS_A_TOKEN = 4

_IN_RANGE = "project = :project AND hour >= :first AND hour < :first + :hours * :count"
_PERIOD = "(hour - :first) / :hours"


async def periods(db: Sql, project: str, since: float, hours: int, count: int) -> list[Period]:
    """`count` periods of `hours` each, from the hour that holds `since`."""
    first = int(since // 3600)
    span = {"project": project, "first": first, "hours": hours, "count": count}
    totals = await db.run(
        f"""SELECT {_PERIOD}, sum(checks), sum(stopped), sum(warned), sum(characters) / {CHARACTERS_A_TOKEN}
            FROM activity WHERE {_IN_RANGE} GROUP BY 1""",
        span,
    )
    percentiles = await db.run(
        f"""SELECT period, min(micros) FILTER (WHERE share >= 0.5) / 1e3, min(micros) FILTER (WHERE share >= 0.95) / 1e3
            FROM (SELECT period, micros, 1.0 * sum(count) OVER (PARTITION BY period ORDER BY micros)
                                             / sum(count) OVER (PARTITION BY period) AS share
                  FROM (SELECT {_PERIOD} AS period, micros, sum(count) AS count
                        FROM latencies WHERE {_IN_RANGE} GROUP BY 1, 2))
            GROUP BY period""",
        span,
    )
    timed = {period: rest for period, *rest in percentiles}
    found = {period: (*rest, *timed.get(period, ())) for period, *rest in totals}
    return [Period((first + period * hours) * 3600, *found.get(period, ())) for period in range(count)]


async def happenings(db: Sql, project: str, limit: int) -> list[Happening]:
    """The latest objections, compactions and changes to facts and constraints, oldest first."""
    rows = await db.run(
        """SELECT * FROM (
               SELECT at, iif(kind = 'verdict', 'call', kind),
                      iif(json_extract(body, '$.observed'), 'would ', '') || outcome, runtime, summary, ''
               FROM events INDEXED BY events_of_note
               WHERE project = :project AND kind IN ('verdict', 'turn', 'compaction') AND outcome != 'pass'
               ORDER BY seq DESC LIMIT :limit)
           UNION ALL SELECT * FROM (
               SELECT at, entity, change, author,
                      coalesce(json_extract(j.body, '$.text'), json_extract(j.body, '$.rule.text'), ''), entity_id
               FROM journal j WHERE project IN (:project, '') AND (entity = 'constraint' OR entity = 'fact' AND EXISTS (
                   SELECT 1 FROM facts f WHERE (f.id, f.project) = (entity_id, j.project) AND NOT forgotten
                   AND kind != 'turn'))
               ORDER BY seq DESC LIMIT :limit)
           ORDER BY at DESC LIMIT :limit""",
        {"project": project, "limit": limit},
    )
    return [Happening(*row) for row in reversed(rows)]
