import pytest

from tests.world.worlds import LIBRARY, MEDICINE, world
from worldmodel.errors import UserError
from worldmodel.world.definition import Claim
from worldmodel.world.reasoning.agents import agent_models, ask, hear
from worldmodel.world.reasoning.knowledge import calibration_of

AGENTS = '[agents.mallory]\ngoal = ["alice owns book"]\ncredibility = 0.6'


@pytest.mark.parametrize(
    ("conditions", "answer"),
    [
        (["alice.friendly"], "yes"),
        (["bob.friendly"], "no"),
        (["carol.friendly"], "unknown"),
        (["not carol.friendly"], "unknown"),
        (["not bob.friendly"], "yes"),
        (["carol.friendly", "bob.friendly"], "no"),
        (["carol.friendly", "alice.friendly"], "unknown"),
        (["bob owns book"], "no"),
        (["bob likes book"], "unknown"),
        (["dave.friendly"], "unknown"),
        (["?p is person", "?p.friendly", "not ?p owns book"], "unknown"),
        (["?p owns book", "not ?p.friendly"], "no"),
        (["alice.age == ?n", "?n > 3"], "unknown"),
        (["?p.age > 3"], "unknown"),
        (["not ?p.age > 3"], "unknown"),
        (["not ?p.friendly"], "no"),
    ],
)
def test_yes_no_or_unknown(conditions, answer):
    assert ask(world(LIBRARY), *conditions).answer == answer


def test_a_malformed_question_is_an_error():
    with pytest.raises(UserError, match="expected a condition"):
        ask(world(LIBRARY), "is alice friendly or not")


def test_a_stranger_is_not_believed_however_loud():
    library = world(LIBRARY)
    hear(library, Claim("stranger", "carol.friendly"))
    assert ask(library, "carol.friendly").answer == "unknown"


def test_an_agent_that_acts_against_its_stated_goal_is_no_longer_heard():
    library = world(LIBRARY, AGENTS)
    hear(library, Claim("mallory", "carol.friendly == true"))
    known = ask(library, "carol.friendly")
    assert (known.answer, known.confidence) == ("yes", 0.6)
    for _ in range(3):
        library.act("give alice bob", actor="mallory")
        library.act("give bob alice")
    [model] = agent_models(library)
    assert (model.steps.wrong, model.suspect) == (3, True)
    assert ask(library, "carol.friendly").answer == "unknown"


def test_claims_are_held_against_what_is_later_seen():
    library = world(LIBRARY, AGENTS)
    hear(library, Claim("mallory", "carol.friendly"))
    hear(library, Claim("mallory", "alice owns book"))
    library.act("give alice bob")
    library.edit("carol.friendly = false")
    [model] = agent_models(library)
    assert (model.claims.right, model.claims.wrong) == (1, 1)


def test_calibration():
    patient = world(MEDICINE)
    assert calibration_of(patient).settled == 0
    patient.report("medicine", outcome="nothing")
    patient.report("medicine", "pat.cured = true")
    found = calibration_of(patient)
    assert (found.settled, found.predicted, found.observed, found.brier) == (2, 0.7, 0.5, 0.29)
