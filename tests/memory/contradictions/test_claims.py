import pytest

from worldmodel.memory.contradictions.claims import Room, read_claims


def test_a_claim_has_a_subject_qualifiers_and_a_value():
    (claim,) = read_claims("The gateway listens on 8080 in production because 80 is taken")
    assert claim.subject == {"gateway"}
    assert claim.topic == {"gateway", "production"}
    assert [value.text for value in claim.values] == ["8080"]
    assert not claim.denied


def test_a_short_second_clause_takes_the_first_one_s_topic():
    first, second = read_claims("Invoices are rendered with Django, never Flask")
    assert (second.topic, second.denied) == (first.topic, True)


def test_two_denials_affirm():
    (claim,) = read_claims("Tracing is not disabled")
    assert not claim.denied


def test_a_change_names_what_was_given_up():
    (claim,) = read_claims("We moved billing from MySQL to Postgres in March")
    assert [term.text for term in claim.former] == ["MySQL"]
    assert [term.text for term in claim.values] == ["Postgres"]


@pytest.mark.parametrize(
    ("text", "room"),
    [
        ("The SDK supports Python", Room.MANY),
        ("The importer reads CSV", Room.AMOUNT),
        ("The importer uses Postgres", Room.FAMILY),
        ("Sessions are stored in Foo", Room.ONE),
    ],
)
def test_the_verb_decides_how_many_values_fit(text, room):
    assert read_claims(text)[0].room is room


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Is the port 80?",
        "The port is probably 80",
        "The port was 80",
        "The job failed on Monday",
        "It listens on 80",
        "Defaults to 80",
        "Cannot be None",
        "A prompt that returns a float",
        "def f() -> int",
    ],
)
def test_questions_guesses_events_and_fragments_claim_nothing(text):
    assert read_claims(text) == ()
