"""Reading what pytest, jest, vitest, go test and cargo test print, whatever script started them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from worldmodel.ipc.messages.learning import TestResult

RESULT_LIMIT = 50


class _Runner(NamedTuple):
    cue: tuple[str, ...]
    """Its summary holds one of these."""
    summary: str
    """A run has failed if one of its summaries holds a failure."""
    results: tuple[str, ...]
    """With the groups `status` and any of `name`, `file` and `error`."""


_RUNNERS = (
    _Runner(
        (" passed", " failed", " error"),
        r"^(?:=+ )?(?:\d+ \w+, )*\d+ (?:passed|failed|errors?)(?:, \d+ [\w ]+?)* in [\d.]+ ?s",
        (
            r"^(?P<status>FAILED|ERROR|PASSED) (?P<name>(?P<file>[^\s:]+\.py)(?:::.*?)?)(?: - (?P<error>.*))?$",
            r"^(?P<name>(?P<file>[^\s:]+\.py)::.*?) (?P<status>PASSED|FAILED|ERROR)\b",
        ),
    ),
    _Runner(
        ("Tests:",),
        r"^(?:Tests|Test Suites): +\d.* total$",
        (r"^ ?(?P<status>PASS|FAIL) +(?P<file>\S+)", r"^  (?P<status>●) (?!Console)(?P<name>.+)\n\n +(?P<error>.*)"),
    ),
    _Runner(
        ("Test Files",),
        r"^ *(?:Tests|Test Files) +\d+ (?:passed|failed).*",
        (
            r"^ (?P<status>FAIL) +(?:\|\S+\| )?(?P<name>(?P<file>\S+)(?: > .*)?).*(?:\n(?P<error>\w.*))?",
            r"^ (?P<status>✓) (?:\|\S+\| )?(?P<name>(?P<file>\S+)(?: > .*?(?= \d+ms$))?)",
        ),
    ),
    _Runner(
        ("ok  ", "FAIL"),
        r"^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\])",
        (r"^ *--- (?P<status>PASS|FAIL): (?P<name>\S+).*(?:\n +(?P<error>\S+_test\.go:\d+: .*))?",),
    ),
    _Runner(
        ("test result: ",),
        r"^test result: \w+",
        (
            r"^test (?P<name>\S.*?) \.\.\. (?P<status>ok|FAILED)$",
            r"^---- (?P<name>\S+) (?P<status>stdout) ----$(?:\n+thread .*\n(?P<error>.*))?",
        ),
    ),
)
_FAILURE = re.compile(r"\bFAIL|\b[1-9]\d* (?:failed|error)")
_PASSES = ("PASSED", "PASS", "✓", "ok")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def read_tests(output: str) -> tuple[bool, list[TestResult]] | None:
    """Whether the run passed and the tests that it names, failures first. None if no tests ran."""
    for runner in _RUNNERS:
        if any(cue in output for cue in runner.cue) and (summaries := _compiled(runner.summary).findall(output)):
            results: dict[tuple[str, str], TestResult] = {}
            for result in _results(runner, output):
                if result.error or (result.file, result.name) not in results:
                    results[result.file, result.name] = result
            ordered = sorted(results.values(), key=lambda result: result.passed)
            return not any(map(_FAILURE.search, summaries)), ordered[:RESULT_LIMIT]
    return None


def _results(runner: _Runner, output: str) -> Iterator[TestResult]:
    found = (match for pattern in runner.results for match in _compiled(pattern).finditer(output))
    file = ""
    for match in sorted(found, key=lambda match: match.start()):
        parts = match.groupdict("")
        file = parts.get("file") or file  # Jest names a file once, above its tests.
        yield TestResult(parts.get("name") or file, parts["status"] in _PASSES, file, parts.get("error", ""))
