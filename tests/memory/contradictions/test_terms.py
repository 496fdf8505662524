import pytest

from worldmodel.memory.contradictions.terms import read_terms


def meaning(text):
    return [(term.key, term.denies) for term in read_terms(text)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("2 minutes", "120s"),
        ("1 GB", "1024MB"),
        ("a week", "seven days"),
        ("daily", "every 24 hours"),
        ("twice a day", "every 12 hours"),
        ("60/min", "1 per second"),
        ("1,000", "1k"),
        ("2pm", "14:00"),
        ("PostgreSQL", "postgres"),
        ("`make test`", "make test"),
        ("doesn’t", "does not"),
        ("needs", "required"),
        ("used", "uses"),
        ("retries", "retried"),
    ],
)
def test_spellings_of_one_thing_are_one_term(a, b):
    assert meaning(a) == meaning(b)


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("src/app.py", "path"),
        ("eu-west-2", "region"),
        ("GH_TOKEN", "variable"),
        ("GPL-3.0", "license"),
        ("npm run build", "command"),
        ("Python 3.10", "version"),
        ("customer 17", ""),
        ("go", ""),
        ("in Go", "language"),
    ],
)
def test_values_fall_into_families(text, family):
    assert read_terms(text)[-1].family == family
