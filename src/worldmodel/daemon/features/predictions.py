"""Predicting failures, and settling each prediction with the test run that follows it."""

from functools import partial

from worldmodel.belief.calibration import Calibration, calibration
from worldmodel.codebase.questions import risk
from worldmodel.codebase.questions.relevance import most_related
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.features.codebase import project_path
from worldmodel.daemon.features.file_context import known_about
from worldmodel.daemon.services.outcomes import TestOutcomes
from worldmodel.daemon.table import at_start, operation
from worldmodel.ipc.messages.codebase import (
    Calibrations,
    Failures,
    GetCalibration,
    PredictRegression,
    PredictTestFailures,
    Regression,
)
from worldmodel.ipc.messages.learning import TestRun
from worldmodel.store import predictions as rows
from worldmodel.store.sql import Sql
from worldmodel.workers.codebase.indexer import Indexer
from worldmodel.workers.events import EventLog

BUGS_SHOWN = 3
# When more than this has changed, or failed, a run says little about any one file.
MAX_BLAMED = 20


class TestRuns:
    """Settles predictions behind the reply to the hook that reported the run."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._heard = self._stored = 0
        daemon.service(TestOutcomes).listeners.append(self._hear)

    def _hear(self, context: Context, run: TestRun) -> None:
        self._heard += 1
        settle = partial(_settle, context.project.id, context.checkout.root, context.now, run)
        self._daemon.service(EventLog).along(settle)

    async def stored(self) -> None:
        """Wait until every run so far counts."""
        if (heard := self._heard) != self._stored:
            await self._daemon.service(EventLog).flush()
            self._stored = heard


at_start(TestRuns)


async def _settle(project: str, root: str, now: float, run: TestRun, db: Sql) -> None:
    failing = {result.file for result in run.results if result.file and not result.passed}
    failed_by_file = {result.file: result.file in failing for result in run.results if result.file}
    outcomes = {
        number: outcome
        for number, test in await rows.still_open(db, project, root, now)
        if (outcome := risk.outcome_of(test, run.command, run.passed, failed_by_file)) is not None
    }
    await rows.settle(db, outcomes)
    if 0 < len(run.changed) <= MAX_BLAMED:
        await rows.count_run(db, project, run.changed, run.passed, failing if len(failing) <= MAX_BLAMED else ())


async def _record_of(context: Context, path: str) -> risk.Record:
    return await context.daemon.store.read(lambda db: rows.record_of(db, context.project.id, path))


def _keep(context: Context, paths: list[str], chances: dict[str, float]) -> None:
    """Behind the reply, and in the queue that the runs which settle it go through."""
    project, root = context.project.id, context.checkout.root
    context.daemon.service(EventLog).along(lambda db: rows.add(db, project, root, context.now, paths, chances))


async def _calibration(context: Context, *, of_runs: bool) -> Calibration:
    settled = await context.daemon.store.read(lambda db: rows.settled(db, context.project.id, of_runs=of_runs))
    return calibration(settled)


@operation(tools="code", additive=True)
async def predict_regression(context: Context, request: PredictRegression) -> Regression:
    path = project_path(context, request.file_path)
    await context.daemon.service(TestRuns).stored()
    (exposure,) = await (await context.daemon.service(Indexer).open(context.checkout)).exposures([path], 1)
    past, _ = await known_about(context, path)
    remembered = sum(bool(bug.fact) for bug in past.bugs)
    chance, reasons = risk.regression_chance(exposure, remembered, await _record_of(context, path))
    _keep(context, [path], {risk.ANY_TEST: chance})
    bugs = most_related(past.bugs, request.change_description, BUGS_SHOWN)
    return Regression(path, chance, reasons, bugs, await _calibration(context, of_runs=True))


@operation(tools="code", additive=True)
async def predict_test_failures(context: Context, request: PredictTestFailures) -> Failures:
    paths = sorted({project_path(context, written) for written in request.file_paths})
    await context.daemon.service(TestRuns).stored()
    exposures = await (await context.daemon.service(Indexer).open(context.checkout)).exposures(paths, request.limit)
    changes = [(exposure.impact.tests, await _record_of(context, exposure.impact.file)) for exposure in exposures]
    tests = risk.failure_chances(changes, request.limit)
    _keep(context, paths, {test.file: test.probability for test in tests})
    return Failures(tests, await _calibration(context, of_runs=False))


@operation(tools="code", read_only=True)
async def get_calibration(context: Context, request: GetCalibration) -> Calibrations:
    await context.daemon.service(TestRuns).stored()
    return Calibrations(await _calibration(context, of_runs=True), await _calibration(context, of_runs=False))
