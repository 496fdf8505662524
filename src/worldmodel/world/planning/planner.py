"""Find a plan that reaches a goal and that nothing vetoes, or say exactly why there is none."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from worldmodel.errors import UserError
from worldmodel.world.engine.laws import Goal
from worldmodel.world.engine.statements import Call, read_call
from worldmodel.world.model import World
from worldmodel.world.planning.heuristics import Heuristic, find_heuristic
from worldmodel.world.planning.space import Avoid, Node, WorldSpace
from worldmodel.world.planning.vetoes import Warden, review
from worldmodel.world.reports import Plan, Veto
from worldmodel.world.strips import search
from worldmodel.world.strips.budget import Budget, OutOfBudget

# The search for a plan that also heeds advice may take this many states, and ten times those of the first search.
ADVICE_STATES = 2000
POLISH = 1000


def read_goal(world: World, goal: Iterable[str]) -> Goal:
    """With no conditions, the world's own goal."""
    if not (texts := tuple(goal) or world.definition.goal):
        raise UserError("there is no goal; give one, or put one in the world")
    return world.laws.goal(texts)


def _searcher(space: WorldSpace, heuristic: Heuristic | None) -> Callable[[Avoid, Budget], list[str] | None]:
    """With no heuristic the search is optimal."""
    bound: search.Bound[Node, Call] = search.Bound(lambda _, known: known, lambda _: 0)
    if space.guide:
        bound = search.Bound(space.guide.landmarks, space.guide.settles)

    def run(avoid: Avoid, budget: Budget) -> list[str] | None:
        space.avoid = avoid
        calls = (
            search.greedy(space, heuristic(space), budget, POLISH)
            if heuristic
            else search.optimal(space, bound, budget)
        )
        return None if calls is None else [str(call) for call in calls]

    return run


def _solved(world: World, steps: list[str], vetoes: list[Veto]) -> Plan:
    commands, probability = [], 1.0
    for call in map(read_call, steps):
        operator = world.laws.operator(call)
        commands.append(operator.command(call))
        probability *= operator.branches[0].probability
    return Plan("solved", "", steps, commands if any(commands) else [], round(probability, 12), vetoes)


def met_on_the_way(space: WorldSpace) -> str:
    return f"; the search was turned back by {', '.join(sorted(space.avoided))}" if space.avoided else ""


def plan(
    world: World,
    goal: Iterable[str] = (),
    *,
    optimal: bool = False,
    heuristic: str | Heuristic = "",
    budget: Budget | None = None,
    warden: Warden | None = None,
) -> Plan:
    """Nothing changes. `optimal` gives the fewest steps; otherwise `heuristic` guides a greedy search."""
    budget, warden = budget or Budget(), warden or Warden(world)
    if isinstance(heuristic, str):
        heuristic = find_heuristic(heuristic or world.definition.heuristic)
    space = WorldSpace(world, read_goal(world, goal), warden, budget)
    run = _searcher(space, None if optimal else heuristic)
    try:
        steps = run("binding", budget)
    except OutOfBudget as stop:
        return Plan("exhausted", f"{stop}, so a plan may still exist{met_on_the_way(space)}")
    if steps is None:
        with suppress(OutOfBudget):
            if space.avoided and (refused := run("nothing", budget)) is not None:
                found = review(world, refused, warden=warden)
                return Plan("vetoed", f"every plan is vetoed: {found.reason}", vetoes=found.vetoes, refused=refused)
        return Plan("unsolvable", f"no plan exists{met_on_the_way(space)}")
    if warnings := review(world, steps, warden=warden).vetoes:
        budget.states = min(budget.states, ADVICE_STATES + 11 * budget.spent)
        with suppress(OutOfBudget):
            if (better := run("everything", budget)) is not None:
                steps, warnings = better, []
    return _solved(world, steps, warnings)
