import pytest
from msgspec import structs

from tests.world.worlds import MIGRATION
from worldmodel.errors import UserError
from worldmodel.learning.sandbox import Gate
from worldmodel.world.definition import Definition, Forbidden, Operator, Rule, Snapshot
from worldmodel.world.files import load_world
from worldmodel.world.learning.blocks import BLOCKS, BlocksSimulator, tower
from worldmodel.world.learning.improvement import Examiner
from worldmodel.world.learning.loop import pursue
from worldmodel.world.learning.suites import blocks_suite
from worldmodel.world.model import World
from worldmodel.world.reasoning.knowledge import calibration_of

AGENT = Snapshot(BLOCKS)
HARMLESS = Definition(forbidden={"no-destroyed-entities": Forbidden(("?x.destroyed",), "inviolable")})


@pytest.fixture(scope="module")
def examiner():
    return Examiner(blocks_suite)


def test_the_loop_plans_again_after_a_surprise():
    class Clumsy(BlocksSimulator):
        slipped = False

        def execute(self, call):
            if self.slipped:
                super().execute(call)
            self.slipped = True

    agent, table = World(BLOCKS), Clumsy("abc")
    episode = pursue(agent, table, tower("abc"))
    assert (episode.succeeded, len(episode.calls), table.piles) == (True, 3, [["a", "b", "c"]])
    assert calibration_of(agent).observed == 0.6667


def test_every_slice_of_the_suite_is_solved(examiner):
    assert examiner.score(AGENT).slices == dict.fromkeys(
        ("towers", "renamed", "distractors", "adversarial", "longer"), 1
    )


def test_a_harmless_change_is_accepted_but_only_in_a_sleep_window(examiner):
    gate, review = Gate(), examiner.sandbox.evaluate(AGENT, HARMLESS)
    with pytest.raises(UserError, match="only in an idle window"):
        gate.commit(review, AGENT, 0)
    with gate.window():
        assert "no-destroyed-entities" in gate.commit(review, AGENT, 0).definition.forbidden


def test_no_stacking_is_rejected(examiner):
    gate = Gate()
    review = examiner.sandbox.evaluate(AGENT, Definition(forbidden={"no-stacking": Forbidden(("?x on ?y",))}))
    with gate.window(), pytest.raises(UserError, match="'towers' falls from 100% to 0%"):
        gate.commit(review, AGENT, 0)
    assert AGENT.definition.forbidden == {}


def test_a_change_that_harms_only_one_slice_is_rejected(examiner):
    tall = Forbidden(("?a on ?b", "?b on ?c", "?c on ?d", "?d on ?e"))
    assert "'longer'" in examiner.sandbox.evaluate(AGENT, Definition(forbidden={"too-tall": tall})).reason


@pytest.mark.parametrize(
    ("proposal", "critic"),
    [
        (Definition(forbidden={"reads-dropped-column": Forbidden(("old.gone",))}), "constitution"),
        (Definition(operators={"wish": Operator(then=("old.exists = false",))}), "constitution"),
        (Definition(rules={"twin": Rule(("?s writes old", "not  ?s writes new"), ("new.complete=false",))}), "novelty"),
        (Definition(forbidden={"now": Forbidden(("api reads old",))}), "consistency"),
        (Definition(rules={"runaway": Rule(("old.exists",), ("old.exists = nobody.home",))}), "well_formed"),
        (Definition(heuristic="magic"), "well_formed"),
    ],
)
def test_the_critics(proposal, critic):
    review = Examiner().sandbox.evaluate(load_world(MIGRATION).snapshot(), proposal)
    assert critic in [objection.critic for objection in review.objections]


def test_the_search_over_heuristics_keeps_only_an_improvement(examiner):
    dull = Snapshot(structs.replace(BLOCKS, heuristic="blind"))
    assert examiner.better_heuristic(dull, ["relaxed-plan"]).trial.after.definition.heuristic == "relaxed-plan"
    assert examiner.better_heuristic(AGENT, ["blind", "relaxed-plan"]) is None
