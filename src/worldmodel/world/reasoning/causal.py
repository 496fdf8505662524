"""Causal graphs: which variables are independent, what an intervention cuts, and what to adjust for."""

from collections.abc import Iterable
from itertools import combinations, islice

import networkx as nx

from worldmodel.errors import UserError
from worldmodel.world.engine.state import IS, is_relation
from worldmodel.world.engine.statements import links
from worldmodel.world.engine.vocabulary import unknown_name
from worldmodel.world.model import World

# All the minimal back-door sets are sought among this many subsets. One of them is always found, whatever the size.
MAX_SUBSETS = 2000


class CausalGraph:
    def __init__(self, edges: Iterable[tuple[str, str]], variables: Iterable[str] = ()) -> None:
        self._graph = nx.DiGraph(list(edges))
        self._graph.add_nodes_from(variables)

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
        return cls(sorted(edges), sorted(names(name for name, index in world.state.forward.items() if index)))

    @property
    def edges(self) -> list[tuple[str, str]]:
        return sorted(self._graph.edges)

    def _known(self, *names: str) -> set[str]:
        for name in names:
            if name not in self._graph:
                raise unknown_name("variable", name, self._graph)
        return set(names)

    def _require_distinct_and_acyclic(self, *names: str) -> None:
        if len(self._known(*names)) < len(names):
            raise UserError(f"the variables must differ from each other: {', '.join(names)}")
        if not nx.is_directed_acyclic_graph(self._graph):
            cycle = [cause for cause, _ in nx.find_cycle(self._graph)]
            raise UserError(
                f"independence is not defined where causes form a circle: {' -> '.join([*cycle, cycle[0]])}"
            )

    def do(self, *variables: str) -> "CausalGraph":
        """The graph once these are set from outside, so that nothing in it causes them."""
        forced = self._known(*variables)
        return CausalGraph([edge for edge in self._graph.edges if edge[1] not in forced], self._graph)

    def effects_of(self, variable: str) -> list[str]:
        return sorted(nx.descendants(self._graph, *self._known(variable)))

    def independent(self, one: str, other: str, given: Iterable[str] = ()) -> bool:
        """Whether the two are d-separated."""
        self._require_distinct_and_acyclic(one, other, *(given := set(given)))
        return bool(nx.is_d_separator(self._graph, one, other, given))

    def back_door_sets(self, cause: str, effect: str) -> list[list[str]]:
        """The minimal sets to adjust for. `[[]]` if no adjustment is needed, and `[]` if none will do."""
        self._require_distinct_and_acyclic(cause, effect)
        graph = self._graph.copy()
        graph.remove_edges_from(self._graph.out_edges(cause))
        allowed = nx.ancestors(graph, cause) | nx.ancestors(graph, effect)
        allowed -= {cause, effect, *self.effects_of(cause)}
        if (first := nx.find_minimal_d_separator(graph, cause, effect, restricted=allowed)) is None:
            return []
        found = [first]
        subsets = (set(subset) for size in range(1, len(allowed) + 1) for subset in combinations(sorted(allowed), size))
        for subset in islice(subsets, MAX_SUBSETS):
            if not any(known <= subset for known in found) and nx.is_d_separator(graph, cause, effect, subset):
                found.append(subset)
        return sorted(map(sorted, found), key=lambda names: (len(names), names))
