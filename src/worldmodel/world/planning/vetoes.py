"""What stands against a plan: forbidden states on its way or soon after its end, and constraints on its commands."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from msgspec import structs

from worldmodel.guard.severity import effective_severity
from worldmodel.world.engine import dynamics
from worldmodel.world.engine.laws import Branch, Laws, ReadyOperator
from worldmodel.world.engine.matching import Row
from worldmodel.world.engine.state import State
from worldmodel.world.engine.statements import WAIT, Call, read_call
from worldmodel.world.engine.watching import matches, no_seeds
from worldmodel.world.model import Blocked, World, describe
from worldmodel.world.reports import Review, Veto

HORIZON = 5
# An operator that has always turned out badly is watched this many times as long.
MAX_HORIZON_FACTOR = 4
MAX_VETOES = 20
MAX_MATCHES = 3


CommandJudge = Callable[[str], Sequence[Veto]]
"""What the project's constraints say against a shell command."""


class Stakes(NamedTuple):
    """What the steps so far mean for the judgement of the rest."""

    irreversible: bool = False
    horizon: int = HORIZON


def horizons(world: World) -> dict[str, int]:
    """How many ticks to look past a plan, for each operator that has turned out badly."""
    uses: Counter[str] = Counter()
    bad: Counter[str] = Counter()
    for step, *_ in world.history:
        uses[name := read_call(step.call).operator] += 1
        bad[name] += step.bad
    return {
        name: math.ceil(HORIZON * (1 + (MAX_HORIZON_FACTOR - 1) * n / (uses[name] + 1))) for name, n in (+bad).items()
    }


def _promoted(veto: Veto, *, irreversible: bool) -> Veto:
    severity = effective_severity(veto.severity, irreversible=irreversible)
    return veto if severity == veto.severity else structs.replace(veto, severity=severity, binding=True)


class Warden:
    """Judges steps. A step answers for the forbidden states that it brings about, so a plan may lead out of one."""

    def __init__(self, world: World, overrides: Container[str] = (), judge: CommandJudge | None = None) -> None:
        self._laws, self._overrides, self._judge = world.laws, overrides, judge
        self._horizons = horizons(world)
        self._commands: dict[Call, Sequence[Veto]] = {}

    def under(self, laws: Laws) -> "Warden":
        """For a part of the world's laws."""
        narrow = copy.copy(self)
        narrow._laws = laws
        return narrow

    def raised(self, stakes: Stakes, operator: ReadyOperator) -> Stakes:
        if not self._laws.bans:
            return stakes
        horizon = max(stakes.horizon, self._horizons.get(operator.name, 0))
        return Stakes(stakes.irreversible or operator.source.irreversible, horizon)

    def broken(self, state: State, mark: int, stakes: Stakes) -> list[Veto]:
        """For the forbidden states that the last tick, which began at `mark`, has brought about."""
        changes, seeds, vetoes = state.since(mark), no_seeds(), []
        self._laws.ban_watch.notice([*changes, *self._laws.ban_watch.expired(state)], seeds)
        for number in sorted(seeds):
            name, source, query = self._laws.bans[number]
            names = query.entities(query.variables)
            if entered := set(map(query.entities, matches(query, state, seeds[number]))):
                with state.trial():
                    state.toggle(changes)
                    state.tick -= 1
                    entered.difference_update(map(query.entities, query.match(state, names, entered)))
            severity = effective_severity(source.severity, irreversible=stakes.irreversible)
            binding = severity == "inviolable" or (severity == "strong" and name not in self._overrides)
            veto = Veto(rule=name, severity=severity, binding=binding, reason=source.reason)
            for row in nsmallest(MAX_MATCHES, entered, key=repr):
                vetoes.append(structs.replace(veto, match=dict(zip(map(str, names), row, strict=True))))
        return vetoes

    def command(self, operator: ReadyOperator, call: Call) -> Sequence[Veto]:
        if not (self._judge and operator.source.command):
            return ()
        if call not in self._commands:
            found = self._judge(operator.command(call))
            self._commands[call] = [_promoted(veto, irreversible=operator.source.irreversible) for veto in found]
        return self._commands[call]

    def _advance(self, state: State, branch: Branch, rows: list[Row], stakes: Stakes) -> list[Veto]:
        mark = len(state.trail)
        dynamics.advance(self._laws, state, branch, rows)
        return [structs.replace(veto, outcome=branch.name) for veto in self.broken(state, mark, stakes)]

    def take(self, state: State, call: Call, rows: list[Row], stakes: Stakes) -> list[Veto]:
        """Judge each outcome of a call, however unlikely, and leave the state after the likeliest."""
        operator = self._laws.operators[call.operator]
        vetoes = list(self.command(operator, call))
        for branch in operator.branches[1:] if self._laws.bans else ():
            with state.trial():
                vetoes += self._advance(state, branch, rows, stakes)
        return self._advance(state, operator.branches[0], rows, stakes) + vetoes

    def aftermath(self, state: State, stakes: Stakes) -> list[Veto]:
        """What the rules alone bring about, once the plan is over."""
        if not (self._laws.bans and self._laws.moves_by_itself):
            return []
        idle = self._laws.operators[WAIT.operator].branches[0]
        with state.trial():
            return [
                structs.replace(veto, ticks_after=tick)
                for tick in range(1, stakes.horizon + 1)
                for veto in self._advance(state, idle, [()], stakes)
            ]


def forbidden_now(world: World) -> list[str]:
    return [ban.name for ban in world.laws.bans if ban.query.match(world.state)]


def foremost(vetoes: Iterable[Veto]) -> list[Veto]:
    return sorted(vetoes, key=lambda veto: not veto.binding)[:MAX_VETOES]


def review(world: World, calls: Iterable[str], goal: Iterable[str] = (), warden: Warden | None = None) -> Review:
    """Judge a plan that someone else made. Nothing changes."""
    warden, state, stakes = warden or Warden(world), world.state, Stakes()
    wanted = world.laws.goal(goal)
    vetoes: list[Veto] = []
    with state.trial() as mark:
        for step, call in enumerate(map(read_call, calls), 1):
            try:
                operator, rows = world.prepare(call)
            except Blocked as error:
                return Review("blocked", f"step {step}: {error}", foremost(vetoes), describe(state, state.since(mark)))
            stakes = warden.raised(stakes, operator)
            found = warden.take(state, call, rows, stakes)
            vetoes += [structs.replace(veto, step=step, call=str(call)) for veto in found]
        vetoes = foremost(vetoes + warden.aftermath(state, stakes))
        effects = describe(state, state.since(mark))
        if vetoes and vetoes[0].binding:
            return Review("vetoed", str(vetoes[0]), vetoes, effects)
        return Review("allowed" if wanted.holds(state) else "misses-goal", "", vetoes, effects)
