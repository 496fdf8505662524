"""A definition's rules, operators and forbidden states, checked and made ready to run."""

import copy
import math
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from worldmodel.belief.odds import logit, sigmoid
from worldmodel.errors import UserError
from worldmodel.world.definition import Definition, Forbidden, Operator, Outcome, Rule
from worldmodel.world.engine.effects import Effects
from worldmodel.world.engine.matching import Query, Row, bound_by, unbound
from worldmodel.world.engine.state import IS, OWN_TYPE, State, is_stamp
from worldmodel.world.engine.statements import WAIT, Call, Condition, Link, Not, Part, links, mentions
from worldmodel.world.engine.vocabulary import Vocabulary, placed, require_name, unknown_name
from worldmodel.world.engine.watching import Watch, windows
from worldmodel.world.strips.grounding import Variable

_PLACEHOLDER = re.compile(r"\?\w(?:[\w-]*\w)?")
_CLOSED_QUOTES = re.compile(r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^'"\\])*""", re.DOTALL)


class ReadyRule(NamedTuple):
    name: str
    source: Rule
    query: Query
    effects: Effects
    chance: float
    """That it fires when sampled."""

    @property
    def accepted(self) -> bool:
        """It is likely enough to fire when nothing is left to chance."""
        return self.chance >= 0.5

    @property
    def timed(self) -> bool:
        """It gets one turn for each match in each tick."""
        return self.source.each_tick or self.source.probability < 1


class Branch(NamedTuple):
    name: str
    probability: float
    effects: Effects


class ReadyOperator(NamedTuple):
    name: str
    source: Operator
    parameters: tuple[Variable, ...]
    conditions: list[Condition]
    query: Query
    """Its rows begin with the parameters."""
    branches: list[Branch]
    """The likeliest first."""

    def matches(self, state: State, call: Call) -> list[Row]:
        return sorted(self.query.match(state, self.parameters, [call.arguments]), key=repr)

    def branch(self, name: str) -> Branch:
        for branch in self.branches:
            if name in ("", branch.name):
                return branch
        raise unknown_name(f"outcome of {self.name} called", name, self.source.outcomes)

    def command(self, call: Call) -> str:
        """Each argument stays text in the command, whatever is in it and whichever quotes surround its place."""
        template = self.source.command
        arguments: dict[str, str] = dict(zip(self.parameters, call.arguments, strict=True))

        def fill(place: re.Match[str]) -> str:
            if (word := arguments.get(place[0])) is None or (quoted := shlex.quote(word)) == word:
                return word or place[0]
            open_quote = _CLOSED_QUOTES.sub("", template[: place.start()], count=1)[:1]
            return open_quote + quoted + open_quote

        return _PLACEHOLDER.sub(fill, template)

    def obstacle(self, state: State, call: Call) -> str:
        """The first condition that cannot be met together with those before it."""
        parts: list[Part] = []
        for condition in sorted(self.conditions, key=lambda each: any(type(part) is not Link for part in each.parts)):
            parts += condition.parts
            if not unbound(parts) and not Query(parts).match(state, self.parameters, [call.arguments]):
                return condition.text
        return "what its effects name exists"


class Ban(NamedTuple):
    name: str
    source: Forbidden
    query: Query


class Goal:
    """Conditions to be met, in groups that share no variable, so that each can be met or unmet by itself."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self.parts = [part for condition in conditions for part in condition.parts]
        shared = set(bound_by(self.parts))
        groups: list[list[Part]] = []
        for condition in conditions:
            names = shared.intersection(mentions(condition.parts))
            joined = [part for group in groups if names.intersection(mentions(group)) for part in group]
            groups = [group for group in groups if names.isdisjoint(mentions(group))] + [[*joined, *condition.parts]]
        self.groups = [Query(group) for group in groups]
        self.counterexamples = [
            Query(group[0].parts) if len(group) == 1 and isinstance(group[0], Not) else None for group in groups
        ]

    def holds(self, state: State) -> bool:
        return all(group.match(state) for group in self.groups)

    def unmet(self, state: State) -> int:
        """A goal that nothing should be so counts once for each thing that is."""
        pairs = zip(self.groups, self.counterexamples, strict=True)
        return sum(len(against.match(state)) if against else not group.match(state) for group, against in pairs)


class Laws:
    def __init__(self, definition: Definition, observed: Iterable[str] = ()) -> None:
        """`observed` are later effects, whose entities the definition may name."""
        self.definition = definition
        self.vocabulary = Vocabulary(definition)
        self.vocabulary.learn(observed)
        for section, name, effects in self._all_effects():
            with placed(section, name):
                require_name(name)
                self.vocabulary.learn(effects)
        by_priority = sorted(definition.rules.items(), key=lambda item: (-item[1].priority, item[0]))
        self.rules = [self._rule(name, rule) for name, rule in by_priority]
        self.operators = {name: self._operator(name, operator) for name, operator in definition.operators.items()}
        self.operators.setdefault(WAIT.operator, self._operator(WAIT.operator, Operator()))
        self.bans = [self._ban(name, forbidden) for name, forbidden in definition.forbidden.items()]
        with placed("goal"):
            self.goal(definition.goal)
        for name, agent in definition.agents.items():
            with placed("agents", name):
                self.goal(agent.goal)
        self._watch()

    def _watch(self) -> None:
        self.rule_watch = Watch((rule.query, rule.effects.effects) for rule in self.rules)
        self.ban_watch = Watch((ban.query, ()) for ban in self.bans)
        self.windows = windows(part for query in self.queries() for part in query.parts)
        self.moves_by_itself = bool(self.windows) or any(rule.timed for rule in self.rules)

    def _all_effects(self) -> Iterable[tuple[str, str, Sequence[str]]]:
        for name, rule in self.definition.rules.items():
            yield "rules", name, rule.then
        for name, operator in self.definition.operators.items():
            for effects in (operator.then, *(outcome.then for outcome in operator.outcomes.values())):
                yield "operators", name, effects

    def queries(self) -> list[Query]:
        return [law.query for laws in (self.rules, self.operators.values(), self.bans) for law in laws]

    def causes(self) -> list[tuple[Query, Effects]]:
        """Each rule, and each outcome of each operator."""
        branches = [(each.query, branch.effects) for each in self.operators.values() for branch in each.branches]
        return [(rule.query, rule.effects) for rule in self.rules] + branches

    def bearing_on(self, goal: Goal) -> tuple["Laws", set[str]]:
        """The laws, and the predicates, that can matter to a goal or a forbidden state."""

        def reads(parts: Iterable[Part]) -> set[str]:
            return {"." + name[1:] if is_stamp(name) else name for name, _, _ in links(parts)}

        def bears(effects: Effects) -> bool:
            return any(effect.target.predicate in wanted for effect in effects.effects)

        wanted = {IS, OWN_TYPE} | reads([*goal.parts, *(part for ban in self.bans for part in ban.query.parts)])
        while more := {name for query, does in self.causes() if bears(does) for name in reads(query.parts)} - wanted:
            wanted |= more
        narrow = copy.copy(self)
        narrow.rules = [rule for rule in self.rules if bears(rule.effects)]
        narrow.operators = {
            name: operator
            for name, operator in self.operators.items()
            if name == WAIT.operator or any(bears(branch.effects) for branch in operator.branches)
        }
        narrow._watch()
        return narrow, wanted

    def goal(self, texts: Iterable[str]) -> Goal:
        return Goal(self.vocabulary.conditions(texts))

    def operator(self, call: Call) -> ReadyOperator:
        if (operator := self.operators.get(call.operator)) is None:
            raise unknown_name("operator", call.operator, self.operators)
        if len(call.arguments) != len(operator.parameters):
            raise UserError(f"{str(call)!r} should have the form '{' '.join((operator.name, *operator.parameters))}'")
        return operator

    def _rule(self, name: str, rule: Rule) -> ReadyRule:
        words = self.vocabulary
        with placed("rules", name):
            query, [effects] = words.bind(words.conditions(rule.when), words.effects(rule.then))
        margin = logit(rule.probability) - self.definition.belief.acceptance_threshold
        chance = sigmoid(margin) if 0 < rule.probability < 1 else rule.probability
        return ReadyRule(name, rule, query, effects, chance)

    def _operator(self, name: str, operator: Operator) -> ReadyOperator:
        words = self.vocabulary
        with placed("operators", name):
            if name == WAIT.operator and operator != Operator():
                raise UserError("wait is built in: it lets one tick pass")
            outcomes = sorted(operator.outcomes.items(), key=lambda item: -item[1].probability) or [("", Outcome(1.0))]
            if not math.isclose(total := sum(outcome.probability for _, outcome in outcomes), 1, abs_tol=1e-6):
                raise UserError(f"the probabilities of the outcomes add up to {total:g}, not 1")
            typed = words.conditions(f"?{key.lstrip('?')} {IS} {kind}" for key, kind in operator.parameters.items())
            parameters = tuple(mentions(part for condition in typed for part in condition.parts))
            conditions = typed + words.conditions(operator.when)
            query, effects = words.bind(
                conditions, *(words.effects((*operator.then, *each.then)) for _, each in outcomes)
            )
        branches = [
            Branch(label, each.probability, does) for (label, each), does in zip(outcomes, effects, strict=True)
        ]
        return ReadyOperator(name, operator, parameters, conditions, query, [b for b in branches if b.probability])

    def _ban(self, name: str, forbidden: Forbidden) -> Ban:
        with placed("forbidden", name):
            require_name(name)
            return Ban(name, forbidden, self.vocabulary.bind(self.vocabulary.conditions(forbidden.when))[0])
