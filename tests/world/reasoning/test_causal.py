import pytest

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
