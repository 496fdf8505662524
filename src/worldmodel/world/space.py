"""A world as a space to search. A node holds only its difference from the start, so a large world costs no more."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from worldmodel.world import dynamics
from worldmodel.world.laws import Goal, windows
from worldmodel.world.model import World
from worldmodel.world.planning.budget import Budget, OutOfBudget
from worldmodel.world.planning.relaxation import Landmarks, Relaxation
from worldmodel.world.planning.search import Estimate
from worldmodel.world.planning.task import absent, compile_task, to_mask
from worldmodel.world.relaxing import relax
from worldmodel.world.reports import Veto
from worldmodel.world.state import Atom, State, is_stamp
from worldmodel.world.statements import Call
from worldmodel.world.vetoes import Held, Stakes, Warden

Avoid = Literal["everything", "binding", "nothing"]


class Node(NamedTuple):
    changes: frozenset[Atom]
    stakes: Stakes


class Guide:
    """The heuristics of the relaxed world."""

    def __init__(self, world: World, goal: Goal, budget: Budget, *, likeliest_only: bool) -> None:
        task = compile_task(
            relax(world.laws, world.state, goal, likeliest_only=likeliest_only), budget, prune_fixed=False
        )
        self._start, self._facts = task.start, task.facts
        self._relaxation = Relaxation(task)
        self._calls = {
            low: Call(action.name, tuple(map(str, action.arguments)))
            for low, action in self._relaxation.actions.items()
            if not action.free
        }
        self._lows: dict[Call, list[int]] = defaultdict(list)
        for low, call in self._calls.items():
            self._lows[call].append(low)

    def facts(self, node: Node) -> int:
        flipped = (self._facts.get(fact) for atom in node.changes for fact in (atom, absent(atom)))
        return self._start ^ to_mask(fact for fact in flipped if fact is not None)

    def plan(self, node: Node) -> list[Call] | None:
        plan = self._relaxation.relaxed_plan(self.facts(node))
        return None if plan is None else [self._calls[low] for low in plan]

    def landmarks(self, node: Node, known: Landmarks) -> Landmarks | None:
        return self._relaxation.landmarks(self.facts(node), known)

    def settles(self, call: Call) -> int:
        return to_mask(self._lows.get(call, ()))


class WorldSpace:
    """Works on its own copy of the state, whose clock stands still: stamps slide back instead, and drop out once no
    condition can see them. So two nodes that differ only in how long ago something happened come to be equal."""

    def __init__(
        self, world: World, goal: Goal, warden: Warden, budget: Budget, *, likeliest_only: bool = True
    ) -> None:
        self.laws, self.goal, self.warden = world.laws, goal, warden
        self.avoid: Avoid = "binding"
        self.avoided: dict[str, Veto] = {}
        """The first veto that was met, for each rule."""
        self.guide: Guide | None = None
        # A world that is too large to ground can still be searched, without this help.
        with suppress(OutOfBudget):
            self.guide = Guide(world, goal, Budget(budget.seconds / 2), likeliest_only=likeliest_only)
        self._budget = budget
        self._memory: dict[str, int] = defaultdict(int)
        for predicate, ticks in world.laws.windows | windows(goal.parts):
            self._memory[predicate] = max(self._memory[predicate], ticks)
        self._now = world.state.tick
        self._state = State((atom for atom in world.state if not is_stamp(atom[0])), self._now)
        self._changes: frozenset[Atom] = frozenset()
        self._held: Held | None = None
        stamps = [atom for predicate in self._memory for atom in world.state.atoms(predicate)]
        self.start = Node(frozenset(atom for atom in stamps if self._remembered(atom[0], int(atom[2]))), Stakes())

    def _remembered(self, predicate: str, tick: int) -> bool:
        return self._now - tick < self._memory.get(predicate, 0)

    def enter(self, node: Node) -> State:
        """The state of a node, until another is entered."""
        if node.changes is not self._changes:
            self._state.shift(node.changes ^ self._changes)
            self._changes, self._held = node.changes, None
        return self._state

    def _before(self) -> Held:
        if self._held is None:
            self._held = self.warden.held(self._state)
        return self._held

    def _one_tick_on(self, mark: int, stakes: Stakes) -> Node:
        changes = []
        for atom in self._changes ^ self._state.since(mark):
            if not is_stamp(atom[0]):
                changes.append(atom)
            elif self._remembered(atom[0], earlier := int(atom[2]) - 1):
                changes.append((atom[0], atom[1], earlier))
        return Node(frozenset(changes), stakes)

    def _stopped_by(self, vetoes: list[Veto]) -> bool:
        stops = [veto for veto in vetoes if self.avoid == "everything" or (veto.binding and self.avoid == "binding")]
        for veto in stops:
            self.avoided.setdefault(veto.rule, veto)
        return bool(stops)

    def is_goal(self, state: Node) -> bool:
        entered = self.enter(state)
        return self.goal.holds(entered) and not self._stopped_by(self.warden.aftermath(entered, state.stakes))

    def moves(self, state: Node) -> list[Call]:
        entered = self.enter(state)
        return [
            Call(name, arguments)
            for name, operator in self.laws.operators.items()
            for arguments in sorted(
                {tuple(map(str, row[: len(operator.parameters)])) for row in operator.query.match(entered)}
            )
        ]

    def after(self, state: Node, move: Call) -> Node | None:
        self._budget.check_time()
        entered, operator = self.enter(state), self.laws.operators[move.operator]
        if not (rows := operator.matches(entered, move)):
            return None
        stakes, before = self.warden.raised(state.stakes, operator), self._before()
        with entered.trial() as mark:
            if self._stopped_by(self.warden.take(entered, move, rows, before, stakes)):
                return None
            return self._one_tick_on(mark, stakes)

    def chances(self, node: Node, call: Call) -> dict[Node, float] | None:
        """Where a call can lead, and how likely each is. None if any of that is vetoed."""
        state, operator = self.enter(node), self.laws.operators[call.operator]
        stakes, before = self.warden.raised(node.stakes, operator), self._before()
        rows, vetoes = operator.matches(state, call), list(self.warden.command(operator, call))
        reached: dict[Node, float] = defaultdict(float)
        for branch in operator.branches:
            for probability, mark, _ in dynamics.futures(self.laws, state, branch, rows):
                vetoes += self.warden.broken(self.warden.held(state) - before, stakes)
                reached[self._one_tick_on(mark, stakes)] += probability
        return None if self._stopped_by(vetoes) else reached

    def facts(self, state: Node) -> int:
        return self.guide.facts(state) if self.guide else 0


Heuristic = Callable[[WorldSpace], Estimate[Node, Call]]


def relaxed_plan(space: WorldSpace) -> Estimate[Node, Call]:
    def estimate(node: Node) -> tuple[int, list[Call]] | None:
        plan = space.guide.plan(node) if space.guide else []
        return None if plan is None else (len(plan) + space.goal.unmet(space.enter(node)), plan)

    return estimate


def unmet_goals(space: WorldSpace) -> Estimate[Node, Call]:
    """It can overestimate, since one step may meet several, so optimal search never uses it."""
    return lambda node: (space.goal.unmet(space.enter(node)), ())


def blind(_: WorldSpace) -> Estimate[Node, Call]:
    return lambda _: (0, ())


HEURISTICS: dict[str, Heuristic] = {"relaxed-plan": relaxed_plan, "unmet-goals": unmet_goals, "blind": blind}
