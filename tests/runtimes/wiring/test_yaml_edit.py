import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from worldmodel.runtimes.wiring.wires import YamlEntry

SERVER = {"command": "/a b/python", "args": ["-c", "x: y # z"]}
WIRES = [
    YamlEntry(Path("unused"), ("plugins", "enabled", "worldmodel-guard"), listed=True),
    YamlEntry(Path("unused"), ("mcp_servers", "worldmodel"), SERVER),
]


def load(text):
    return YAML(typ="safe", pure=True).load(text)


def dump(data, flow=False):
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = flow
    yaml.dump(data, stream)
    return stream.getvalue()


def added(text):
    for wire in WIRES:
        text = wire.add(text)
    assert "worldmodel-guard" in load(text)["plugins"]["enabled"]
    assert SERVER.items() <= load(text)["mcp_servers"]["worldmodel"].items()
    assert [wire.add(text) for wire in WIRES] == [text, text]
    return text


def removed(text):
    for wire in WIRES:
        text = wire.remove(text)
    return text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n",
        "\ufeffmodel: x   # why\n\n\n# the end\n",
        "plugins:  # mine\n    # first\n    enabled:\n    - a  # one\n\n# next\nmcp_servers:\n    b: {command: c}\n",
        "plugins:\n  enabled: [a, 'b']\n  disabled: []\nprompt: |\n  text\n  # not a comment\n",
        "---\nbase: &base {a: 1}\nmcp_servers: {other: *base}\n",
    ],
)
def test_adding_and_removing_restores_every_byte(text, newline):
    text = text.replace("\n", newline)
    assert removed(added(text)) == text


@pytest.mark.parametrize(
    "text",
    ["a: 1", "plugins:\nmcp_servers:\na: 1\n", "plugins: {enabled: []}\nmcp_servers: {}\na: 1\n", "plugins: ~\na: 1\n"],
)
def test_empty_sections_are_filled(text):
    assert load(removed(added(text))) == {"a": 1}


def test_what_the_user_added_to_our_entry_survives_an_update():
    text = added("mcp_servers:\n  worldmodel:\n    command: old\n    args:\n      - old\n    # why\n    timeout: 5\n")
    assert text.count("old") == 0
    assert "    # why\n    timeout: 5\n" in text


@pytest.mark.parametrize(
    "text", ["a: [", "- a\n", "plugins: 3\n", "plugins: &shared\n  enabled: [a]\n", "a: 1\n---\nb: 2\n"]
)
def test_what_cannot_be_edited_safely_is_refused(text):
    with pytest.raises(ValueError, match=r"YAML|kind of value|anchor"):
        WIRES[0].add(text)


names = st.sampled_from(["a", "b c", "d: e", "# f"])


@settings(max_examples=25)
@given(
    st.lists(names, min_size=1, max_size=3),
    st.dictionaries(names, st.lists(names, max_size=2), min_size=1),
    st.sampled_from([True, False, None]),
)
def test_our_entries_go_even_after_the_agent_has_rewritten_the_file(enabled, servers, flow):
    theirs = {"plugins": {"enabled": enabled}, "mcp_servers": servers}
    assert load(removed(dump(load(added(dump(theirs))), flow))) == theirs
