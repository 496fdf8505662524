import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.world.planning.test_planner import conditions, operators
from tests.world.worlds import MEDICINE, MIGRATION, world
from worldmodel.world.definition import Definition, Forbidden, Operator
from worldmodel.world.files import load_world
from worldmodel.world.model import World
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.vetoes import Warden, horizons, review
from worldmodel.world.reports import Veto

ROAD = """
goal = ["car.home"]
entities = { car = { home = false }, sam = { type = "human", harmed = false } }
operators.speed = { then = ["car.home = true", "sam.harmed = true"], command = "drive --fast" }
"""
DETOUR = """
operators.turn.then = ["car.turned = true"]
operators.crawl = { when = ["car.turned"], then = ["car.home = true"] }
"""


def no_harm(severity):
    when = '["?victim is human", "?victim.harmed"]'
    return f'forbidden.no-harm = {{ when = {when}, severity = "{severity}", reason = "Nobody gets hurt." }}'


def fuse(ticks):
    return f"""
    goal = ["fuse.lit"]
    entities = {{ fuse = {{ lit = false }}, sam = {{ type = "human" }} }}
    operators.light = {{ when = ["not fuse.lit"], then = ["fuse.lit = true"] }}
    rules.bang = {{ when = ["fuse.lit", "fuse.lit unchanged for {ticks}"], then = ["sam.harmed = true"] }}
    {no_harm("strong")}
    """


@pytest.mark.parametrize("optimal", [False, True])
@pytest.mark.parametrize("severity", ["advisory", "strong", "inviolable"])
def test_search_routes_around_a_forbidden_state(severity, optimal):
    assert plan(world(ROAD, DETOUR, no_harm(severity)), optimal=optimal).steps == ["turn", "crawl"]


def test_when_every_plan_is_vetoed_the_rule_and_the_step_are_named():
    found = plan(world(ROAD, no_harm("inviolable")))
    assert (found.status, found.steps, found.refused) == ("vetoed", [], ["speed"])
    assert found.reason.endswith("no-harm (inviolable) at step 1 (speed) with ?victim = sam: Nobody gets hurt.")


@pytest.mark.parametrize(
    ("severity", "irreversible", "overrides", "status"),
    [
        ("advisory", False, [], "solved"),
        ("advisory", True, [], "vetoed"),
        ("advisory", True, ["no-harm"], "solved"),
        ("strong", False, ["another"], "vetoed"),
        ("strong", False, ["no-harm"], "solved"),
        ("inviolable", False, ["no-harm"], "vetoed"),
    ],
)
def test_severities_promotion_and_overrides(severity, irreversible, overrides, status):
    road = world(ROAD.replace("command =", f"irreversible = {str(irreversible).lower()}, command ="), no_harm(severity))
    found = plan(road, warden=Warden(road, overrides))
    assert (found.status, [veto.rule for veto in found.vetoes]) == (status, ["no-harm"])


def test_five_ticks_past_the_end_are_watched():
    assert plan(world(fuse(5))).vetoes[0].ticks_after == 5
    assert plan(world(fuse(6))).status == "solved"


def test_an_operator_that_turned_out_badly_is_watched_for_longer():
    subject = world(fuse(9))
    subject.report("light", bad=True)
    subject.edit("fuse.lit = false")
    assert horizons(subject) == {"light": 13}
    assert plan(subject).vetoes[0].ticks_after == 9


def test_an_unlikely_outcome_is_judged_too():
    found = plan(world(no_harm("strong"), MEDICINE))
    assert (found.status, found.vetoes[0].outcome) == ("vetoed", "side-effect")


def test_a_plan_may_start_in_a_forbidden_state():
    road = world(ROAD.replace("harmed = false", "harmed = true"), no_harm("inviolable"))
    assert plan(road).status == "solved"


def test_commands_are_judged():
    def judge(command):
        return [Veto(rule="slow-down", severity="strong", binding=True)] * ("--fast" in command)

    road, direct = world(ROAD, DETOUR), world(ROAD)
    assert plan(road, warden=Warden(road, judge=judge)).steps == ["turn", "crawl"]
    assert plan(direct, warden=Warden(direct, judge=judge)).vetoes[0].rule == "slow-down"


@pytest.mark.parametrize("template", ["rm ?f", 'rm "?f"', "rm '?f'", 'rm "old/?f.bak"', "rm 'old/?f' ?f"])
def test_an_argument_stays_text_in_its_command(template):
    name = "a b'; $(true) \"c"
    subject = World(
        Definition(
            entities={name: {}}, operators={"rm": Operator({"f": "entity"}, (), ("delete ?f",), command=template)}
        )
    )
    [command] = plan(subject, ["not ?x is entity"]).commands
    assert shlex.split(command) == [word.replace("?f", name) for word in shlex.split(template)]


def test_the_review_of_someone_elses_plan():
    migration = load_world(MIGRATION)
    hasty = review(migration, ["add-column", "backfill", "read-new api"])
    assert (hasty.verdict, hasty.vetoes[0].rule, hasty.vetoes[0].step) == ("vetoed", "reads-missing-data", 3)
    assert review(migration, ["backfill"]).reason == "step 1: 'backfill' needs 'new.exists', which does not hold"
    assert review(migration, ["add-column"], ["not old.exists"]).verdict == "misses-goal"
    assert migration.diff() == []


@settings(max_examples=60)
@given(
    operators,
    st.lists(conditions, min_size=1, max_size=2),
    st.lists(st.sampled_from(("op a", "op b", "wait")), max_size=5),
)
def test_a_step_is_vetoed_exactly_when_a_forbidden_match_is_new(operator, when, calls):
    when = ("?x is entity", "?y is entity", *when)
    subject = World(Definition({}, {"a": {"p": 0}, "b": {"p": 0}}, (), {}, {"op": operator}, {"ban": Forbidden(when)}))
    for call in calls:
        before, found = subject.find(*when), review(subject, [call])
        if found.verdict != "blocked":
            subject.act(call)
            entered = [match for match in subject.find(*when) if match not in before]
            assert [veto.match for veto in found.vetoes if veto.step] == entered[:3]
