import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldmodel.memory.resolution import Side, Strategy, resolve

OLD_AND_SURE = Side(confidence=0.9, decayed_confidence=0.3, sources=3, observed_at=100)
NEW_AND_UNSURE = Side(confidence=0.6, decayed_confidence=0.6, sources=1, observed_at=200)


@pytest.mark.parametrize(
    ("strategy", "winner"),
    [
        (Strategy.KEEP_HIGHER_CONFIDENCE, "a"),
        (Strategy.KEEP_HIGHER_CONFIDENCE_DECAYED, "b"),
        (Strategy.KEEP_MOST_RECENT, "b"),
        (Strategy.KEEP_MOST_SOURCES, "a"),
        (Strategy.SUPERSEDE_A, "b"),
        (Strategy.SUPERSEDE_B, "a"),
        (Strategy.MANUAL, None),
        (Strategy.AUTO, "a"),
    ],
)
def test_each_strategy_follows_its_own_measure(strategy, winner):
    assert resolve(OLD_AND_SURE, NEW_AND_UNSURE, strategy).winner == winner


def test_auto_lets_no_weight_of_evidence_beat_a_settled_fact():
    settled = Side(0.1, 0.01, sources=1, observed_at=0, settled=True)
    assert resolve(Side(1, 1, sources=50, observed_at=900), settled).winner == "b"


def test_auto_takes_the_later_of_two_settled_facts():
    assert resolve(Side(1, 1, 9, 100, settled=True), Side(0.8, 0.8, 1, 101, settled=True)).winner == "b"


def test_auto_leaves_a_close_call_to_the_user():
    resolution = resolve(Side(0.7, 0.66, 1, 100), Side(0.7, 0.7, 1, 200))
    assert resolution.winner is None
    assert "0.66 and 0.70" in resolution.reason


sides = st.builds(Side, st.floats(0, 1), st.floats(0, 1), st.integers(0, 4), st.integers(0, 3), st.booleans())


@settings(derandomize=True, deadline=None, database=None)
@given(sides, sides, st.sampled_from([each for each in Strategy if not each.startswith("supersede")]))
def test_the_order_of_the_facts_never_decides(a, b, strategy):
    swapped = {"a": "b", "b": "a", None: None}
    assert resolve(b, a, strategy).winner == swapped[resolve(a, b, strategy).winner]
