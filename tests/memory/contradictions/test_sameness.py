import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.memory.contradictions.samples import PAIRS, TEXTS, quick
from worldmodel.memory.contradictions import wording


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The API listens on 8080.", "api listens on 8080"),
        ("\ufeffWe don’t use  Postgres\r\n", "we do not use postgres"),
        ("The default branch is `main`.", "The default branch is main"),
        ("PRs need two approvals", "PRs need 2 approvals"),
        ("The cafe\u0301 is open", "The café is open"),
    ],
)
def test_spelling_does_not_make_a_new_fact(a, b):
    assert wording(a) == wording(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Pass -v", "Pass -V"),
        ("The limit is 10 MB", "The limit is 10 Mb"),
        ("Drop the user table", "Drop the users table"),
        ("A calls B", "B calls A"),
        ("The offset is -1", "The offset is 1"),
        ("We use C", "We use C++"),
        ("Call save!", "Call save"),
        ("Run git add .", "Run git add"),
        ("Python 3.1", "Python 3.10"),
        ('The separator is " "', 'The separator is "  "'),
        ('Search for "the end"', 'Search for "end"'),
        ("Write\n  a: 1", "Write\na: 1"),
        ("Set x > 1", "Set x < 1"),
        ("The branch is Main", "The branch is main"),
        ("端口是80", "端口是81"),
    ],
)
def test_different_facts_are_never_merged(a, b):
    assert wording(a) != wording(b)


def test_only_labelled_duplicates_are_merged():
    assert {pair["label"] for pair in PAIRS if wording(pair["a"]) == wording(pair["b"])} == {"duplicate"}


@quick
@given(st.sampled_from(TEXTS), st.text(min_size=1).filter(lambda word: word.strip().lower() not in ("", "the")))
def test_any_added_word_makes_a_new_fact(text, word):
    assert wording(f"{text} {word} x") != wording(f"{text} x")
