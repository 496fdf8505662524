"""What can be read from one session's events: its turns, lessons, bug fixes and handoff."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worldmodel.ipc.messages.learning import Did, Said, TestResult, TestRun
from worldmodel.learning.lessons import Lesson, lesson_from
from worldmodel.text import counted, one_line

# How many commands later a success can still be the answer to a failure.
PATIENCE = 6
_LISTED = 8


class Step(NamedTuple):
    seq: int
    at: float
    kind: str
    outcome: str
    body: Said | Did | TestRun


class Turn(NamedTuple):
    first: Step
    last: Step
    text: str
    transcript: str


class Recovery(NamedTuple):
    lesson: Lesson
    failed: Step
    worked: Step


class BugFix(NamedTuple):
    text: str
    tests: tuple[str, ...]
    files: tuple[str, ...]
    green: Step


class Handoff(NamedTuple):
    text: str
    quoted: list[Step]


def turns(steps: Sequence[Step]) -> Iterator[Turn]:
    """A prompt with its reply. One in which either side only repeats us is no turn."""
    spoken = [(step, step.body) for step in steps if isinstance(step.body, Said)]
    exchanges: list[list[tuple[Step, Said]]] = []
    for step, said in spoken:
        if step.kind == "prompt" or not exchanges or exchanges[-1][-1][0].kind == "reply":
            exchanges.append([])
        exchanges[-1].append((step, said))
    if exchanges and exchanges[-1][-1][0].kind == "prompt":
        exchanges.pop()
    for exchange in exchanges:
        if not any(said.echo for _, said in exchange):
            text = "\n".join(f"{'User' if step.kind == 'prompt' else 'Agent'}: {said.text}" for step, said in exchange)
            yield Turn(exchange[0][0], exchange[-1][0], text, exchange[0][1].transcript)


def recoveries(steps: Sequence[Step]) -> Iterator[Recovery]:
    """An edit between a failure and a success may be what mended it, so it ends the search."""
    green = {step.body.key for step in steps if isinstance(step.body, TestRun) and step.body.passed}
    failures: list[tuple[int, Step, Did]] = []
    calls = ((step, step.body) for step in steps if isinstance(step.body, Did))
    for number, (step, did) in enumerate(calls):
        failures = [each for each in failures if number - each[0] <= PATIENCE and not did.changed]
        if step.outcome == "failed" and did.command:
            failures = [each for each in failures if each[2].command != did.command] + [(number, step, did)]
        elif step.outcome == "succeeded":
            for failure in list(failures):
                lesson = lesson_from(failure[2], did, tests_passed=did.key in green)
                if lesson:
                    yield Recovery(lesson, failure[1], step)
                if lesson or failure[2].command == did.command:
                    failures.remove(failure)


class _Red(NamedTuple):
    result: TestResult
    command: str
    changed: dict[str, None]
    """Since it first failed."""


def _vindicates(run: TestRun, red: _Red) -> bool:
    """Whether the run shows that a test passes now: by name, or because it took in all that had failed."""
    if named := [each.passed for each in run.results if (each.name, each.file) == (red.result.name, red.result.file)]:
        return all(named)
    if not run.passed or not run.command:
        return False
    words, earlier = run.command.partition("|")[0].split(), set(red.command.split())
    narrower = [word for word in words if word not in earlier and not word.startswith(("-", "2>"))]
    return all(word.rstrip("/") in red.result.name or red.result.file.startswith(word) for word in narrower)


def _follow_tests(steps: Sequence[Step]) -> tuple[list[BugFix], list[TestResult]]:
    fixes: list[BugFix] = []
    red: dict[tuple[str, str], _Red] = {}
    for step, run in ((step, step.body) for step in steps if isinstance(step.body, TestRun)):
        for each in red.values():
            each.changed.update(dict.fromkeys(run.changed))
        mended = [red.pop(key) for key, each in list(red.items()) if _vindicates(run, each)]
        if files := tuple(dict.fromkeys(file for each in mended for file in each.changed)):
            fixes.append(_fix([each.result for each in mended], files, step))
        failed = [each for each in run.results if not each.passed]
        for result in failed or ([] if run.passed else [TestResult(f"`{one_line(run.command, 100)}`", False)]):
            red.setdefault((result.name, result.file), _Red(result, run.command, {}))
    return fixes, [each.result for each in red.values()]


def _fix(tests: Sequence[TestResult], files: tuple[str, ...], green: Step) -> BugFix:
    first = next((test for test in tests if test.error), tests[0])
    others = f" and {counted(len(tests) - 1, 'more test')}" if tests[1:] else ""
    error = f" ({first.error})" if first.error else ""
    text = f"{first.name}{others} failed{error}, and passed after a change to {_listed(files)}."
    return BugFix(text, tuple(test.name for test in tests[:_LISTED]), files[:50], green)


def bug_fixes(steps: Sequence[Step]) -> list[BugFix]:
    """Tests that went from red to green. With no edit in between they were only flaky."""
    return _follow_tests(steps)[0]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if names[_LISTED:] else "")


def handoff(steps: Sequence[Step]) -> Handoff | None:
    """Its goal, what was done and what is open. None for a session that leaves nothing to hand over."""
    said = [(step, step.body) for step in steps if isinstance(step.body, Said)]
    prompts = [(step, body.text) for step, body in said if step.kind == "prompt" and not body.echo]
    requests = [(step, text) for step, text in prompts if len(text.split()) > 3]
    reply = said[-1] if said and said[-1][0].kind == "reply" else None
    done, still_open = _work(steps)
    if not (done or still_open or (requests and reply and not any(body.echo for _, body in said))):
        return None
    requests = requests or prompts
    still_open += ["the last request got no answer"] if said and not reply else []
    parts = {
        "Goal": one_line(requests[0][1], 240) if requests else "",
        "Last request": one_line(requests[-1][1], 160) if requests[1:] else "",
        "Done": "; ".join(done),
        "Open": "; ".join(still_open),
        "Last reply": _both_ends(reply[1].text) if reply else "",
    }
    quoted = [step for step, _ in (*requests[:1], *requests[1:][-1:], *said[-1:])]
    return Handoff("\n".join(f"{name}: {text}" for name, text in parts.items() if text), quoted)


def _work(steps: Sequence[Step]) -> tuple[list[str], list[str]]:
    """What was done, and what is open."""
    calls = [step.body for step in steps if isinstance(step.body, Did)]
    done, still_open = [], []
    if changed := _changed_by(calls):
        done.append(f"changed {_listed(changed)}")
    if failing := [test.name for test in _follow_tests(steps)[1]]:
        still_open.append(f"still failing: {_listed(failing)}")
    if commits := [place for place, did in enumerate(calls) if did.committed]:
        done.append(f"made {counted(len(commits), 'commit')}")
        if since := _changed_by(calls[commits[-1] + 1 :]):
            still_open.append(f"changed since the last commit: {_listed(since)}")
    return done, still_open


def _changed_by(calls: Sequence[Did]) -> list[str]:
    return list(dict.fromkeys(file for did in calls for file in did.changed))


def _both_ends(reply: str) -> str:
    """A reply opens with what was done, and ends with what is left."""
    flat = one_line(reply, len(reply) + 1)
    return flat if len(flat) <= 400 else f"{flat[:180]} … {flat[-220:]}"
