"""Causal graphs: which variables are independent, what an intervention cuts, and what to adjust for."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, islice

from worldmodel.errors import UserError
from worldmodel.world.engine.state import IS, is_relation
from worldmodel.world.engine.statements import links
from worldmodel.world.engine.vocabulary import unknown_name
from worldmodel.world.model import World

# All the minimal back-door sets are sought among this many subsets. One of them is always found, whatever the size.
MAX_SUBSETS = 2000


Neighbours = Mapping[str, set[str]]


def _reached(start: Iterable[str], neighbours: Neighbours) -> set[str]:
    """With the start itself."""
    found = frontier = set(start)
    while frontier := {other for name in frontier for other in neighbours[name]} - found:
        found |= frontier
    return found


def _separated(parents: Neighbours, one: str, other: str, given: set[str]) -> bool:
    """Join each ancestor of these with its parents, and those with each other. Every path must pass what is given."""
    joined: dict[str, set[str]] = {name: set() for name in _reached({one, other, *given}, parents)}
    for name in joined:
        for member in (family := {name, *parents[name]} - given):
            joined[member] |= family
    return other not in _reached([one], joined)


class CausalGraph:
    def __init__(self, edges: Iterable[tuple[str, str]], variables: Iterable[str] = ()) -> None:
        self.edges = sorted(set(edges))
        names = [*variables, *(name for edge in self.edges for name in edge)]
        self._parents: Neighbours = {name: set() for name in names}
        self._children: Neighbours = {name: set() for name in names}
        for cause, effect in self.edges:
            self._parents[effect].add(cause)
            self._children[cause].add(effect)

    @classmethod
    def of(cls, world: World) -> "CausalGraph":
        """The variables are property names and relation labels. What a rule reads causes what it writes."""

        def names(predicates: Iterable[str]) -> set[str]:
            return {each if is_relation(each) else each[1:] for each in predicates if each != IS} - {""}

        edges = set()
        for rule in world.laws.rules:
            causes = names(link.predicate for link in links(rule.query.parts))
            results = names(effect.target.predicate for effect in rule.effects.effects)
            edges |= {(cause, result) for cause in causes - results for result in results}
        return cls(edges, sorted(names(name for name, index in world.state.forward.items() if index)))

    def _known(self, *names: str) -> set[str]:
        for name in names:
            if name not in self._parents:
                raise unknown_name("variable", name, self._parents)
        return set(names)

    def _require_distinct_and_acyclic(self, *names: str) -> None:
        if len(self._known(*names)) < len(names):
            raise UserError(f"the variables must differ from each other: {', '.join(names)}")
        try:
            TopologicalSorter(self._parents).prepare()
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise UserError(f"independence is not defined where causes form a circle: {circle}") from None

    def do(self, *variables: str) -> "CausalGraph":
        """The graph once these are set from outside, so that nothing in it causes them."""
        forced = self._known(*variables)
        return CausalGraph([edge for edge in self.edges if edge[1] not in forced], self._parents)

    def effects_of(self, variable: str) -> list[str]:
        return sorted(_reached(self._known(variable), self._children) - {variable})

    def independent(self, one: str, other: str, given: Iterable[str] = ()) -> bool:
        """Whether the two are d-separated."""
        self._require_distinct_and_acyclic(one, other, *(given := set(given)))
        return _separated(self._parents, one, other, given)

    def back_door_sets(self, cause: str, effect: str) -> list[list[str]]:
        """The minimal sets to adjust for. `[[]]` if no adjustment is needed, and `[]` if none will do."""
        self._require_distinct_and_acyclic(cause, effect)
        parents = {name: causes - {cause} for name, causes in self._parents.items()}
        allowed = _reached({cause, effect}, parents) - {cause, effect, *self.effects_of(cause)}
        if not _separated(parents, cause, effect, first := allowed):
            return []
        # Among ancestors, a set from which no one variable can be dropped is minimal (Tian, Paz and Pearl, 1998).
        for name in sorted(allowed):
            if _separated(parents, cause, effect, first - {name}):
                first = first - {name}
        found = [first]
        subsets = (set(subset) for size in range(1, len(allowed) + 1) for subset in combinations(sorted(allowed), size))
        for subset in islice(subsets, MAX_SUBSETS):
            if not any(known <= subset for known in found) and _separated(parents, cause, effect, subset):
                found.append(subset)
        return sorted(map(sorted, found), key=lambda names: (len(names), names))
