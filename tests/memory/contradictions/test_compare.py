import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.memory.contradictions.samples import PAIRS, near_pairs, quick, sentences
from worldmodel.memory.contradictions import conflict


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("The API listens on 8080", "the API's port is 9090", "one says '8080' where the other says '9090'"),
        (
            "Logs are kept for 30 days",
            "Logs are deleted after a week",
            "one says '30 days' where the other says 'a week'",
        ),
        ("Use uv not pip", "Use pip", "one says 'uv' where the other says 'pip'"),
        ("We use npm", "The package manager is pnpm", "one says 'npm' where the other says 'pnpm'"),
        ("The ORM is SQLAlchemy", "The ORM is Tortoise", "one says 'SQLAlchemy' where the other says 'Tortoise'"),
        ("Priya owns billing", "Billing is owned by Tomas", "one says 'Priya' where the other says 'Tomas'"),
        ("In staging, tracing is on", "Tracing is disabled in staging", "one denies what the other states"),
        ("Jobs are retried 3 times", "Jobs are never retried", "one denies what the other states"),
        ("Set A_TOKEN", "A_TOKEN was renamed to B_TOKEN", "one relies on 'A_TOKEN', which the other says was given up"),
    ],
)
def test_a_conflict_comes_with_its_reason(a, b, reason):
    assert conflict(a, b) == reason


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The API listens on 8080", "The admin UI listens on 9090"),
        ("The API listens on 8080 locally", "The API listens on 443 in production"),
        ("The CLI supports Linux", "The CLI supports macOS"),
        ("We use Python", "We use Go"),
        ("The minimum pool size is 2", "The maximum pool size is 20"),
        ("The timeout is 2 minutes", "The timeout is 120s"),
        ("The app needs Python 3.9 or later", "The app runs on Python 3.12"),
        ("The gateway retries uploads", "Uploads do not retry the gateway"),
        ("Docker is not required", "We use Docker"),
        ("We moved from Flask to Django", "We use Django, not Flask"),
        ("Note about widget 17", "Note about widget 18"),
    ],
)
def test_near_misses_are_compatible(a, b):
    assert conflict(a, b) is None


@pytest.mark.parametrize(
    "spelling",
    [
        "THE TIMEOUT IS 30 SECONDS",
        "\ufeffThe timeout is 30s.\r\n",
        "- The  timeout\u00a0is **30 seconds**",
        "Timeout: 30s",
    ],
)
def test_how_a_fact_is_typed_does_not_matter(spelling):
    assert conflict(spelling, "The timeout is one minute")
    assert not conflict(spelling, "The timeout is 30 seconds")


def test_labelled_pairs_keep_their_recall_and_precision():
    flagged = [pair["label"] for pair in PAIRS if conflict(pair["a"], pair["b"])]
    found = flagged.count("contradicts")
    assert found / sum(pair["label"] == "contradicts" for pair in PAIRS) >= 0.68
    assert found / len(flagged) >= 0.98


@quick
@given(near_pairs())
def test_order_does_not_matter(pair):
    assert bool(conflict(*pair)) == bool(conflict(*reversed(pair)))


@quick
@given(sentences | st.text())
def test_no_text_conflicts_with_itself(text):
    assert conflict(text, text) is None
