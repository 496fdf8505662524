import pytest

from tests.world.worlds import MEDICINE, world
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.policy import policy
from worldmodel.world.strips.budget import Budget

REST = """
[operators.rest]
when = ["not pat.harmed"]
outcomes.better = { probability = 0.1, then = ["pat.cured = true"] }
outcomes.same = { probability = 0.9 }
"""


def test_retrying_is_counted():
    found = policy(world(MEDICINE))
    assert found.probability == pytest.approx(0.7 / 0.75, abs=1e-6)
    assert found.expected_steps == pytest.approx(1 / 0.75, abs=1e-3)


def test_the_sure_way_beats_the_one_that_a_plan_would_take():
    patient = world(MEDICINE, REST)
    assert plan(patient).steps == ["medicine"]
    found = policy(patient)
    assert (found.probability, found.expected_steps, found.choices[0].call) == (1, 10, "rest")


def test_a_policy_says_what_to_do_after_a_mishap():
    found = policy(world(MEDICINE, '[operators.antidote]\nthen = ["pat.harmed = false"]'))
    assert [(each.situation, each.call) for each in found.choices] == [
        ([], "medicine"),
        (["pat.harmed = true"], "antidote"),
    ]
    assert found.probability == 1


def test_no_risk_of_a_forbidden_state_is_taken():
    found = policy(world(MEDICINE, '[forbidden.no-harm]\nwhen = ["?x.harmed"]'))
    assert found.status == "unsolvable" and "no-harm" in found.reason


def test_the_budget():
    counter = world('entities.c = { n = 0 }\noperators.up.then = ["c.n += 2"]')
    assert policy(counter, ["c.n == 1"], budget=Budget(states=20)).status == "exhausted"
