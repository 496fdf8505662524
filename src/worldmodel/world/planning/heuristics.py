"""Guesses at the distance to a goal, for greedy search. Add your own to `HEURISTICS`, or pass one to `plan`."""

import math
from collections.abc import Callable, Iterator

from worldmodel.world.engine.state import State
from worldmodel.world.engine.statements import Call, Link, Test
from worldmodel.world.engine.vocabulary import unknown_name
from worldmodel.world.planning.space import Node, WorldSpace
from worldmodel.world.strips.search import Estimate

MAX_SHORTFALL = 10**6

Heuristic = Callable[[WorldSpace], Estimate[Node, Call]]


def _shortfalls(space: WorldSpace, state: State) -> Iterator[int]:
    """For each sum that has yet to reach its mark, the further strides that it needs after the first."""
    for group in space.goal.groups:
        match group.parts:
            case (Link(name, who, int(mark) | float(mark)),) | (
                Link(name, who, _),
                Test(_, _, int(mark) | float(mark)),
            ):
                value = state.get(name, who)
                if name in space.strides and isinstance(value, int | float) and not group.match(state):
                    yield math.ceil(min(abs(mark - value) / space.strides[name], MAX_SHORTFALL)) - (mark != value)


def relaxed_plan(space: WorldSpace) -> Estimate[Node, Call]:
    """The FF heuristic, and what it cannot see of the goal."""

    def estimate(node: Node) -> tuple[int, list[Call]] | None:
        plan = space.guide.plan(node) if space.guide else []
        if plan is None:
            return None
        state = space.enter(node)
        return len(plan) + space.goal.unmet(state) + sum(_shortfalls(space, state)), plan

    return estimate


def unmet_goals(space: WorldSpace) -> Estimate[Node, Call]:
    """It can overestimate, since one step may meet several, so optimal search never uses it."""
    return lambda node: (space.goal.unmet(space.enter(node)), ())


def blind(_: WorldSpace) -> Estimate[Node, Call]:
    return lambda _: (0, ())


HEURISTICS: dict[str, Heuristic] = {"relaxed-plan": relaxed_plan, "unmet-goals": unmet_goals, "blind": blind}

DEFAULT_HEURISTIC = "relaxed-plan"


def find_heuristic(name: str) -> Heuristic:
    if (name := name or DEFAULT_HEURISTIC) not in HEURISTICS:
        raise unknown_name("heuristic", name, HEURISTICS)
    return HEURISTICS[name]
