"""Who made a change. A file's change time is set against the times at which the agent's calls ran."""

import os
import re
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from worldmodel.guard.actions import Action, Delete, Opaque, Run, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.net.changes import changed_at
from worldmodel.guard.programs.tables import PACKAGE_PROGRAMS, SHELLS, word_set
from worldmodel.guard.steps import counts_as, performs, runs_in

Blame = Literal["agent", "unsure", "nobody"]
"""`unsure` may be the user. `nobody` was approved, came from another commit, or is a generator's proper output."""

# The kernel stamps files from a clock that lags by up to one tick.
CLOCK_LAG = 0.01
MAX_CALLS = 2000

_INTERPRETERS = SHELLS | {"python", "node", "ruby", "perl", "php", "tsx", "ts-node", "awk", "osascript"}
_TASK_RUNNERS = frozenset({"make", "just", "task", "mvn", "mvnw", "gradle", "gradlew", "bazel", "turbo", "nx", "rake"})
_GENERATING = re.compile(
    r"gen(?:erat\w*)?\b|\bgen|build|compile|migrat|scaffold|create|init|sync|update|upgrade|install|lock|vendor"
    r"|release|version|changeset|protoc|\bbuf\b|sqlc|prisma|swagger|openapi|shadcn|extract|snapshot"
)
# These write nothing, or nothing but what `unfold` has reported.
_INERT = word_set(
    "cd ls cat head tail grep rg ag find fd wc echo printf pwd which stat file diff sort uniq cut tr jq tree du sleep "
    "true false test [ date env export set timeout time nice sed cp mv rm mkdir touch tee ln chmod gh"
)
_GIT_WRITES_FOR_AGENT = frozenset({"apply", "am", "mv", "rm"})
_GIT_BRINGS_COMMITS = frozenset(
    {"pull", "merge", "rebase", "checkout", "switch", "restore", "reset", "stash", "revert", "cherry-pick", "bisect"}
)
_QUOTED = re.compile(r"`([^`\n]+)`")


class _Call(Struct):
    runs: list[Run]
    paths: frozenset[str]
    """The files that it was seen to change."""
    opaque: bool
    objections: frozenset[str]
    """The constraints that it broke. If it ran all the same, the user let it."""
    began: float
    ended: float | None = None

    def ran_at(self, moment: float) -> bool:
        if self.ended is not None:
            return self.began - CLOCK_LAG <= moment <= self.ended
        # Codex types into a shell that it has left open, and no hook reports that.
        left_open = any(_is_interpreter(run) and not run.invocation.operands for run in self.runs)
        return left_open and not self.objections and self.began - CLOCK_LAG <= moment

    def names(self, path: str) -> bool:
        return path in self.paths or any(path.startswith(folder + "/") for folder in self.paths)


class Turn:
    """The calls of one turn that could change a file."""

    def __init__(self) -> None:
        self._calls: dict[str, _Call] = {}
        # When each file had last changed before the agent's edit of it overwrote that time.
        self._earlier_times: list[tuple[str, float]] = []

    @property
    def is_idle(self) -> bool:
        return not self._calls

    def begin(self, call_id: str, actions: Sequence[Action], objections: Collection[str], now: float) -> None:
        runs = [action for action in actions if isinstance(action, Run)]
        paths = frozenset(action.path for action in actions if isinstance(action, Write | Delete))
        opaque = any(isinstance(action, Opaque) for action in actions)
        if not (runs or paths or opaque):
            return
        self._calls[call_id] = _Call(runs, paths, opaque, frozenset(objections), now)
        if len(self._calls) > MAX_CALLS:
            del self._calls[next(iter(self._calls))]
        if len(self._earlier_times) + len(paths) <= MAX_CALLS:
            self._earlier_times += ((path, changed_at(path)) for path in paths if os.path.lexists(path))

    def end(self, call_id: str, now: float) -> None:
        if call := self._calls.get(call_id):
            call.ended = now

    def blame(self, path: str, constraint: Constraint, since: float) -> Blame:
        finished = [call for call in self._calls.values() if call.ended is not None]
        if any(constraint.id in call.objections and call.names(path) for call in finished):
            return "nobody"
        times = [time for edited, time in self._earlier_times if edited == path and time >= since]
        written = {each for call in finished for each in call.paths}
        verdicts = {self._blame_at(time, path, constraint, written) for time in (*times, changed_at(path))}
        if "nobody" in verdicts:
            return "nobody"
        # The file's last writer may only have added an innocent line to what the user wrote.
        return "agent" if verdicts == {"agent"} else "unsure"

    def _blame_at(self, moment: float, path: str, constraint: Constraint, written: Collection[str]) -> Blame:
        verdicts: set[Blame] = set()
        for call in self._calls.values():
            if call.ran_at(moment):
                if constraint.id in call.objections or any(_is_named(run, constraint) for run in call.runs):
                    return "nobody"
                verdicts.add("agent" if call.opaque or call.names(path) else "unsure")
                verdicts.update(_blame_for(run, constraint, written) for run in call.runs)
        return "nobody" if "nobody" in verdicts else "agent" if "agent" in verdicts else "unsure"


def _blame_for(run: Run, constraint: Constraint, written: Collection[str]) -> Blame:
    """Whose is a change that was made while this ran?"""
    program, operands = run.invocation.names[-1], run.invocation.operands
    if program == "git":
        verb = operands[0] if operands else ""
        return "nobody" if verb in _GIT_BRINGS_COMMITS else "agent" if verb in _GIT_WRITES_FOR_AGENT else "unsure"
    if program in _INERT or run.invocation.wrapped or any(performs(run, task) for task in ("test", "lint", "format")):
        return "unsure"
    if (script := _script(run)) and any(path.endswith("/" + script.removeprefix("./").lstrip("/")) for path in written):
        return "agent"
    if _is_interpreter(run) and (not operands or not run.invocation.flags.keys().isdisjoint(("-c", "-e", "--eval"))):
        return "unsure" if program in SHELLS and "-c" in run.invocation.flags else "agent"
    generating = _GENERATING.search(" ".join((program, *operands[:3])).replace("_", " "))
    if program in PACKAGE_PROGRAMS or program in _TASK_RUNNERS:
        names_a_script = operands[:1] == ["run"] or (program in _TASK_RUNNERS and operands)
        return "agent" if names_a_script and not generating else "nobody"
    # Where the rule gives the way to regenerate, another generator is not that way.
    return "nobody" if generating and not _commands_in(constraint) else "agent"


def may_write_unseen(actions: Sequence[Action]) -> bool:
    runs = (action for action in actions if isinstance(action, Run))
    return any(run.program not in _INERT and run.program != "git" for run in runs)


def _script(run: Run) -> str:
    return run.invocation.operands[0] if _is_interpreter(run) and run.invocation.operands else run.executable


def _is_interpreter(run: Run) -> bool:
    return run.invocation.names[-1] in _INTERPRETERS


def _commands_in(constraint: Constraint) -> list[Run]:
    quoted = _QUOTED.findall(f"{constraint.rule.text} {constraint.rule.instead}")
    return [run for text in quoted if " " in text or text.startswith("./") for run in runs_in(text)]


def _is_named(run: Run, constraint: Constraint) -> bool:
    """Whether the rule itself gives this as the way to make the change."""
    words = f"{constraint.rule.text} {constraint.rule.instead}"
    script = _script(run).rpartition("/")[2]
    by_name = "." in script and script in words
    return by_name or any(counts_as(run, wanted) for wanted in _commands_in(constraint))
