"""The chance that tests fail after a change."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from worldmodel.belief.odds import logit, sigmoid
from worldmodel.codebase.reports import Chance, Exposure, Ranked
from worldmodel.text import counted

ANY_TEST = ""
# The guess from code and history counts for as much as this many recorded runs.
PRIOR_RUNS = 4
USUAL_FAILURE_RATE = 0.12
USUAL_FIX_SHARE = 0.2

# A path, a test's name or a filter narrows a run to some tests.
_SELECTS = re.compile(r"\s(?!\./\.\.\.(\s|$))([\w.][\w.-]*/|\S*::|\S+\.(py|[jt]sx?)\b|(-k|-t|-run|--tests|-Dtest)\b)")


class Record(Struct, frozen=True):
    """The test runs that followed changes to one file."""

    runs: int = 0
    failures: Mapping[str, int] = {}
    """By test file, and under `ANY_TEST` for the run as a whole."""

    def chance(self, test: str, prior: float) -> float:
        return (self.failures.get(test, 0) + PRIOR_RUNS * prior) / (self.runs + PRIOR_RUNS)

    def reasons(self, test: str) -> list[str]:
        if not self.runs:
            return []
        return [
            f"{'it' if test else 'tests'} failed after {self.failures.get(test, 0)} of {self.runs} recorded changes"
        ]


def regression_chance(exposure: Exposure, remembered_fixes: int, record: Record) -> tuple[float, list[str]]:
    """That the next test run fails."""
    fixes, changes = exposure.fixes + remembered_fixes, exposure.commits + remembered_fixes
    fix_share = (fixes + 5 * USUAL_FIX_SHARE) / (changes + 5)
    reach = exposure.impact.total_dependants
    prior = sigmoid(logit(USUAL_FAILURE_RATE) + 0.5 * math.log(fix_share / USUAL_FIX_SHARE) + 0.2 * math.log1p(reach))
    reasons = [f"{fixes} of its {changes} known changes fixed a bug", f"it has {counted(reach, 'dependant')}"]
    return round(record.chance(ANY_TEST, prior), 3), record.reasons(ANY_TEST) + reasons


def failure_chances(changes: Iterable[tuple[list[Ranked], Record]], limit: int) -> list[Chance]:
    """Each changed file is a separate way for a test to break."""
    survival: defaultdict[str, float] = defaultdict(lambda: 1.0)
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for tests, record in changes:
        at_risk = {test.file: test for test in tests}
        for file in (at_risk.keys() | record.failures.keys()) - {ANY_TEST}:
            test = at_risk.get(file)
            survival[file] *= 1 - record.chance(file, 0.01 + 0.3 * test.score if test else 0.01)
            reasons[file] += record.reasons(file) + ([test.reason] if test else [])
    likeliest = sorted(survival, key=lambda file: (survival[file], file))[:limit]
    return [Chance(file, round(1 - survival[file], 3), "; ".join(reasons[file][:3])) for file in likeliest]


def outcome_of(test: str, command: str, passed: bool, failed_by_file: Mapping[str, bool]) -> bool | None:
    """Whether a run shows that a test file failed, or None if it does not say. Quiet runners name only failures."""
    if test == ANY_TEST:
        return not passed
    if test in failed_by_file:
        return failed_by_file[test]
    has_run = test in command or (bool(command) and not _SELECTS.search(command) and all(failed_by_file.values()))
    return False if has_run and (passed or any(failed_by_file.values())) else None
