"""Predictions beside their outcomes, and how tests went after each file was changed."""

from collections.abc import Collection, Mapping

from worldmodel.codebase.questions.risk import ANY_TEST, Record
from worldmodel.store.sql import Sql, to_json

# A prediction that no test run has met by then was about a change that was never made, or never tested.
OPEN_SECONDS = 6 * 3600
CALIBRATED_ON = 1000


async def add(db: Sql, project: str, root: str, now: float, files: list[str], chances: Mapping[str, float]) -> None:
    """Asking again replaces an open prediction, so that one outcome is not counted twice. Old ones make room."""
    await db.run(
        """DELETE FROM predictions WHERE project = ? AND failed IS NULL
           AND (at < ? OR root = ? AND files = ? AND test IN (SELECT value FROM json_each(?)))""",
        [project, now - OPEN_SECONDS, root, to_json(files), to_json(list(chances))],
    )
    surplus = """SELECT rowid FROM predictions WHERE project = ? AND failed IS NOT NULL AND (test = ?) = ?
        ORDER BY at DESC LIMIT -1 OFFSET ?"""
    await db.run(
        f"DELETE FROM predictions WHERE rowid IN ({surplus})", [project, ANY_TEST, ANY_TEST in chances, CALIBRATED_ON]
    )
    rows = [(project, root, now, to_json(files), test, chance) for test, chance in chances.items()]
    await db.many("INSERT INTO predictions VALUES (?, ?, ?, ?, ?, ?, NULL)", rows)


async def still_open(db: Sql, project: str, root: str, now: float) -> list[tuple[int, str]]:
    """Each one's number and test."""
    statement = "SELECT rowid, test FROM predictions WHERE project = ? AND failed IS NULL AND at >= ? AND root = ?"
    return await db.run(statement, [project, now - OPEN_SECONDS, root])


async def settle(db: Sql, outcomes: Mapping[int, bool]) -> None:
    await db.many("UPDATE predictions SET failed = ?2 WHERE rowid = ?1", list(outcomes.items()))


async def settled(db: Sql, project: str, *, of_runs: bool) -> list[tuple[float, bool]]:
    """The latest predictions of whole runs, or of single tests, each with whether the failure came."""
    statement = """SELECT probability, failed FROM predictions
        WHERE project = ? AND failed IS NOT NULL AND (test = ?) = ? ORDER BY at DESC LIMIT ?"""
    return await db.run(statement, [project, ANY_TEST, of_runs, CALIBRATED_ON])


async def count_run(db: Sql, project: str, files: Collection[str], passed: bool, failing: Collection[str]) -> None:
    rows = [(project, file, ANY_TEST, 1, not passed) for file in files]
    rows += [(project, file, test, 0, True) for file in files for test in failing]
    await db.many(
        """INSERT INTO test_records VALUES (?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET runs = runs + excluded.runs, failures = failures + excluded.failures""",
        rows,
    )


async def record_of(db: Sql, project: str, file: str) -> Record:
    statement = """SELECT test, runs, failures FROM test_records WHERE project = ? AND file = ?
        ORDER BY runs DESC, failures DESC LIMIT 50"""
    rows = await db.run(statement, [project, file])
    return Record(sum(runs for _, runs, _ in rows), {test: failures for test, _, failures in rows})
