"""A world as a space to search. A node holds only its difference from the start, so a large world costs no more."""

from collections import defaultdict
from contextlib import suppress
from typing import Literal, NamedTuple

from worldmodel.world.definition import Value
from worldmodel.world.engine import dynamics
from worldmodel.world.engine.effects import ARITHMETIC
from worldmodel.world.engine.laws import Goal, Laws
from worldmodel.world.engine.state import Atom, State, is_stamp
from worldmodel.world.engine.statements import Call
from worldmodel.world.engine.watching import windows
from worldmodel.world.model import World
from worldmodel.world.planning.relaxing import relax, touched
from worldmodel.world.planning.vetoes import Stakes, Warden
from worldmodel.world.reports import Veto
from worldmodel.world.strips.budget import Budget, OutOfBudget
from worldmodel.world.strips.grounding import Problem
from worldmodel.world.strips.relaxation import Landmarks, Relaxation
from worldmodel.world.strips.task import absent, compile_task, to_mask

# Summed over all the nodes made, which keeps a search to about a gigabyte however long it may run.
MAX_ATOMS = 25_000_000

Avoid = Literal["everything", "binding", "nothing"]


class Node(NamedTuple):
    changes: frozenset[Atom]
    stakes: Stakes


def strides(laws: Laws) -> dict[str, float]:
    """The properties that are sums, each with the most that one effect is known to move it."""
    found: dict[str, float] = {}
    for _, effects in laws.causes():
        for _, verb, (predicate, _, value), _ in effects.effects:
            if verb in ARITHMETIC:
                found[predicate] = max(found.get(predicate, 0), 1 if isinstance(value, str) else abs(value) or 1)
    return found


class Guide:
    """The heuristics of the relaxed world."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        task = compile_task(problem, budget, exact=False)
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
        flipped = (self._facts.get(fact) for atom in node.changes for fact in (atom, absent(atom), touched(*atom[:2])))
        return self._start ^ to_mask(fact for fact in flipped if fact is not None)

    def plan(self, node: Node) -> list[Call] | None:
        plan = self._relaxation.relaxed_plan(self.facts(node))
        return None if plan is None else [self._calls[low] for low in plan]

    def landmarks(self, node: Node, known: Landmarks) -> Landmarks | None:
        return self._relaxation.landmarks(self.facts(node), known)

    def settles(self, call: Call) -> int:
        return to_mask(self._lows.get(call, ()))


class WorldSpace:
    """Works on its own copy of the part of the state that matters.

    Its clock stands still: stamps slide back instead, and drop out once no condition can see them. So two nodes that
    differ only in how long ago something happened come to be equal.
    """

    def __init__(
        self, world: World, goal: Goal, warden: Warden, budget: Budget, *, likeliest_only: bool = True
    ) -> None:
        self.laws, self._relevant = world.laws.bearing_on(goal)
        self.goal, self.warden = goal, warden.under(self.laws)
        self.avoid: Avoid = "binding"
        self.avoided: set[str] = set()
        """The rules that have turned the search back."""
        self.guide: Guide | None = None
        # A world that is too large to ground can still be searched, without this help.
        with suppress(OutOfBudget):
            self.guide = Guide(
                relax(self.laws, world.state, goal, likeliest_only=likeliest_only), Budget(budget.seconds / 2)
            )
        self._budget = budget
        self._memory: dict[str, int] = defaultdict(int)
        for predicate, ticks in self.laws.windows | windows(goal.parts):
            self._memory[predicate] = max(self._memory[predicate], ticks)
        self._now = world.state.tick
        self._state = State((atom for name in self._relevant for atom in world.state.atoms(name)), self._now)
        self._changes: frozenset[Atom] = frozenset()
        self._bits: dict[Atom, int] = {}
        self.strides = strides(self.laws)
        self._atoms_made = 0
        self._in_the_way: set[Value] = set()
        stamps = [atom for predicate in self._memory for atom in world.state.atoms(predicate)]
        self.start = Node(frozenset(atom for atom in stamps if self._remembered(atom[0], int(atom[2]))), Stakes())

    def _remembered(self, predicate: str, tick: int) -> bool:
        return self._now - tick < self._memory.get(predicate, 0)

    def enter(self, node: Node) -> State:
        """The state of a node, until another is entered."""
        if node.changes is not self._changes:
            self._state.shift(node.changes ^ self._changes)
            self._changes = node.changes
        return self._state

    def _one_tick_on(self, mark: int, stakes: Stakes) -> Node:
        fresh = [atom for atom in self._state.since(mark) if atom[0] in self._relevant]
        stamps = [atom for predicate in self._memory for atom in self._state.atoms(predicate)]
        slid = [(name, who, int(tick) - 1) for name, who, tick in stamps if self._remembered(name, int(tick) - 1)]
        changes = self._changes.symmetric_difference(fresh)
        if self._memory:
            changes = frozenset([*(atom for atom in changes if not is_stamp(atom[0])), *slid])
        self._atoms_made += len(changes)
        if self._atoms_made > MAX_ATOMS:
            raise OutOfBudget("the budget of memory ran out")
        return Node(changes, stakes)

    def _stopped_by(self, vetoes: list[Veto]) -> bool:
        stops = [veto for veto in vetoes if self.avoid == "everything" or (veto.binding and self.avoid == "binding")]
        for veto in stops:
            self.avoided.add(veto.rule)
            self._in_the_way.update(veto.match.values())
        return bool(stops)

    def is_goal(self, state: Node) -> bool:
        entered = self.enter(state)
        return self.goal.holds(entered) and not self._stopped_by(self.warden.aftermath(entered, state.stakes))

    def moves(self, state: Node) -> list[Call]:
        """Those on entities that a veto has named come first, as the likeliest to clear the way."""
        entered = self.enter(state)
        calls = [
            Call(name, tuple(map(str, arguments)))
            for name, operator in self.laws.operators.items()
            for arguments in sorted({row[: len(operator.parameters)] for row in operator.query.match(entered)})
        ]
        return sorted(calls, key=lambda call: self._in_the_way.isdisjoint(call.arguments))

    def after(self, state: Node, move: Call) -> Node | None:
        self._budget.check_time()
        entered, operator = self.enter(state), self.laws.operators[move.operator]
        if not (rows := operator.matches(entered, move)):
            return None
        stakes = self.warden.raised(state.stakes, operator)
        with entered.trial() as mark:
            if self._stopped_by(self.warden.take(entered, move, rows, stakes)):
                return None
            following = self._one_tick_on(mark, stakes)
        return None if following.changes == state.changes else following

    def chances(self, node: Node, call: Call) -> dict[Node, float] | None:
        """Where a call can lead, and how likely each is. None if any of that is vetoed."""
        state, operator = self.enter(node), self.laws.operators[call.operator]
        stakes = self.warden.raised(node.stakes, operator)
        rows, vetoes = operator.matches(state, call), list(self.warden.command(operator, call))
        reached: dict[Node, float] = defaultdict(float)
        for branch in operator.branches:
            for probability, mark, _ in dynamics.futures(self.laws, state, branch, rows):
                vetoes += self.warden.broken(state, mark, stakes)
                reached[self._one_tick_on(mark, stakes)] += probability
        return None if self._stopped_by(vetoes) else reached

    def facts(self, state: Node) -> int:
        """Sums are left out: a counter would be novel for ever."""
        atoms = (atom for atom in state.changes if atom[0] not in self.strides)
        return to_mask(self._bits.setdefault(atom, len(self._bits)) for atom in atoms)
