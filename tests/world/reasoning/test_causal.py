from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.world.worlds import CIRCUIT, world
from worldmodel.errors import UserError
from worldmodel.world.reasoning.causal import CausalGraph

LAWN = CausalGraph([("season", "rain"), ("season", "hose"), ("rain", "wet"), ("hose", "wet"), ("wet", "slip")])


def test_d_separation():
    assert not LAWN.independent("rain", "hose")
    assert LAWN.independent("rain", "hose", ["season"])
    assert not LAWN.independent("rain", "hose", ["season", "slip"])


def test_an_intervention_cuts_off_the_causes():
    assert LAWN.do("hose").independent("rain", "hose")
    assert LAWN.do("hose").effects_of("hose") == ["slip", "wet"]


def test_back_door_sets():
    assert LAWN.back_door_sets("hose", "slip") == [["rain"], ["season"]]
    assert LAWN.back_door_sets("season", "slip") == [[]]
    assert LAWN.back_door_sets("wet", "rain") == []


def test_the_graph_of_a_worlds_rules():
    assert CausalGraph.of(world(CIRCUIT)).edges == [("charged", "lit"), ("on", "lit")]


def test_bad_questions():
    with pytest.raises(UserError, match="did you mean 'rain'"):
        LAWN.independent("rains", "wet")
    with pytest.raises(UserError, match="a -> b -> a"):
        CausalGraph([("a", "b"), ("b", "a")]).independent("a", "b")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sets(st.sampled_from(list(combinations("abcdef", 2)))), st.permutations("abcdef"))
def test_against_networkx(edges, names):
    cause, effect, *others = names
    ours, theirs = CausalGraph(edges, names), nx.DiGraph(list(edges))
    theirs.add_nodes_from(names)
    subsets = [set(subset) for size in range(5) for subset in combinations(others, size)]
    for subset in subsets:
        assert ours.independent(cause, effect, subset) == nx.is_d_separator(theirs, cause, effect, subset)
    later = nx.descendants(theirs, cause)
    theirs.remove_edges_from(list(theirs.out_edges(cause)))
    enough = [each for each in subsets if not each & later and nx.is_d_separator(theirs, cause, effect, each)]
    minimal = [sorted(each) for each in enough if not any(other < each for other in enough)]
    assert sorted(ours.back_door_sets(cause, effect)) == sorted(minimal)
