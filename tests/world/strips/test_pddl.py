import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldmodel.errors import UserError
from worldmodel.world.strips.budget import Budget
from worldmodel.world.strips.pddl import read_pddl
from worldmodel.world.strips.sexpr import Source
from worldmodel.world.strips.solver import solve

DOMAIN = """; Parcels (and letters) go round.
(define (domain Post)
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types parcel letter - mail town)
  (:constants hub - town)
  (:predicates (at ?m - (either parcel letter) ?t - town) (road ?a ?b - town) (closed ?t - town))
  (:action carry
    :parameters (?m - mail ?a ?b - town)
    :precondition (and (at ?m ?a) (road ?a ?b) (not (closed ?b)) (not (= ?a ?b)))
    :effect (and (not (at ?m ?a)) (at ?m ?b)))
  (:action open :parameters () :precondition () :effect (not (closed hub))))
"""
PROBLEM = """(define (problem one) (:domain POST)
  (:objects P - parcel a b - town)
  (:init (at p a) (road a hub) (road hub b) (road a a) (closed hub))
  (:goal (and (at p b) (not (at p a)))))
"""


def steps(domain=DOMAIN, problem=PROBLEM):
    plan = solve(read_pddl(Source("d", domain), Source("p", problem)), Budget(), optimal=True)
    return plan and [(action.name, *action.arguments) for action in plan]


def test_types_constants_negation_and_equality():
    assert steps() == [("open",), ("carry", "p", "a", "hub"), ("carry", "p", "hub", "b")]


def test_an_unreachable_goal_has_no_plan():
    assert steps(problem=PROBLEM.replace("(road hub b)", "")) is None


def test_a_goal_that_holds_has_the_empty_plan():
    assert steps(problem=PROBLEM.replace("(and (at p b) (not (at p a)))", "(road a hub)")) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(road ?a ?b) (not", "(or (road ?a ?b)) (not", r"d:9:35: disjunctive conditions \(or\) are not supported"),
        ("(at ?m ?b)))", "(when (at ?m ?b) (at ?m ?b))))", "d:10:35: conditional effects"),
        ("(:constants", "(:functions (total-cost)) (:constants", "d:5:3: numeric fluents and action costs"),
        ("(:action open", "(:durative-action open", "d:11:3: durative actions"),
        ("(road ?a ?b) (not", "(raod ?a ?b) (not", "d:9:35: unknown predicate 'raod'"),
        ("(road ?a ?b) (not", "(road ?a) (not", "d:9:35: road takes 2 arguments, not 1"),
        ("(road ?a ?b) (not", "(road ?a ?c) (not", r"d:9:35: unknown parameter '\?c'"),
        ("?m - mail", "?m - male", "d:8:17: .* type 'male'"),
        ("(closed hub))))", "(closed hub)))", "d:2:1: this parenthesis is never closed"),
        ("(closed hub))))", "(closed hub)))))", "d:11:77: this parenthesis closes nothing"),
        ("(at p a) (road", "(at q a) (road", "p:3:10: unknown object 'q'"),
        ("(:domain POST)", "(:domain other)", "p:1:23: this problem is not for the domain 'post'"),
        ("(:goal (and (at p b) (not (at p a))))", "", "p:1:1: the problem has no"),
        ("(:goal", "(:metric minimize (total-cost)) (:goal", "p:4:3: numeric"),
        ("(:init", "(" * 200, "nested more than 100 deep"),
    ],
)
def test_errors_give_the_place_and_the_cause(old, new, message):
    with pytest.raises(UserError, match=message):
        steps(DOMAIN.replace(old, new), PROBLEM.replace(old, new))


def test_swapped_files_are_explained():
    with pytest.raises(UserError, match="the domain file comes first"):
        steps(PROBLEM, DOMAIN)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 700), st.integers(0, 12), st.sampled_from(["", "()", " - ", "(a)", " x ", "(not)", "(())", "?"]))
def test_damaged_files_give_a_plan_or_a_placed_error(at, length, insert):
    text = DOMAIN + "\0" + PROBLEM
    domain, _, problem = (text[:at] + insert + text[at + length :]).partition("\0")
    try:
        steps(domain, problem)
    except UserError as error:
        name, line, column, _ = str(error).split(":", 3)
        assert name in "dp" and int(line) > 0 and int(column) > 0
