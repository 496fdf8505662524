"""Who made a change. A file's change time is set against the times at which the agent's calls ran."""

import os
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from worldmodel.guard.actions import Action, Delete, Opaque, Run, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.net.changes import Baseline, changed_at
from worldmodel.guard.net.writers import Blame, blame_for, takes_input
from worldmodel.guard.steps import innermost

# The kernel stamps files from a clock that lags by up to one tick.
CLOCK_LAG = 0.01
MAX_CALLS = 2000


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

    def blame(self, path: str, constraint: Constraint, baseline: Baseline) -> Blame:
        finished = [call for call in self._calls.values() if call.ended is not None]
        if any(constraint.id in call.objections and call.names(path) for call in finished):
            return "nobody"
        times = [time for edited, time in self._earlier_times if edited == path and time >= baseline.taken_at]
        written = {each for call in finished for each in call.paths}
        name = os.path.relpath(path, baseline.root)
        verdicts = {
            _firmest(
                _blame_of(call, path, name, constraint, written) for call in self._calls.values() if call.ran_at(time)
            )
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
