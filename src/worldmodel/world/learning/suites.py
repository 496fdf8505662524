"""Benchmark suites for a world. Each has perturbed variants, and is scored by its worst slice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import structs

from worldmodel.errors import UserError
from worldmodel.world.definition import Episode, Snapshot
from worldmodel.world.learning.blocks import BlocksSimulator, tower
from worldmodel.world.learning.loop import Environment, pursue
from worldmodel.world.model import World
from worldmodel.world.planning.planner import plan
from worldmodel.world.strips.budget import Budget

STATES_EACH = 500
SECONDS_EACH = 5
MARGIN = 20
MAX_GOALS = 5
MAX_DISTRACTORS = 5


class Exercise(NamedTuple):
    slice: str
    world: World
    goal: Sequence[str]
    environment: Environment | None = None
    """With none, finding an allowed plan is success."""


Suite = Callable[[Snapshot], Iterable[Exercise]]


class Score(NamedTuple):
    slices: dict[str, float]
    """The share of each that was solved."""
    effort: int
    """States searched, which unlike time is the same in every run."""

    @property
    def worst(self) -> float:
        return min(self.slices.values(), default=1.0)

    @property
    def rank(self) -> tuple[float, float, int]:
        return self.worst, sum(self.slices.values()), -self.effort

    def beats(self, other: "Score") -> bool:
        """It solves more, or as much with far less effort. A small saving on a few goals says nothing of the next."""
        return self._replace(effort=2 * self.effort + MARGIN).rank > other.rank


def blocks_suite(snapshot: Snapshot) -> Iterator[Exercise]:
    """Towers, built in the simulator."""
    tasks: list[tuple[str, Sequence[Sequence[str]], Sequence[str]]] = [
        *(("towers", goal, goal) for goal in ("ab", "abc", "abcd")),
        ("renamed", [["zinc"], ["iron"], ["gold"]], ["iron", "zinc", "gold"]),
        ("distractors", ["a", "b", "c", "xy", "z"], "abc"),
        ("adversarial", ["cba"], "abc"),
        ("adversarial", ["ac", "b"], "cba"),
        ("longer", "abcdef", "fedcba"),
    ]
    for name, piles, goal in tasks:
        yield Exercise(name, World(snapshot.definition), tower(goal), BlocksSimulator(piles))


def own_suite(snapshot: Snapshot) -> Iterator[Exercise]:
    """The world's goal and its episodes' goals: from its start, its present, among twins, and in another order."""
    definition = snapshot.definition
    goals = [definition.goal, *(entry.goal for entry in reversed(snapshot.log) if isinstance(entry, Episode))]
    if not any(goals):
        return
    twins = {f"{name}-twin": entity for name, entity in list(definition.entities.items())[:MAX_DISTRACTORS]}
    variants = {
        "start": World(definition),
        "present": World(definition, snapshot.log),
        "distractors": World(structs.replace(definition, entities=twins | definition.entities)),
        "reordered": World(structs.replace(definition, operators=dict(reversed(definition.operators.items())))),
    }
    for goal in list(dict.fromkeys(filter(None, goals)))[:MAX_GOALS]:
        yield from (Exercise(name, world, goal) for name, world in variants.items())


def _succeeds(exercise: Exercise, budget: Budget) -> bool:
    _, world, goal, environment = exercise
    try:
        if environment:
            return pursue(world, environment, goal, budget=budget).succeeded
        return plan(world, goal, budget=budget).status == "solved"
    except UserError:  # As when rules never settle on the way, which is what a suite is there to find.
        return False


def score(suite: Suite, snapshot: Snapshot) -> Score:
    results, effort = defaultdict(list), 0
    for exercise in suite(snapshot):
        budget = Budget(SECONDS_EACH, STATES_EACH)
        results[exercise.slice].append(_succeeds(exercise, budget))
        effort += budget.spent
    return Score({name: fmean(solved) for name, solved in results.items()}, effort)
