"""Models of other agents, and what their word adds to an answer.

An agent's credibility follows its record: claims that the world bore out or refuted, and steps that led towards or
away from the goal that it states.
"""

from collections import defaultdict

from worldmodel.belief.claims import Testimony, weigh
from worldmodel.belief.credibility import TrackRecord, credibility
from worldmodel.errors import UserError
from worldmodel.world.definition import Agent, Claim, Step
from worldmodel.world.engine.statements import read_condition
from worldmodel.world.engine.vocabulary import read_conditions
from worldmodel.world.model import Transition, World
from worldmodel.world.reasoning.knowledge import evaluate
from worldmodel.world.reports import AgentModel, Knowledge

# An agent is suspect after this many steps against its stated goal, if they outnumber its steps towards it.
SUSPECT_AFTER = 3


class _Ledger:
    """Walks the log, so that each claim is held against the state of its own time."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.claims: dict[str, list[bool]] = defaultdict(list)
        self.steps: dict[str, list[bool]] = defaultdict(list)
        self.open: list[Claim] = []
        transitions = iter(world.history)
        with world.rewound():
            for entry in world.log:
                if isinstance(entry, Step):
                    self._take(next(transitions))
                elif isinstance(entry, Claim):
                    self.open += self._unsettled([entry], counts=True)

    def _unsettled(self, claims: list[Claim], *, counts: bool) -> list[Claim]:
        left = []
        for claim in claims:
            answer = evaluate(self._world, [read_condition(claim.statement)]).answer
            if answer == "unknown":
                left.append(claim)
            elif counts:
                self.claims[claim.agent].append((answer == "yes") == claim.holds)
        return left

    def _take(self, transition: Transition) -> None:
        world, step = self._world, transition.step
        goal = world.laws.goal(world.definition.agents.get(step.actor, Agent()).goal)
        before = goal.unmet(world.state)
        world.redo(transition)
        if (after := goal.unmet(world.state)) != before:
            self.steps[step.actor].append(after < before)
        # What an operator sets says nothing of whether an earlier claim was true. What is observed does.
        self.open = self._unsettled(self.open, counts=bool(step.observed))

    def model(self, name: str) -> AgentModel:
        claims, steps = (TrackRecord(sum(marks), marks.count(False)) for marks in (self.claims[name], self.steps[name]))
        definition = self._world.definition
        record = TrackRecord(claims.right + steps.right, claims.wrong + steps.wrong)
        trust = credibility(record, definition.agents.get(name, Agent()).credibility, definition.belief)
        return AgentModel(name, round(trust, 3), claims, steps, steps.wrong >= max(SUSPECT_AFTER, steps.right + 1))


def agent_models(world: World) -> list[AgentModel]:
    names = {*world.definition.agents, *(entry.agent for entry in world.log if isinstance(entry, Claim))}
    return list(map(_Ledger(world).model, sorted(names))) if names else []


def hear(world: World, claim: Claim) -> None:
    """Log what an agent says. The state does not change."""
    evaluate(world, world.laws.vocabulary.conditions([claim.statement]))
    world.append(claim)


def ask(world: World, *conditions: str) -> Knowledge:
    """Yes, no or unknown. Where the state leaves one condition open, credible agents' claims about it are weighed."""
    asked = read_conditions(conditions)
    try:
        world.laws.vocabulary.conditions(conditions)
    except UserError as error:
        # They are well formed, so one names something that the world has not heard of.
        return Knowledge("unknown", 0.0, str(error))
    known = evaluate(world, asked)
    if known.answer != "unknown" or len(asked) != 1 or not any(isinstance(entry, Claim) for entry in world.log):
        return known
    ledger = _Ledger(world)
    testimonies = [
        Testimony(claim.agent, claim.confidence, claim.holds, ledger.model(claim.agent).credibility, from_agent=True)
        for claim in ledger.open
        if read_condition(claim.statement).parts == asked[0].parts
    ]
    belief = weigh(testimonies, world.definition.belief)
    if belief.answer == "unknown":
        return known
    sources = ", ".join(sorted({testimony.source for testimony in testimonies}))
    return Knowledge(belief.answer, round(belief.confidence, 3), f"{known.reason}; this rests on the word of {sources}")
