"""Who made a change. A file's change time is set against the times at which the agent's calls ran."""

import os
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from worldmodel.guard.actions import Action, Delete, Run, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.history import shortened
from worldmodel.guard.net.changes import Baseline, changed_at
from worldmodel.guard.net.writers import Blame, blame_for, is_inert, is_unread, takes_input
from worldmodel.guard.snapshot import Violation
from worldmodel.guard.steps import innermost

# The kernel stamps files from a clock that lags by up to one tick.
CLOCK_LAG = 0.01
# A call that the user refuses is never reported as finished.
MAX_RUNNING = 32
MAX_FINISHED = 500
FILES_PER_RULE = 10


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
        left_open = any(takes_input(run) for run in self.runs)
        return left_open and not self.objections and self.began - CLOCK_LAG <= moment

    def names(self, path: str) -> bool:
        return path in self.paths or any(path.startswith(folder + "/") for folder in self.paths)


class Turn:
    """The calls of one turn that could change a file. What has been forgotten of a very long one is `unsure`."""

    def __init__(self) -> None:
        self.is_idle = True
        self._running: dict[str, _Call] = {}
        self._finished: deque[_Call] = deque(maxlen=MAX_FINISHED)
        # When each file had last changed before the agent's edit of it overwrote that time.
        self._earlier_times: deque[tuple[str, float]] = deque(maxlen=MAX_FINISHED)

    def begin(self, call_id: str, actions: Sequence[Action], objections: Collection[str], now: float) -> None:
        runs = [action for action in actions if isinstance(action, Run)]
        paths = frozenset(action.path for action in actions if isinstance(action, Write | Delete))
        opaque = any(map(is_unread, actions))
        self.is_idle = self.is_idle and not (runs or paths or opaque)
        if not paths and not opaque and all(map(is_inert, runs)):
            return
        self._running[call_id] = _Call(runs, paths, opaque, frozenset(objections), now)
        if len(self._running) > MAX_RUNNING:
            del self._running[next(iter(self._running))]
        for path in islice(paths, MAX_FINISHED):
            with suppress(OSError, ValueError):
                self._earlier_times.append((path, os.lstat(path).st_ctime))

    def end(self, call_id: str, now: float) -> None:
        if call := self._running.pop(call_id, None):
            call.runs, call.ended = [shortened(run) for run in call.runs], now
            self._finished.append(call)

    def apportion(self, violations: Iterable[Violation], baseline: Baseline) -> tuple[list[Violation], list[Violation]]:
        """Give those that the agent must answer for, and those that may be the user's."""
        shares: dict[Blame, list[Violation]] = {"agent": [], "unsure": [], "nobody": []}
        files_by_rule: Counter[tuple[Blame, str]] = Counter()
        for violation in violations:
            if isinstance(violation.action, Write | Delete):
                blame = self._blame(violation.action.path, violation.constraint, baseline)
                files_by_rule[blame, violation.constraint.id] += 1
                if files_by_rule[blame, violation.constraint.id] <= FILES_PER_RULE:
                    shares[blame].append(violation)
        return shares["agent"], shares["unsure"]

    def _blame(self, path: str, constraint: Constraint, baseline: Baseline) -> Blame:
        """This may run in a thread while a subagent's calls are noted, so it reads copies."""
        finished, earlier_times = tuple(self._finished), tuple(self._earlier_times)
        if any(constraint.id in call.objections and call.names(path) for call in finished):
            return "nobody"
        times = [time for edited, time in earlier_times if edited == path and time >= baseline.taken_at]
        calls = (*finished, *self._running.values())
        written = {each for call in finished for each in call.paths}
        name = os.path.relpath(path, baseline.root)
        verdicts = {
            _firmest(_blame_of(call, path, name, constraint, written) for call in calls if call.ran_at(time))
            for time in (*times, changed_at(path))
        }
        if "nobody" in verdicts:
            return "nobody"
        # The file's last writer may only have added an innocent line to what the user wrote.
        return "agent" if verdicts == {"agent"} else "unsure"


def _blame_of(call: _Call, path: str, name: str, constraint: Constraint, written: Collection[str]) -> Blame:
    if constraint.id in call.objections:
        return "nobody"
    seen: Blame = "agent" if call.opaque or call.names(path) else "unsure"
    return _firmest([seen, *(blame_for(run, name, constraint, written) for run in innermost(call.runs))])


def _firmest(verdicts: Iterable[Blame]) -> Blame:
    """Of things that ran at one time, any that may make the change excuses it."""
    return max(verdicts, key=("unsure", "agent", "nobody").index, default="unsure")
