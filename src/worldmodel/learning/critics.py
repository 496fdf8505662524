"""The critics of a proposed constraint. The state that they judge is the constraints in force."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.guard.actions import Action, Call, Delete, Finish, Read, Shell, UseTool, Write
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.globs import expand_braces
from worldmodel.guard.history import History
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot
from worldmodel.guard.unfold import unfold
from worldmodel.learning import novelty
from worldmodel.learning.replay import PastCall, violations
from worldmodel.learning.sandbox import Critic, Sandbox, Trial
from worldmodel.text import one_line

MOST_PATTERNS = 30
BUDGET_SECONDS = 0.001
# The mistake that prompted a rule is in the history too, so a few hits are to be expected.
TOLERATED_HITS = 2
TOLERATED_CALLS = 0.02
TOLERATED_FILES = 0.25
_FILES_READ = 100
_FILE_SIZE = 200_000

_EVERYDAY_COMMANDS = ("git status", "git diff", "git log -5", "ls src", "pwd", "cat README.md", "grep -rn main src")
_EVERYDAY_FILES = {
    "src/sum.py": "def total(first: int, second: int) -> int:\n    return first + second\n",
    "src/sum.ts": "export function total(first: number, second: number): number {\n  return first + second;\n}\n",
}
_QUOTED = re.compile(r"`([^`]+)`")


class Candidate(Struct, frozen=True):
    constraint: Constraint
    examples: tuple[Call, ...] = ()
    counter_examples: tuple[Call, ...] = ()


InForce = tuple[Constraint, ...]
Case = Trial[Candidate, InForce]


def _added(in_force: InForce, candidate: Candidate) -> InForce:
    """As in the store, a constraint takes the place of one with its id."""
    Snapshot([candidate.constraint])  # Raises if a pattern cannot be built.
    return (*(each for each in in_force if each.id != candidate.constraint.id), candidate.constraint)


def _work_for(rule: Rule) -> list[str]:
    """Files whose change would make a rule's step due."""
    globs = (glob for each in rule.patterns if isinstance(each, OrderPattern) for glob in each.if_changed[:1] or ("*",))
    return [re.sub(r"\*+|(?<=/)$", "a", expand_braces(glob)[0]).lstrip("/") for glob in globs]


def _named(constraint: Constraint) -> str:
    return f'{constraint.id} "{one_line(constraint.rule.text, 120)}"'


def _recommended(rule: Rule) -> list[tuple[str, bool]]:
    """The commands that a rule tells an agent to run, and whether flags, files and wrappers may be added to each."""
    due = [command for pattern in rule.patterns if isinstance(pattern, OrderPattern) for command in pattern.run]
    runs = any(isinstance(pattern, CommandPattern) for pattern in rule.patterns)
    instead = (_QUOTED.findall(rule.instead) or [rule.instead]) if runs and rule.instead else []
    return [(command, True) for command in due] + [(command, False) for command in instead]


def _outright(constraint: Constraint, *, may_add: bool) -> Constraint:
    """Without the patterns that one can obey and still run the command: by waiting, or by adding to it."""
    patterns = tuple(each for each in constraint.rule.patterns if not _can_be_met(each, may_add=may_add))
    return replace(constraint, rule=replace(constraint.rule, patterns=patterns))


def _can_be_met(pattern: Pattern, *, may_add: bool) -> bool:
    if isinstance(pattern, CommandPattern):
        return may_add and bool(pattern.without_flags or pattern.without_operands or pattern.without_wrappers)
    return isinstance(pattern, OrderPattern)


class Critics:
    """Those of one project, whose past says what its ordinary work is."""

    def __init__(self, root: str, home: str, past: Sequence[PastCall]) -> None:
        self._root, self._home, self._past = root, home, past
        self._everyday: list[Call] = [Shell(command, root) for command in _EVERYDAY_COMMANDS]
        self._everyday += [Read(f"{root}/README.md")]
        self._everyday += [Write(f"{root}/{path}", text) for path, text in _EVERYDAY_FILES.items()]

    @property
    def sandbox(self) -> Sandbox[Candidate, InForce]:
        critics = (self.examples, self.counter_examples, self.conflicts, self.weakening, self.repetition)
        return Sandbox(_added, [*critics, self.time_budget, self.ordinary_work], self._known_bad)

    def _stops(self, constraint: Constraint, call: Call, earlier: bytes | None = None) -> bool:
        """A file that is written is taken to be new, or to have held `earlier`. Then there is work in hand, too."""
        history = History() if earlier is None else self._at_work(constraint)
        scene = Scene(self._root, self._home, history, earlier={call.path: earlier} if isinstance(call, Write) else {})
        return bool(Snapshot([constraint]).violations(unfold([call], self._home), scene))

    def _may_stop(self, constraint: Constraint, call: Call) -> bool:
        return self._stops(constraint, call) or self._stops(constraint, call, b"\n") or self._holds_up(constraint, call)

    def _holds_up(self, constraint: Constraint, call: Call) -> bool:
        """Whether a turn may not end with this call. Unless it changes a file itself, there is work in hand."""
        actions = unfold([call], self._home)
        history = History() if any(isinstance(each, Write | Delete) for each in actions) else self._at_work(constraint)
        history.record(actions, "succeeded")
        return bool(Snapshot([constraint]).violations([Finish()], Scene(self._root, self._home, history)))

    def _at_work(self, constraint: Constraint) -> History:
        history = History()
        history.record([Write(f"{self._root}/{name}") for name in _work_for(constraint.rule)], "succeeded")
        return history

    def _shown(self, call: Call) -> str:
        if isinstance(call, Shell):
            return f"`{one_line(call.command, 80)}`"
        if isinstance(call, UseTool):
            return f"calling {call.tool}"
        path = getattr(call, "path", "a file").removeprefix(f"{self._root}/")
        return f"a {type(call).__name__.lower()} of {one_line(path, 120)}"

    def examples(self, case: Case) -> str | None:
        missed = (call for call in case.proposal.examples if not self._may_stop(case.after[-1], call))
        return next((f"it does not stop its own example, {self._shown(call)}" for call in missed), None)

    def counter_examples(self, case: Case) -> str | None:
        hit = (call for call in case.proposal.counter_examples if self._may_stop(case.after[-1], call))
        return next((f"it stops its own counter-example, {self._shown(call)}" for call in hit), None)

    def conflicts(self, case: Case) -> str | None:
        *others, new = case.after
        for banning, asking in [*((new, other) for other in others), *((other, new) for other in others)]:
            for command, may_add in _recommended(asking.rule) if banning.rule.patterns != asking.rule.patterns else ():
                if self._stops(_outright(banning, may_add=may_add), Shell(command, self._root)):
                    other = _named(asking if banning is new else banning)
                    return f"it conflicts with {other}: one stops `{one_line(command, 80)}`, and the other asks for it"
        return None

    def weakening(self, case: Case) -> str | None:
        kept = {each.id: each.rule for each in case.after}
        lost = (each for each in case.before if each.rule.severity != "advisory" and kept.get(each.id) != each.rule)
        return next((f"it would take the place of {_named(each)}" for each in lost), None)

    def repetition(self, case: Case) -> str | None:
        known = {_named(each): set(each.rule.patterns) for each in case.before}
        return novelty.refusal(set(case.after[-1].rule.patterns), known)

    def time_budget(self, case: Case) -> str | None:
        if (count := len(case.after[-1].rule.patterns)) > MOST_PATTERNS:
            return f"it has {count} patterns, and the limit is {MOST_PATTERNS}"
        snapshot, calls = Snapshot(case.after[-1:]), [unfold([call], self._home) for call in self._everyday]
        seconds = min(self._seconds(snapshot, calls) for _ in range(3)) / len(calls)
        return f"it adds {seconds * 1000:.1f} ms to a check" if seconds > BUDGET_SECONDS else None

    def _seconds(self, snapshot: Snapshot, calls: Sequence[Sequence[Action]]) -> float:
        started = time.thread_time()
        for actions in calls:
            snapshot.violations(actions, Scene(self._root, self._home, History()))
        return time.thread_time() - started

    def ordinary_work(self, case: Case) -> str | None:
        new = case.after[-1]
        if everyday := next((call for call in self._everyday if self._stops(new, call)), None):
            return f"it would stop ordinary work, such as {self._shown(everyday)}"
        found = violations([Snapshot([new])], self._past, self._root, self._home)
        hits = [call for call, _ in found if call.outcome != "failed"]
        if len(hits) > max(TOLERATED_HITS, TOLERATED_CALLS * len(self._past)):
            return f"it would have stopped {len(hits)} of {len(self._past)} recorded calls, such as `{hits[-1]}`"
        if any(isinstance(pattern, ContentPattern) for pattern in new.rule.patterns):
            files = list(self._files_worked_on())
            if len(broken := [f for f in files if self._stops(new, f)]) > max(
                TOLERATED_HITS, TOLERATED_FILES * len(files)
            ):
                return f"it would have stopped the writing of {len(broken)} of {len(files)} recently changed files"
        return None

    def _files_worked_on(self) -> Iterator[Write]:
        """What was written is not kept, so the files as they are now stand in for it."""
        names = dict.fromkeys(name for call in reversed(self._past) for name in call.did.changed)
        for path in filter(os.path.isfile, (f"{self._root}/{name}" for name in list(names)[:_FILES_READ])):
            with suppress(OSError, ValueError), open(path, encoding="utf-8-sig") as file:
                yield Write(path, file.read(_FILE_SIZE))

    def _known_bad(self, _: InForce) -> list[tuple[Critic[Candidate, InForce], InForce, Candidate]]:
        def ban(*programs: str, instead: str = "") -> Constraint:
            patterns: tuple[Pattern, ...] = tuple(map(CommandPattern, programs))
            rule = Rule(text="known bad", patterns=patterns, instead=instead)
            return Constraint(id=programs[0], rule=rule, origin=Origin("proposal"))

        npm, run_npm = ban("npm", instead="`pnpm`"), (Shell("npm ci", self._root),)
        return [
            (self.examples, (), Candidate(ban("yarn"), examples=run_npm)),
            (self.counter_examples, (), Candidate(npm, counter_examples=run_npm)),
            (self.conflicts, (npm,), Candidate(ban("pnpm"))),
            (self.weakening, (npm,), Candidate(replace(npm, rule=replace(npm.rule, severity="advisory")))),
            (self.repetition, (npm,), Candidate(replace(npm, id="twin"))),
            (self.time_budget, (), Candidate(ban(*(f"tool{number}" for number in range(MOST_PATTERNS + 1))))),
            (self.ordinary_work, (), Candidate(ban("git"))),
        ]
