from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.facts import NOW, agent, fact
from worldmodel.errors import UserError
from worldmodel.memory import changes
from worldmodel.memory.facts import USER
from worldmodel.memory.standing import sources


def test_only_another_source_adds_support():
    assert changes.corroborated(fact(), fact(now=NOW + 1)).verification == "unverified"
    twice = changes.corroborated(fact(), fact(source=agent("two"), now=NOW + 1))
    assert (twice.verification, sources(twice), twice.created_at, twice.author) == ("supported", 2, NOW, agent())


def test_only_the_user_undoes_a_refutation():
    wrong = changes.refuted(fact(), USER, NOW)
    assert not changes.corroborated(wrong, fact(source=agent("two"), now=NOW + 1)).current
    assert changes.corroborated(wrong, fact(source=USER, now=NOW + 1)).settled
    with pytest.raises(UserError, match="refuted"):
        changes.accepted(wrong, USER, NOW)


def test_an_agent_can_neither_settle_a_fact_nor_unseat_a_settled_one():
    assert not changes.accepted(fact(candidate=True), agent(), NOW).settled
    assert changes.disputed(fact(source=USER), agent(), NOW).settled
    for change in (changes.rejected, changes.refuted):
        with pytest.raises(UserError, match="only they"):
            change(fact(source=USER), agent(), NOW)


def edited(start, steps):
    for name, who, when in steps:
        source = USER if who == 0 else agent(str(who))
        edit = {
            "again": lambda f, by, at: changes.corroborated(f, fact(source=by, now=at, tags=(str(at),))),
            "forget": lambda f, by, at: replace(f, forgotten=True),
            "purge": lambda f, by, at: changes.purged(f),
        }.get(name) or changes.REVIEWS[name][1]
        try:
            start = changes.revised(start, edit(start, source, NOW + when)) if start.text else start
        except UserError:
            continue
    return start if start.text else changes.purged(start)


NAMES = st.sampled_from([*["again", *changes.REVIEWS] * 3, "forget", "purge"])
STEPS = st.lists(st.tuples(NAMES, st.integers(0, 30), st.integers(-5, 5)), max_size=12)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=2, max_size=4), st.randoms(use_true_random=False))
def test_replicas_converge_in_any_order(histories, random):
    start = fact()
    copies = [edited(start, steps) for steps in histories]
    shuffled = random.sample(copies * 2, 2 * len(copies))
    assert reduce(changes.merged, copies) == reduce(changes.merged, shuffled)
