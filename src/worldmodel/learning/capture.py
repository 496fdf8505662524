"""From a session's hooks to the events that are kept of it. Live hooks, the spool and transcripts all come this way.

Text is redacted and cut here. What files hold and what commands print is not kept, but for one line of an error.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from worldmodel.guard.actions import Action, Delete, Read, Run, Shell, Write
from worldmodel.guard.unfold import unfold
from worldmodel.ids import derived_id, new_id
from worldmodel.ipc.messages.learning import Did, Moment, Said, TestResult, TestRun
from worldmodel.learning.contents import without_contents
from worldmodel.learning.echo import Told, without_our_blocks
from worldmodel.learning.errors import could_not_start, error_line
from worldmodel.learning.runners import RESULT_LIMIT, read_tests
from worldmodel.redaction import redact
from worldmodel.runtimes.hooks import AfterCall, Hook, PromptSubmitted, TurnEnded
from worldmodel.text import one_line

TEXT_LIMIT = 2000
LINE_LIMIT = 200
FILE_LIMIT = 50
OUTPUT_LIMIT = 20_000
# A secret that straddles a cut must still be seen whole.
_MARGIN = 1000

KINDS: dict[str, type[Moment]] = {"prompt": Said, "reply": Said, "call": Did, "test": TestRun}

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_MAY_TEST = re.compile(r"test|jest|spec|check|\b(?:tox|nox|make|just|task|ci|t)\b")
_PAGERS = frozenset({"cat", "head", "tail", "less", "nl", "grep", "rg", "sed", "awk", "jq", "yq"})
_READERS = _PAGERS | {"echo", "git", "gh", "cd", "ls"}


class Captured(NamedTuple):
    kind: str
    outcome: str
    body: Said | Did | TestRun

    @property
    def summary(self) -> str:
        if isinstance(self.body, Said):
            return one_line(self.body.text, LINE_LIMIT)
        return one_line(self.body.command or "edit " + ", ".join(self.body.changed), LINE_LIMIT)


def clean(text: str, limit: int, *, contacts: bool = False) -> str:
    return redact(text[: limit + _MARGIN], contacts=contacts)[:limit].replace("\0", "").strip()


def _error(output: str, actions: Sequence[Action]) -> str:
    """If the command showed a file, a line of its output may be the file's."""
    line = error_line(output)
    runs, reads = [a for a in actions if isinstance(a, Run)], any(isinstance(a, Read) for a in actions)
    shows = any(
        (reads and run.program in _PAGERS) or not {"diff", "show"}.isdisjoint(run.invocation.command) for run in runs
    )
    return line if not shows or could_not_start(line) else ""


def ends_of(output: str) -> str:
    """A tool's verdict is at one end of what it prints. Whole lines only, so that no secret is cut in two."""
    if len(output) > OUTPUT_LIMIT:
        output = output[: OUTPUT_LIMIT // 4].rpartition("\n")[0] + "\n" + output[-OUTPUT_LIMIT:].partition("\n")[2]
    return _COLOUR.sub("", output).replace("\r\n", "\n")


def _within(path: str, root: str) -> str | None:
    return "" if path == root else path[len(root) + 1 :] if path.startswith(root + "/") else None


class Recorder:
    """Follows one session."""

    def __init__(self) -> None:
        self.told = Told()
        self.contacts = False
        """Whether e-mail addresses and phone numbers are redacted too."""
        self._untested: dict[str, None] = {}

    def see(self, hook: Hook, actions: Sequence[Action], root: str) -> list[Captured]:
        match hook:
            case PromptSubmitted(prompt=text):
                return self._said("prompt", text, hook, root)
            case TurnEnded(message=text):
                return self._said("reply", text, hook, root)
            case AfterCall():
                return self._did(hook, actions, root)
        return []

    def _clean(self, text: str, limit: int) -> str:
        return text and clean(text, limit, contacts=self.contacts)

    def _said(self, kind: str, said: str, hook: Hook, root: str) -> list[Captured]:
        said = said[: TEXT_LIMIT + _MARGIN].strip()
        own, echo = self.told.sift(said)
        # A user who repeats a rule that we have just recited is still repeating a correction.
        text = self._clean(without_our_blocks(said) if kind == "prompt" else own, TEXT_LIMIT)
        if not text and not echo:
            return []
        key = derived_id(self._clean(said[:LINE_LIMIT], LINE_LIMIT))
        return [Captured(kind, "", Said(key=key, root=root, text=text, echo=echo, transcript=hook.transcript))]

    def _did(self, hook: AfterCall, actions: Sequence[Action], root: str) -> list[Captured]:
        shell = next((call for call in hook.calls if isinstance(call, Shell)), None)
        paths = (_within(action.path, root) for action in actions if isinstance(action, Write | Delete))
        touched = [] if hook.outcome == "failed" and not shell else list(dict.fromkeys(filter(None, paths)))
        if not shell and not touched:
            return []
        runs = [action for action in actions if isinstance(action, Run)]
        command = self._clean(without_contents(shell.command), TEXT_LIMIT) if shell else ""
        may_test = _MAY_TEST.search(command) and any(run.program not in _READERS for run in runs)
        output = ends_of(hook.output) if may_test or hook.outcome == "failed" else ""
        tests = read_tests(output) if may_test else None
        # A pipe into `tail` hides the exit code of the tests.
        outcome = hook.outcome if not tests or (tests[0] and hook.outcome != "unknown") else _outcome(tests[0])
        folder = _within(os.path.realpath(hook.cwd), root) if hook.cwd != root else ""
        did = Did(
            key=derived_id(hook.call_id) if hook.call_id else new_id(),
            root=root,
            command=command,
            folder=folder or "",
            changed=tuple(self._clean(path, 2 * LINE_LIMIT) for path in touched[:FILE_LIMIT]),
            error=self._clean(_error(output, actions), LINE_LIMIT) if outcome == "failed" else "",
            committed=outcome != "failed" and any(_commits(run) for run in runs),
        )
        if len(self._untested) < FILE_LIMIT:
            self._untested |= dict.fromkeys(did.changed)
        call = Captured("call", outcome, did)
        if not tests:
            return [call]
        run = TestRun(key=did.key, root=root, command=command, passed=tests[0], results=tuple(tests[1]))
        return [call, self.tested(run, runs[-1].cwd)]

    def tested(self, run: TestRun, folder: str) -> Captured:
        """`folder` is where the runner's paths start."""

        def cleaned(result: TestResult) -> TestResult:
            file = result.file and _within(os.path.normpath(os.path.join(folder, result.file)), run.root)
            name, error = self._clean(result.name, LINE_LIMIT), self._clean(result.error, LINE_LIMIT)
            return TestResult(name, result.passed, self._clean(file or "", 2 * LINE_LIMIT), error)

        results = sorted(run.results, key=lambda result: result.passed)[:RESULT_LIMIT]
        changed, self._untested = tuple(self._untested)[:FILE_LIMIT], {}
        return Captured(
            "test", _outcome(run.passed), replace(run, results=tuple(map(cleaned, results)), changed=changed)
        )


def _outcome(passed: bool) -> str:
    return "succeeded" if passed else "failed"


def _commits(run: Run) -> bool:
    return run.program == "git" and run.invocation.command == ("git", "commit") and not run.invocation.only_looks


def deeds_of(hook: Hook, home: str) -> list[Action]:
    """What a finished call did, where no daemon has worked that out. Reading is not kept, so it is not looked into."""
    return (
        unfold([call for call in hook.calls if not isinstance(call, Read)], home) if isinstance(hook, AfterCall) else []
    )


def late_row(captured: Captured, runtime: str, session: str, at: float, now: float) -> tuple[object, ...]:
    """An event that is stored after its time, as `store.history.add_once` takes it."""
    return at, captured.kind, runtime, session, captured.summary, captured.outcome, replace(captured.body, arrived=now)
