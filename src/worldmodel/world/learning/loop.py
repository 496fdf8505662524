"""Perceive, plan, act, and compare what happened with what the model said."""

from collections.abc import Sequence
from typing import Protocol

from worldmodel.world.definition import Episode
from worldmodel.world.learning.experience import record_episode
from worldmodel.world.model import World
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.vetoes import Warden
from worldmodel.world.strips.budget import Budget

MAX_STEPS = 100


class Environment(Protocol):
    def perceive(self) -> list[str]:
        """What can be seen, as effects such as `a on b` and `not a on c`."""

    def execute(self, call: str) -> None: ...


def pursue(
    world: World,
    environment: Environment,
    goal: Sequence[str],
    *,
    budget: Budget | None = None,
    warden: Warden | None = None,
    max_steps: int = MAX_STEPS,
) -> Episode:
    """Act until the goal holds or no allowed plan is left. A surprise ends a plan, and the next starts from there."""
    budget = budget or Budget()
    world.edit(*environment.perceive())
    made: list[str] = []
    steps: list[str] = []
    while len(made) < max_steps and (steps := steps or plan(world, goal, budget=budget, warden=warden).steps):
        made.append(call := steps.pop(0))
        environment.execute(call)
        world.report(call, *environment.perceive())
        if not world.history[-1].step.right:
            steps.clear()
    episode = Episode(tuple(goal), tuple(made), world.laws.goal(goal).holds(world.state))
    record_episode(world, episode)
    return episode
