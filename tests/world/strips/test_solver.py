from itertools import product

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from worldmodel.world.strips.budget import Budget, OutOfBudget
from worldmodel.world.strips.grounding import Problem, Schema, Variable
from worldmodel.world.strips.solver import solve

X, Y = Variable("?x"), Variable("?y")
OBJECTS = ("a", "b")


def atoms(terms, most):
    term = st.sampled_from(terms)
    return st.lists(st.tuples(st.sampled_from("pq"), term) | st.tuples(st.just("r"), term, term), max_size=most)


@st.composite
def problems(draw):
    terms = (X, Y, X, Y, "a")
    typed = [("object", X), ("object", Y)]
    schemas = [
        Schema(f"op{n}", (X, Y), typed + draw(atoms(terms, 2)), *(draw(atoms(terms, most)) for most in (1, 2, 2)))
        for n in range(draw(st.integers(2, 5)))
    ]
    start = [("object", name) for name in OBJECTS] + draw(atoms(OBJECTS, 4))
    return Problem(schemas, start, draw(atoms(OBJECTS, 5)), draw(atoms(OBJECTS, 1)))


def after(state, schema, arguments):
    names = dict(zip((X, Y), arguments, strict=True))
    needs, forbids, adds, deletes = ({tuple(names.get(t, t) for t in atom) for atom in part} for part in schema[2:6])
    return state - deletes | adds if needs <= state and not forbids & state else None


def is_goal(problem, state):
    return state >= set(problem.goal) and not state & set(problem.goal_forbids)


def fewest_steps(problem):
    layer, seen, depth = {frozenset(problem.start)}, {None}, 0
    while layer:
        if any(is_goal(problem, state) for state in layer):
            return depth
        seen |= layer
        layer = {after(*each) for each in product(layer, problem.schemas, product(OBJECTS, repeat=2))} - seen
        depth += 1
    return None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(problems())
def test_both_searches_agree_with_breadth_first_search(problem):
    expected = fewest_steps(problem)
    for optimal in (False, True):
        plan = solve(problem, Budget(), optimal=optimal)
        assert (plan is None) == (expected is None)
        if plan is not None:
            state = frozenset(problem.start)
            for action in plan:
                state = after(state, problem.schemas[int(action.name[2:])], action.arguments)
            assert is_goal(problem, state)
            assert not optimal or len(plan) == expected


@settings(derandomize=True, max_examples=40, deadline=None)
@given(problems(), st.tuples(atoms((X, "a"), 3), atoms((X, "a"), 3), atoms((X,), 1)))
def test_lookalikes_do_not_change_the_fewest_steps(problem, parts):
    start, goal, forbids = (
        [tuple(name if term == X else term for term in atom) for atom in part for name in "bcd"] for part in parts
    )
    alike = Problem(problem.schemas, start + [("object", name) for name in "abcd"], goal, forbids)
    # A chain through the objects tells them apart, and no action reads it.
    apart = alike._replace(start=[*alike.start, ("before", "b", "c"), ("before", "c", "d")])
    try:
        plans = [solve(each, Budget(states=2000), optimal=True) for each in (alike, apart)]
    except OutOfBudget:
        reject()
    assert len({None if plan is None else len(plan) for plan in plans}) == 1


def test_independent_steps_and_lookalikes_cost_next_to_no_search():
    """A porter carries one box at a time, and nothing in the heuristic sees the way back."""
    schemas = [
        Schema("lift", (X,), [("here", X), ("idle",), ("home",)], [], [("held", X)], [("here", X), ("idle",)]),
        Schema("go", (), [("home",)], [], [("away",)], [("home",)]),
        Schema("return", (), [("away",)], [], [("home",)], [("away",)]),
        Schema("drop", (X,), [("held", X), ("away",)], [], [("there", X), ("idle",)], [("held", X)]),
        Schema("label", (X,), [("after", X, Y)], [], [("labelled", X)], []),
    ]
    start = [("idle",), ("home",), *(("here", f"box{n}") for n in range(30)), *(("after", n, n + 1) for n in range(30))]
    goal = [*(("there", f"box{n}") for n in range(30)), *(("labelled", n) for n in range(30))]
    assert len(solve(Problem(schemas, start, goal), Budget(states=1000), optimal=True)) == 4 * 30 - 1 + 30


def pigeons(count):
    """One more pigeon than holes: no plan, though it looks easy with nothing deleted. No two are alike."""
    put = Schema("put", (X, Y), [("bird", X), ("free", Y)], [], [("housed", X)], [("free", Y)])
    start = [("bird", n) for n in range(count + 1)] + [("free", n) for n in range(count)]
    start += [("before", n, n + 1) for n in range(count)]
    return Problem([put], start, [("housed", n) for n in range(count + 1)])


@pytest.mark.parametrize("optimal", [False, True])
def test_no_plan_and_no_budget_are_different_answers(optimal):
    assert solve(pigeons(3), Budget(), optimal=optimal) is None
    with pytest.raises(OutOfBudget, match="50 states"):
        solve(pigeons(9), Budget(states=50), optimal=optimal)
    with pytest.raises(OutOfBudget, match="0 seconds"):
        solve(pigeons(9), Budget(seconds=0), optimal=optimal)


def test_an_action_with_too_many_instances_is_refused_before_it_is_built():
    names = [Variable(f"?{n}") for n in range(4)]
    wide = Schema("wide", names, [("thing", name) for name in names], [], [("done",)], [])
    with pytest.raises(OutOfBudget, match="wide has more than"):
        solve(Problem([wide], [("thing", n) for n in range(200)], [("done",)]), Budget())
