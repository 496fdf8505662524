"""Find rules that explain what was seen to happen.

Each entity in each step is a case. Its features are what held once the operator had done its part, and its results
are what else then changed. Each is a set of cases, packed into bits, so a candidate is scored by one AND.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations
from operator import and_

from worldmodel.world.definition import Rule, Value
from worldmodel.world.engine.state import IS, OWN_TYPE, ROOT_TYPE, Atom, State, is_property, is_relation
from worldmodel.world.engine.statements import read_effect, spell, spell_atom
from worldmodel.world.model import Transition, World
from worldmodel.world.reports import MinedRule
from worldmodel.world.strips.grounding import Variable
from worldmodel.world.strips.task import pack

RECENT_STEPS = 200
MAX_CASES = 200_000
MAX_FEATURES = 40
MAX_NEIGHBOURS = 20

X, Y = Variable("?x"), Variable("?y")
Feature = tuple[str, ...]
"""Conditions on `?x`. Those that speak of a neighbour `?y` come in pairs."""


def _own_features(state: State, entity: Value, variable: Variable) -> list[str]:
    return [
        spell_atom((predicate, variable, value), "==")
        for predicate, _, value in state.about(entity)
        if (is_property(predicate) and predicate != OWN_TYPE) or (predicate == IS and value != ROOT_TYPE)
    ]


def _features(state: State) -> Iterator[tuple[Value, Feature]]:
    as_neighbour = {entity: _own_features(state, entity, Y) for entity in state.forward[IS]}
    for entity in as_neighbour:
        yield from ((entity, (text,)) for text in _own_features(state, entity, X))
    for label in filter(is_relation, list(state.forward)):
        for index, link in ((state.forward, f"{X} {label} {Y}"), (state.backward, f"{Y} {label} {X}")):
            for entity, others in index[label].items():
                near = sorted(others, key=str)[:MAX_NEIGHBOURS]
                yield entity, (link,)
                yield from ((entity, (link.replace(Y, spell(other)),)) for other in near)
                yield from ((entity, (link, text)) for text in {text for other in near for text in as_neighbour[other]})


def _results(state: State, transition: Transition) -> Iterator[tuple[Value, Atom, bool]]:
    """Who changed, how, and whether the atom came or went. `state` is that before the results."""
    for predicate, subject, value in transition.changes ^ transition.own:
        came = (predicate, subject, value) not in state
        if is_relation(predicate) or (came and is_property(predicate) and predicate != OWN_TYPE):
            yield subject, (predicate, X, value), came


class _Cases:
    def __init__(self, world: World) -> None:
        self.features: dict[Feature, set[int]] = defaultdict(set)
        self.results: dict[tuple[Atom, bool], set[int]] = defaultdict(set)
        self.count = 0
        state = world.state
        recent = max(1, min(RECENT_STEPS, MAX_CASES // max(1, len(state.forward[IS]))))
        first = max(0, len(world.history) - recent)
        with world.rewound(first):
            for transition in world.history[first:]:
                # Only reality teaches: the model's own steps would merely confirm its rules.
                if transition.step.expected is not None:
                    with state.trial():
                        state.toggle(transition.own)
                        self._add(state, transition)
                world.redo(transition)

    def _add(self, state: State, transition: Transition) -> None:
        numbers = {entity: number for number, entity in enumerate(state.forward[IS], self.count)}
        self.count += len(numbers)
        for entity, feature in _features(state):
            self.features[feature].add(numbers[entity])
        for entity, atom, came in _results(state, transition):
            if entity in numbers:
                self.results[atom, came].add(numbers[entity])


def _candidates(features: Iterable[Feature]) -> Iterator[tuple[Feature, ...]]:
    """Up to three features, of which at most one speaks of a neighbour."""
    features = list(features)
    for size in (1, 2, 3):
        for chosen in combinations(features, size):
            if sum(Y in feature[0] for feature in chosen) <= 1:
                yield chosen


def _explain(cases: _Cases, atom: Atom, came: bool, min_support: int, min_confidence: float) -> MinedRule | None:
    happened = cases.results[atom, came]
    held = (spell_atom(atom, "=="),)
    # A case in which the result held already is evidence neither way.
    possible = set(range(cases.count)) - cases.features.get(held, set()) if came else cases.features.get(held, set())
    overlaps = {feature: len(numbers & happened) for feature, numbers in cases.features.items()}
    usable = [
        feature
        for feature, overlap in overlaps.items()
        if overlap >= min_support and feature != held and not feature[0].startswith(f"{X}{atom[0]} ")
    ]
    usable.sort(key=lambda feature: (-overlaps[feature], len(cases.features[feature] & possible), feature))
    masks = {feature: pack(cases.features[feature] & possible, cases.count) for feature in usable[:MAX_FEATURES]}
    hits = pack(happened, cases.count)
    best: tuple[tuple[float, int, int], tuple[Feature, ...], int, int] | None = None
    for chosen in _candidates(masks):
        covered = reduce(and_, map(masks.__getitem__, chosen))
        support, total = (covered & hits).bit_count(), covered.bit_count()
        if support >= min_support and support / total >= min_confidence:
            # The smoothed confidence, so that ten of eleven beats two of two; then the fewest conditions.
            score = ((support + 1) / (total + 2), -sum(map(len, chosen)), sum(len(cases.features[f]) for f in chosen))
            if best is None or score > best[0]:
                best = score, chosen, support, total
    if best is None:
        return None
    _, chosen, support, total = best
    effect = spell_atom(atom) if came else f"not {spell_atom(atom)}"
    rule = Rule(tuple(text for feature in chosen for text in feature), (effect,), probability=round(support / total, 3))
    name = "-".join(["learned", *re.findall(r"\w+", effect.replace(X, ""))])
    return MinedRule(name, rule, support, total - support, rule.probability)


def mine_rules(world: World, *, min_support: int = 2, min_confidence: float = 0.9) -> list[MinedRule]:
    """The best rule for each kind of change in the reported steps. Nothing is adopted."""
    cases = _Cases(world)
    # What the model concluded and nobody saw would only teach it its own rules, or worse ones.
    seen = {read_effect(text).target.predicate for step, *_ in world.history if step.call for text in step.observed}
    frequent = [key for key, numbers in cases.results.items() if len(numbers) >= min_support and key[0][0] in seen]
    mined = (_explain(cases, atom, came, max(1, min_support), min_confidence) for atom, came in frequent)
    return sorted(filter(None, mined), key=lambda each: (-each.support, each.name))
