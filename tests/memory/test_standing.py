import pytest

from tests.support.facts import NOW, agent, fact
from worldmodel.belief.credibility import TrackRecord
from worldmodel.memory.changes import corroborated
from worldmodel.memory.dates import DAY
from worldmodel.memory.facts import USER, Evidence
from worldmodel.memory.standing import MemorySettings, Standing


def after(days, **settings):
    return Standing(NOW + days * DAY, MemorySettings(**settings))


@pytest.mark.parametrize(
    ("fields", "days"),
    [
        ({}, 90),
        ({"layer": "session"}, 14),
        ({"evidence": (Evidence("test", "test_cache"),)}, 180),
        ({"evidence": (Evidence("commit", "3f78685"),)}, 365),
        ({"kind": "bug_fix"}, 365),
        ({"source": USER}, 730),
    ],
)
def test_confidence_halves_by_the_type_of_evidence(fields, days):
    said = fact(**fields)
    assert after(days).confidence(said) == pytest.approx(after(0).confidence(said) / 2)


def test_half_lives_are_settings():
    assert after(10, half_life_days={"other": 10}).confidence(fact()) == pytest.approx(0.35)


def test_a_doubtful_word_is_not_rounded_up():
    assert after(0).confidence(fact(confidence=0.3)) == 0.3


def test_a_poor_record_lowers_an_agents_word():
    assert Standing(NOW, records={"codex": TrackRecord(wrong=5)}).confidence(fact()) == pytest.approx(0.6)


def test_corroborated_facts_last_longer_and_settled_ones_for_ever():
    twice = corroborated(fact(), fact(source=agent("two")))
    assert [after(days).should_retire(fact()) for days in (160, 170)] == [False, True]
    assert [after(days).should_retire(twice) for days in (270, 280)] == [False, True]
    assert not after(99_999).should_retire(fact(source=USER))


@pytest.mark.parametrize(("layer", "days"), [("session", 7), ("user", 90)])
def test_unsettled_facts_expire_by_layer(layer, days):
    assert after(days - 1).holds(fact(layer=layer))
    assert not after(days).holds(fact(layer=layer))
    assert after(days).labels(fact(layer=layer)) == ("expired",)
    assert after(9999).holds(fact(layer=layer, source=USER))
