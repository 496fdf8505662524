import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.runtimes.wiring.json_edit import JsonDocument
from worldmodel.runtimes.wiring.wires import JsonItem, JsonMember, OwnFile, TomlTable

FILE = Path("unused")
OURS = {"hooks": [{"type": "mcp_tool", "server": "worldmodel"}]}
HOOK = JsonItem(FILE, ("hooks", "PreToolUse"), OURS)
SERVER = JsonMember(FILE, ("mcpServers", "worldmodel"), {"command": "python"})
TABLE = TomlTable(FILE, ("mcp_servers", "worldmodel"), {"command": "python", "args": ["-I"]})

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), values, min_size=1, max_size=3), st.sampled_from([None, 2, 4, "\t"]), st.booleans())
def test_adding_and_removing_restores_every_byte(settings, indent, crlf):
    theirs = {"hooks": {"PreToolUse": [{"hooks": [{"command": "lint"}]}]}, "other": settings}
    before = json.dumps(theirs, indent=indent, ensure_ascii=False).replace("\n", "\r\n" if crlf else "\n")
    after = SERVER.add(HOOK.add(before))
    theirs["hooks"]["PreToolUse"].append(OURS)
    assert json.loads(after) == theirs | {"mcpServers": {"worldmodel": {"command": "python"}}}
    assert JsonDocument(after).get(["other"]) == settings
    assert SERVER.add(HOOK.add(after)) == after
    assert HOOK.remove(SERVER.remove(after)) == before


@pytest.mark.parametrize(
    "before",
    [
        '\ufeff{\r\n  "a": 1 // why\r\n}\r\n',
        "// mine\n{\n  /* keep */ a: 'b',\n  hooks: {PreToolUse: [\n      {x: 1}, // first\n    ]},\n}\n// end",
        "{\n  // nothing yet\n}\n",
        "",
    ],
)
def test_comments_and_trailing_commas_survive(before):
    after = HOOK.add(before)
    assert JsonDocument(after).get(HOOK.path)[-1] == OURS
    assert HOOK.remove(after) == before


@pytest.mark.parametrize("text", ['{"a": 1', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": 3}}', "{a}", "{}{}"])
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(ValueError):
        HOOK.add(text)


def test_a_handler_that_the_user_put_in_our_group_stays():
    mine = {"command": "/home/me/worldmodel/lint.sh"}
    text = json.dumps({"hooks": {"PreToolUse": [{"hooks": [*OURS["hooks"], mine]}]}})
    assert HOOK.add(text) == text
    assert json.loads(HOOK.remove(text)) == {"hooks": {"PreToolUse": [{"hooks": [mine]}]}}


@pytest.mark.parametrize(
    "before",
    [
        "",
        '# mine\nmodel = "x"  # why',
        '\ufeff[mcp_servers.other]\r\ncommand = "x"\r\n\r\n# last\r\n[tui]\r\n',
        'mcp_servers.other.command = "x"\n',
    ],
)
def test_toml_keeps_its_bytes(before):
    after = TABLE.add(before)
    assert tomllib.loads(after.lstrip("\ufeff"))["mcp_servers"]["worldmodel"] == TABLE.value
    assert TABLE.add(after) == after
    assert TABLE.remove(after) == before


def test_toml_that_the_user_went_on_editing_keeps_their_part():
    theirs = '\n# about the tui\n[tui]\ntheme = "dark"\n'
    edited = TABLE.add("a = 1\n").replace('"python"', '"old"\nstartup_timeout_sec = 30') + theirs
    updated = TABLE.add(edited)
    assert tomllib.loads(updated)["mcp_servers"]["worldmodel"] == {**TABLE.value, "startup_timeout_sec": 30}
    assert tomllib.loads(removed := TABLE.remove(updated)) == {"a": 1, "tui": {"theme": "dark"}}
    assert "# about the tui" in removed


def test_an_inline_table_of_servers_stays_valid():
    after = TABLE.add('mcp_servers = { other = { command = "x" } }\n')
    assert set(tomllib.loads(after)["mcp_servers"]) == {"other", "worldmodel"}
    assert set(tomllib.loads(TABLE.remove(after))["mcp_servers"]) == {"other"}


def test_a_users_file_of_the_same_name_is_never_replaced_or_removed():
    wire = OwnFile(FILE, "worldmodel")
    assert wire.remove("mine") == "mine"
    with pytest.raises(ValueError):
        wire.add("mine")
