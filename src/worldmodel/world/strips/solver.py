"""Solve a STRIPS problem."""

from collections import Counter

from worldmodel.world.strips import search
from worldmodel.world.strips.budget import Budget
from worldmodel.world.strips.grounding import Problem
from worldmodel.world.strips.pruning import StubbornSets, Twins
from worldmodel.world.strips.relaxation import Relaxation
from worldmodel.world.strips.task import Action, Task, compile_task, to_mask

POLISH = 1_000_000


class _Masks(dict[int, tuple[int, int, int]]):
    """What each action needs, keeps and adds. Made on first use, since most actions of a large task are never tried."""

    def __init__(self, actions: dict[int, Action]) -> None:
        self._actions = actions

    def __missing__(self, move: int) -> tuple[int, int, int]:
        action = self._actions[move]
        masks = self[move] = to_mask(action.needs), ~to_mask(action.deletes), to_mask(action.adds)
        return masks


class _Space:
    def __init__(self, task: Task) -> None:
        self.start = task.start
        self.relaxation = Relaxation(task)
        self._goal = to_mask(task.goal)
        self._masks = _Masks(self.relaxation.actions)
        self._met_dead_end = False

    def is_goal(self, state: int) -> bool:
        return state & self._goal == self._goal

    def moves(self, state: int) -> list[int]:
        return self.relaxation.applicable(state)

    def after(self, state: int, move: int) -> int | None:
        needs, keeps, adds = self._masks[move]
        return state & keeps | adds if state & needs == needs else None

    def facts(self, state: int) -> int:
        return state

    def estimate(self, state: int) -> tuple[int, list[int]] | None:
        if (plan := self.relaxation.relaxed_plan(state)) is None:
            self._met_dead_end = True
            return None
        # Among dead ends, putting off the costly moves only leads deeper into traps.
        return len(plan), plan if self._met_dead_end else self._gentlest_first(plan)

    def _gentlest_first(self, plan: list[int]) -> list[int]:
        """By how many of the plan's other needs each move destroys: a truck should load before it drives off."""
        actions = self.relaxation.actions
        needed = Counter([fact for move in plan for fact in actions[move].needs]).get

        def harm(move: int) -> int:
            action = actions[move]
            return sum([needed(fact, 0) - (fact in action.needs) for fact in action.deletes])

        return sorted(plan, key=harm)


class _PrunedSpace(_Space):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._stubborn = StubbornSets(task, self.relaxation.actions)

    def moves(self, state: int) -> list[int]:
        return self._stubborn.prune(state, super().moves(state))


def solve(problem: Problem, budget: Budget, *, optimal: bool = False) -> list[Action] | None:
    """A plan, the shortest if `optimal`. None when none exists; `OutOfBudget` when that could not be settled."""
    task = compile_task(problem, budget)
    space = _PrunedSpace(task) if optimal else _Space(task)
    if optimal:
        bound: search.Bound[int, int] = search.Bound(space.relaxation.landmarks, lambda move: 1 << move)
        moves = search.optimal(space, bound, budget, Twins(problem, task).sorted)
    else:
        moves = search.greedy(space, space.estimate, budget, POLISH)
    return None if moves is None else [space.relaxation.actions[move] for move in moves]
