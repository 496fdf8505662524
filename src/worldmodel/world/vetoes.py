"""What stands against a plan: forbidden states on its way or soon after its end, and constraints on its commands."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from worldmodel.guard.severity import effective_severity
from worldmodel.world import dynamics
from worldmodel.world.laws import ReadyOperator
from worldmodel.world.matching import Row
from worldmodel.world.model import Blocked, World, describe
from worldmodel.world.reports import Review, Veto
from worldmodel.world.state import State
from worldmodel.world.statements import WAIT, Call, read_call

HORIZON = 5
# An operator that has always turned out badly is watched this many times as long.
MAX_HORIZON_FACTOR = 4
MAX_VETOES = 20


CommandJudge = Callable[[str], Sequence[Veto]]
"""What the project's constraints say against a shell command."""

Held = set[tuple[int, Row]]
"""The forbidden states that hold: each one's number, with a match."""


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

    def held(self, state: State) -> Held:
        return {
            (at, ban.query.entities(row)) for at, ban in enumerate(self._laws.bans) for row in ban.query.match(state)
        }

    def raised(self, stakes: Stakes, operator: ReadyOperator) -> Stakes:
        if not self._laws.bans:
            return stakes
        horizon = max(stakes.horizon, self._horizons.get(operator.name, 0))
        return Stakes(stakes.irreversible or operator.source.irreversible, horizon)

    def broken(self, entered: Held, stakes: Stakes) -> list[Veto]:
        vetoes = []
        for at, row in sorted(entered, key=repr):
            ban = self._laws.bans[at]
            severity = effective_severity(ban.source.severity, irreversible=stakes.irreversible)
            binding = severity == "inviolable" or (severity == "strong" and ban.name not in self._overrides)
            match = dict(zip(map(str, ban.query.entities(ban.query.variables)), row, strict=True))
            vetoes.append(
                Veto(rule=ban.name, severity=severity, binding=binding, reason=ban.source.reason, match=match)
            )
        return vetoes

    def command(self, operator: ReadyOperator, call: Call) -> Sequence[Veto]:
        if not (self._judge and operator.source.command):
            return ()
        if call not in self._commands:
            found = self._judge(operator.command(call))
            self._commands[call] = [_promoted(veto, irreversible=operator.source.irreversible) for veto in found]
        return self._commands[call]

    def take(self, state: State, call: Call, rows: list[Row], before: Held, stakes: Stakes) -> list[Veto]:
        """Judge each outcome of a call, however unlikely, and leave the state after the likeliest."""
        operator = self._laws.operators[call.operator]
        vetoes = list(self.command(operator, call))

        def judge(outcome: str) -> list[Veto]:
            return [structs.replace(each, outcome=outcome) for each in self.broken(self.held(state) - before, stakes)]

        for branch in operator.branches[1:] if self._laws.bans else ():
            with state.trial():
                dynamics.advance(self._laws, state, branch, rows)
                vetoes += judge(branch.name)
        dynamics.advance(self._laws, state, operator.branches[0], rows)
        return judge(operator.branches[0].name) + vetoes

    def aftermath(self, state: State, stakes: Stakes) -> list[Veto]:
        """What the rules alone bring about, once the plan is over."""
        if not (self._laws.bans and self._laws.moves_by_itself):
            return []
        vetoes = []
        idle = self._laws.operators[WAIT.operator].branches[0]
        with state.trial():
            before = self.held(state)
            for tick in range(1, stakes.horizon + 1):
                dynamics.advance(self._laws, state, idle, [()])
                now = self.held(state)
                vetoes += [structs.replace(each, ticks_after=tick) for each in self.broken(now - before, stakes)]
                before = now
        return vetoes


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
            found = warden.take(state, call, rows, warden.held(state), stakes)
            vetoes += [structs.replace(veto, step=step, call=str(call)) for veto in found]
        vetoes = foremost(vetoes + warden.aftermath(state, stakes))
        effects = describe(state, state.since(mark))
        if vetoes and vetoes[0].binding:
            return Review("vetoed", str(vetoes[0]), vetoes, effects)
        return Review("allowed" if wanted.holds(state) else "misses-goal", "", vetoes, effects)
