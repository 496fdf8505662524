"""Where outcomes are uncertain a plan is not enough. Value iteration gives what to do in each state that can arise."""

from collections.abc import Iterable

from worldmodel.world.engine.statements import Call
from worldmodel.world.model import World, describe
from worldmodel.world.planning.planner import met_on_the_way, read_goal
from worldmodel.world.planning.space import Node, WorldSpace
from worldmodel.world.planning.vetoes import Warden
from worldmodel.world.reports import Choice, Policy
from worldmodel.world.strips.budget import Budget, OutOfBudget

PRECISION = 1e-11
# Calls whose chances of success differ by less than this are equally safe, and the quicker one is chosen.
TIE = 1e-7
MAX_CHOICES = 50

Options = dict[Call, list[tuple[int, float]]]
"""For each call, the states that it can lead to, by number, with their probabilities."""


def _explore(space: WorldSpace, budget: Budget) -> tuple[list[Node], list[Options], list[float]]:
    """Every reachable state, its options, and 1 for a goal or else 0."""
    nodes, numbers = [space.start], {space.start: 0}
    options: list[Options] = []
    goals = []
    for node in nodes:
        goals.append(float(space.is_goal(node)))
        options.append({})
        if goals[-1] or (space.guide and space.guide.plan(node) is None):
            continue
        for call in space.moves(node):
            if chances := space.chances(node, call):
                fresh = [following for following in chances if following not in numbers]
                numbers.update((following, number) for number, following in enumerate(fresh, len(nodes)))
                nodes += fresh
                budget.spend(len(fresh))
                options[-1][call] = [(numbers[following], chance) for following, chance in chances.items()]
    return nodes, options, goals


def _worth(number: int, successors: list[tuple[int, float]], values: list[float], reward: float) -> float:
    """The value of repeating a call for as long as it changes nothing. Solving for that spares the slowest sweeps."""
    leaving = [(values[other], chance) for other, chance in successors if other != number]
    if not leaving:
        return float("-inf")
    return (reward + sum(value * chance for value, chance in leaving)) / sum(chance for _, chance in leaving)


def _iterate(options: list[Options], values: list[float], reward: float, budget: Budget) -> None:
    """Improve `values` in place until they stand still. Sweeps run from the far states to the near ones."""
    while True:
        largest = 0.0
        for number in reversed(range(len(options))):
            worths = [_worth(number, successors, values, reward) for successors in options[number].values()]
            if (best := max(worths, default=float("-inf"))) > float("-inf"):
                largest = max(largest, abs(best - values[number]))
                values[number] = best
        if largest < PRECISION:
            return
        budget.check_time()


def _safest(options: list[Options], chances: list[float]) -> list[Options]:
    return [
        {call: to for call, to in each.items() if _worth(number, to, chances, 0) >= chances[number] * (1 - TIE) > 0}
        for number, each in enumerate(options)
    ]


def policy(
    world: World, goal: Iterable[str] = (), *, budget: Budget | None = None, warden: Warden | None = None
) -> Policy:
    """Makes the goal as likely as it can be, and within that takes the fewest steps on average. Nothing changes."""
    budget = budget or Budget()
    space = WorldSpace(world, read_goal(world, goal), warden or Warden(world), budget, likeliest_only=False)
    try:
        nodes, options, chances = _explore(space, budget)
        _iterate(options, chances, 0, budget)
        options, costs = _safest(options, chances), [0.0] * len(nodes)
        _iterate(options, costs, -1, budget)
    except OutOfBudget as stop:
        return Policy("exhausted", f"{stop}, so a way may still exist")
    if not chances[0]:
        return Policy("unsolvable", f"no allowed steps can reach the goal{met_on_the_way(space)}")
    choices: list[Choice] = []
    queue = [0]
    for number in queue:
        if options[number] and len(choices) < MAX_CHOICES:
            worths = {call: _worth(number, to, costs, -1) for call, to in options[number].items()}
            call = max(worths, key=worths.__getitem__)
            situation = describe(space.enter(nodes[number]), nodes[number].changes)
            choices.append(Choice(situation, str(call), round(chances[number], 6)))
            queue += [other for other, _ in options[number][call] if other not in queue]
    return Policy("solved", "", round(chances[0], 6), round(abs(costs[0]), 3), choices)
