import pytest

from tests.support.facts import NOW, fact
from worldmodel.errors import UserError
from worldmodel.memory.drafts import MAX_TEXT, fingerprint, original_of
from worldmodel.memory.facts import Evidence


def repeats(new, old):
    return fingerprint(new) == fingerprint(old) and original_of(new, [old]) is old


def test_spelling_makes_no_new_fact():
    assert repeats(fact("the cache is  warmed at noon."), fact())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"files": ("a.py",)}, {"files": ("b.py",)}),
        ({"key": "a"}, {"key": "b"}),
        ({"kind": "hypothesis"}, {}),
        ({"layer": "user"}, {}),
        ({"valid_until": NOW - 1}, {}),
        ({"kind": "turn", "session": "a"}, {"kind": "turn", "session": "b"}),
        ({"kind": "outcome", "observed_at": 1.0}, {"kind": "outcome", "observed_at": 2.0}),
    ],
)
def test_the_same_words_can_be_different_facts(one, other):
    assert not repeats(fact(**one), fact(**other))


def test_every_text_in_a_fact_is_redacted():
    leak = "TOKEN=hunter2"
    said = fact(leak, key=leak, session=leak, tags=(leak,), files=(leak,), evidence=(Evidence("note", leak),))
    assert "hunter2" not in repr(said)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "x" * (MAX_TEXT + 1)},
        {"text": " <private>all</private>\0"},
        {"tags": ("x",) * 51},
        {"key": "x" * 501},
        {"valid_from": 2.0, "valid_until": 1.0},
    ],
)
def test_what_makes_no_sense_is_refused(fields):
    with pytest.raises(UserError):
        fact(**fields)
