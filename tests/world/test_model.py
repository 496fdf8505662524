from collections import Counter

import pytest

from tests.world.worlds import CIRCUIT, LIBRARY, MEDICINE, world
from worldmodel.errors import UserError
from worldmodel.world.model import World


def test_a_prediction_changes_nothing_and_a_step_does():
    library = world(LIBRARY)
    before = set(library.state)
    assert library.predict("give alice bob").effects == ["bob owns book", "not alice owns book"]
    assert set(library.state) == before
    library.act("give alice bob")
    assert library.find("?who owns book") == [{"?who": "bob"}]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("give bob alice", r"needs '\?from owns book'"),
        ("give alice book", r"needs '\?to is person'"),
        ("give alice alice", r"needs '\?from != \?to'"),
        ("give alice", r"should have the form 'give \?from \?to'"),
        ("giv alice bob", "did you mean 'give'"),
    ],
)
def test_a_step_that_cannot_be_taken_says_why(call, message):
    with pytest.raises(UserError, match=message):
        world(LIBRARY).act(call)


def test_history_diffs_and_json_round_trip():
    library = world(LIBRARY)
    library.act("give alice bob")
    library.edit("create dave is person", "dave.age = 40", 'dave.nick = "d. ""the"" v"', "dave knows bob")
    library.act("(give bob dave)")
    library.edit("delete bob", "unset alice.friendly")
    assert library.diff(2, 3) == ["dave owns book", "not bob owns book"]
    copy = World.from_json(library.to_json())
    assert set(copy.state) == set(library.state)
    assert copy.entity("dave") == {"age": 40, "nick": 'd. "the" v', "type": "person"}
    fresh = world(LIBRARY)
    fresh.edit(*library.diff())
    assert fresh.diff() == library.diff()


def test_a_failed_edit_leaves_nothing_behind():
    library = world(LIBRARY)
    with pytest.raises(UserError, match="needs numbers"):
        library.edit("alice.age = 3", "alice.friendly += 1")
    assert (library.diff(), library.log, library.entity("alice").get("age")) == ([], [], None)


def test_the_distribution_of_outcomes():
    outcomes = world(MEDICINE).distribution("medicine")
    assert [(each.outcome, each.probability) for each in outcomes] == [
        ("cure", 0.7),
        ("nothing", 0.25),
        ("side-effect", 0.05),
    ]
    assert world(MEDICINE).predict("medicine") == outcomes[0]


def test_sampling_follows_the_probabilities_and_repeats_with_its_seed():
    patient = world(MEDICINE)
    drawn = [patient.predict("medicine", seed=seed).outcome for seed in range(1000)]
    assert 650 < Counter(drawn)["cure"] < 750
    assert [world(MEDICINE).act("medicine", seed=seed).outcome for seed in range(10)] == drawn[:10]


def test_what_was_seen_outranks_the_rules():
    circuit = world(CIRCUIT, '[rules.warm]\nwhen = ["light.lit"]\nthen = ["light.warm = true"]')
    assert circuit.report("flip", "light.lit = false").effects == ["switch.on = true"]
    assert not circuit.history[-1].step.right
    assert World.from_json(circuit.to_json()).entity("light")["lit"] is False


def test_a_revision_takes_the_same_steps_again():
    circuit = world(CIRCUIT)
    circuit.act("flip")
    circuit.act("read")
    with pytest.raises(UserError, match="step 2 of the history no longer works"):
        circuit.revised(rules={})
    assert circuit.revised(goal=()).diff() == circuit.diff()
