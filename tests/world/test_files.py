import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.world.worlds import LIBRARY, MIGRATION, world
from worldmodel.errors import UserError
from worldmodel.world.engine.statements import read_effect, spell
from worldmodel.world.files import load_world, parse_world

YAML = """
relations: [alice owns book]
entities:
  alice: {type: person, friendly: true}
  bob: {type: person, friendly: false}
  carol: {type: person}
  book: {type: item}
operators:
  give:
    parameters: {from: person, to: person}
    when:
      - ?from owns book
      - ?from != ?to
    then:
      - not ?from owns book
      - ?to owns book
"""


def test_the_formats_agree():
    expected = world(LIBRARY)
    assert parse_world(YAML, "w.YML").definition == expected.definition
    assert parse_world(expected.to_json().decode(), "w.json").definition == expected.definition


def test_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "w.toml"
    path.write_text(MIGRATION.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_world(path).definition == load_world(MIGRATION).definition


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"alice owns book"', '"alice owns bok"', "world.toml:2: relations: .*no entity 'bok'; did you mean 'book'"),
        ('to = "person"', 'to = "persn"', ":8: operators.give: .*no type 'persn'"),
        ('"?from != ?to"', '"?from likes"', r":10: operators.give: '\?from likes': expected a condition"),
        ('"?from != ?to"', '"?from != ?other"', r"operators.give: nothing says what \?other is"),
        ('"?to owns book"', '"?who owns book"', r"operators.give: .*\?who, which no parameter"),
        ('"?to owns book"', '"?to.mail = a.b"', r':11: .*for text, write "a.b"'),
        ('"?to owns book"', '"?to.type = item"', "type is fixed"),
        ("when =", "whn =", r":8: .*unknown field `whn` - at `\$.operators.give`"),
        ("friendly = false", "friendly = [1]", r":5: .*got `array` - at `\$.entities.bob"),
        ("friendly = false", "friendly = nan", ":5: entities.bob.friendly: a number must be finite"),
        ("[entities]", "[entitys]", ":3: .*unknown field `entitys`"),
        ("[entities]", "[entities", "world.toml: .*line 3"),
        ("[entities]", '[types]\na = "b"\nb = "a"\n[entities]', "types.a: the types form a circle: a -> b -> a"),
        ("then =", "outcomes.x.probability = 0.5\nthen =", "add up to 0.5, not 1"),
        ("[entities]", "heuristic = 3\n[entities]", ":3: Expected `str`"),
    ],
)
def test_errors_give_the_place_and_the_cause(old, new, message):
    with pytest.raises(UserError, match=message):
        world(LIBRARY.replace(old, new))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("a: [1", "w.yaml", "w.yaml: .*line 1"),
        ("goal: []\ngoal: []", "w.yaml", "duplicate key"),
        ("", "w.yaml", "Expected `object`"),
        ("[" * 100_000, "w.json", "nested too deeply"),
        ("", "w.txt", "ends in one of"),
    ],
    ids=range(5),
)
def test_unreadable_files(text, name, message):
    with pytest.raises(UserError, match=message):
        parse_world(text, name)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text() | st.integers() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False))
def test_any_name_and_value_can_be_spelled(name, value):
    target = read_effect(f"{spell(name)}.p = {spell(value)}").target
    assert (target, type(target.subject), type(target.value)) == ((".p", name, value), str, type(value))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(["not", "?x", "?x.n", "bob", "bob.n", "is", "==", "+=", "<", "1", '"', "?", "create", "."]),
        max_size=4,
    )
)
def test_any_statement_is_read_or_refused(words):
    library = world(LIBRARY)
    for use in (library.find, library.edit):
        try:
            use(" ".join(words))
        except UserError as error:
            assert str(error)
