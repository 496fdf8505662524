from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.world.worlds import CIRCUIT, LIBRARY, MEDICINE, MIGRATION, world
from worldmodel.world.definition import Definition, Operator, Rule, Step
from worldmodel.world.engine.state import is_stamp
from worldmodel.world.files import load_world
from worldmodel.world.model import Blocked, World
from worldmodel.world.planning.heuristics import HEURISTICS
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.vetoes import review
from worldmodel.world.strips.budget import Budget

both_modes = pytest.mark.parametrize("optimal", [False, True])


@both_modes
def test_a_plan_may_work_through_a_rule(optimal):
    circuit = world(CIRCUIT)
    assert plan(circuit, optimal=optimal).steps == ["flip"]
    assert circuit.diff() == []


@both_modes
def test_the_migration(optimal):
    migration = load_world(MIGRATION)
    found = plan(migration, optimal=optimal)
    assert (len(found.steps), found.steps[0], found.steps[-1]) == (11, "add-column", "drop-column")
    assert found.commands[0] == "alembic upgrade add_full_name"
    assert review(migration, found.steps, migration.definition.goal).verdict == "allowed"


@pytest.mark.parametrize("heuristic", [*HEURISTICS, lambda space: lambda node: (len(node.changes), ())])
def test_heuristics_can_be_plugged_in(heuristic):
    assert plan(world(LIBRARY), ["?p owns book", "?p.friendly == false"], heuristic=heuristic).steps == [
        "give alice bob"
    ]


def test_optimal_search_is_not_misled_by_the_count_of_unmet_goals():
    lamps = world("""
    entities = { a = { type = "lamp" }, b = { type = "lamp" }, c = { type = "lamp" }, mains = {} }
    goal = ["a.lit", "b.lit", "c.lit"]
    operators.light = { parameters = { l = "lamp" }, then = ["?l.lit = true"] }
    operators.connect.then = ["mains.live = true"]
    operators.all = { when = ["mains.live", "?l is lamp"], then = ["?l.lit = true"] }
    """)
    assert plan(lamps, optimal=True).steps == ["connect", "all"]


@both_modes
def test_numbers_and_time(optimal):
    canary = world("""
    entities.app = { share = 0, done = false }
    operators.widen = { when = ["app.share < 100", "app.share unchanged for 1"], then = ["app.share += 50"] }
    operators.finish = { when = ["app.share >= 100", "app.share unchanged for 3"], then = ["app.done = true"] }
    """)
    steps = plan(canary, ["app.done"], optimal=optimal).steps
    assert steps == ["wait", "widen", "wait", "widen", "wait", "wait", "wait", "finish"]


@both_modes
def test_no_plan_and_no_budget_are_different_answers(optimal):
    assert plan(world(LIBRARY), ["alice owns book", "bob owns book"], optimal=optimal).status == "unsolvable"
    counter = world('entities.c = { n = 0 }\noperators.up.then = ["c.n += 2"]')
    found = plan(counter, ["c.n == 1"], optimal=optimal, budget=Budget(states=50))
    assert (found.status, found.reason) == ("exhausted", "the budget of 50 states ran out, so a plan may still exist")


def test_a_counter_that_does_not_matter_leaves_the_space_finite():
    clock = 'rules.age = { when = ["?p is person"], then = ["?p.days += 1"], each_tick = true }'
    assert plan(world(clock, LIBRARY), ["alice owns book", "bob owns book"]).status == "unsolvable"


@both_modes
def test_an_entity_must_be_created_before_it_is_changed(optimal):
    table = world("""
    operators.fill.then = ["copy.full = true"]
    operators.make.then = ["create copy is table"]
    operators.drop.then = ["delete copy"]
    """)
    assert plan(table, ["copy.full"], optimal=optimal).steps == ["make", "fill"]


def test_a_plan_says_how_likely_its_outcomes_are():
    assert plan(world(MEDICINE)).probability == 0.7


def test_a_rolling_upgrade_is_not_a_random_walk():
    nodes = "\n".join(f'entities.n{n} = {{ type = "node", version = 1, up = true }}' for n in range(12))
    cluster = world(
        nodes,
        """
    goal = ["not ?n.version < 2", "pool.live == 12"]
    entities.pool.live = 12
    operators.drain = { parameters.n = "node", when = ["?n.up"], then = ["?n.up = false", "pool.live -= 1"] }
    operators.upgrade = { parameters.n = "node", when = ["not ?n.up"], then = ["?n.version += 1"] }
    operators.join = { parameters.n = "node", when = ["not ?n.up"], then = ["?n.up = true", "pool.live += 1"] }
    forbidden.overload.when = ["pool.live < 10"]
    """,
    )
    assert len(plan(cluster, budget=Budget(states=500)).steps) == 36


terms = st.sampled_from(("?x", "?y", "a"))
conditions = st.one_of(
    st.builds("{}{} r {}".format, st.sampled_from(("", "not ")), terms, terms),
    st.builds(
        "{}{}.p {} {}".format,
        st.sampled_from(("", "", "not ")),
        terms,
        st.sampled_from(("==", "==", "<")),
        st.integers(0, 2),
    ),
    st.builds("{}.p {} 2".format, terms, st.sampled_from(("changed within", "unchanged for"))),
)
effects = st.one_of(
    st.builds("{}{} r {}".format, st.sampled_from(("", "not ")), terms, terms),
    st.builds("{}.p = {}".format, terms, st.sampled_from(("0", "1", "2", "?y.p"))),
)
operators = st.builds(
    lambda when, then: Operator({"x": "entity"}, ("?y is entity", *when), tuple(then)),
    st.lists(conditions, max_size=2),
    st.lists(effects, min_size=1, max_size=2),
)
goals = st.lists(
    st.sampled_from(
        (
            "a.p == 2",
            "b.p == 1",
            "a r b",
            "not b r a",
            "b r b",
            "a.mark",
            "?x.p > 1",
            "not ?x.p < 1",
            "a.p > b.p",
            "not ?y r a",
        )
    ),
    min_size=1,
    max_size=3,
)


def fewest_steps(definition, goal, calls):
    """Breadth first, through the world's own stepping, with none of the planner's machinery."""
    subject = World(definition)
    state, wanted = subject.state, subject.laws.goal(goal)
    layer, seen = [frozenset()], set()
    for depth in range(5):
        following = []
        for changes in layer:
            with state.trial() as mark:
                state.toggle(changes)
                state.tick = depth
                if wanted.holds(state):
                    return depth
                key = frozenset(
                    (p, s, depth - v if is_stamp(p) else v) for p, s, v in state if not is_stamp(p) or depth - v < 2
                )
                for call in calls if key not in seen else ():
                    with state.trial(), suppress(Blocked):
                        subject.perform(Step(call))
                        following.append(state.since(mark))
                seen.add(key)
        layer = following
    return None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(operators, min_size=2, max_size=3), conditions, goals)
def test_optimal_plans_are_as_short_as_breadth_first_search_finds(operators, trigger, goal):
    named = {f"op{number}": operator for number, operator in enumerate(operators)}
    rules = {"mark": Rule((trigger,), ("a.mark = true",))}
    definition = Definition({}, {"a": {"p": 0}, "b": {"p": 0}}, ("b r a",), rules, named)
    expected = fewest_steps(definition, goal, ["wait", *(f"{name} {x}" for name in named for x in "ab")])
    found = plan(World(definition), goal, optimal=True)
    if expected is None:
        assert found.status == "unsolvable" or len(found.steps) > 4
    else:
        assert (found.status, len(found.steps)) == ("solved", expected)
        assert review(World(definition), plan(World(definition), goal).steps, goal).verdict == "allowed"
