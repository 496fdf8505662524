"""Why a command passes although a rule seems to be about it. Only a dry run asks."""

from collections.abc import Iterator, Sequence

from worldmodel.guard.actions import Action, Run
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.conditions import CommandTest
from worldmodel.guard.matchers.order import OrderMatcher, OrderPattern
from worldmodel.guard.programs.tables import VERSION_QUERIES
from worldmodel.guard.scene import Scene
from worldmodel.text import one_line

_MOST_RUNS = 50


def near_misses(constraints: Sequence[Constraint], actions: Sequence[Action], scene: Scene) -> Iterator[str]:
    runs = [action for action in actions if isinstance(action, Run)][:_MOST_RUNS]
    for constraint in constraints:
        if why := next(filter(None, (_why(p, run, scene) for p in constraint.rule.patterns for run in runs)), ""):
            yield f'"{one_line(constraint.rule.text, 200)}" ({constraint.origin}) {why}.'


def _why(pattern: Pattern, run: Run, scene: Scene) -> str:
    if isinstance(pattern, OrderPattern) and pattern.before and OrderMatcher([pattern]).waiting_for(run, scene):
        change = ", ".join(pattern.if_changed) or "a file"
        return f"applies once a session has changed {change} without {pattern.step}"
    if isinstance(pattern, CommandPattern) and pattern.program in run.invocation.names:
        only_looks = run.invocation.only_looks or run.args in VERSION_QUERIES
        if only_looks and CommandTest(pattern).fits(run, (), scene):
            return "does not apply to a run that only shows help, a version, a listing or a rehearsal"
    return ""
