import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worldmodel.errors import UserError
from worldmodel.guard.declarations import rule_from
from worldmodel.guard.prose import compile_text
from worldmodel.team.agents_md import with_rules

(WORDED,) = compile_text("Never run `npm publish`.")
DECLARED = rule_from({"rule": "Leave it to Ada's script.", "regex": "it's <!-- \\d+", "severity": "inviolable"})


def test_words_are_kept_where_they_say_the_same_and_the_rest_is_declared():
    text, added = with_rules("\ufeff# Shop\r\n", [WORDED, DECLARED])
    assert added == compile_text(text) == [WORDED, DECLARED]
    assert text.startswith("\ufeff# Shop\r\n") and "\r\n- Never run `npm publish`.\r\n" in text
    assert "\n" not in text.replace("\r\n", "")


def test_a_second_export_keeps_the_first_and_doubles_nothing():
    text = with_rules("", [DECLARED])[0] + "\nMore prose.\n"
    text, added = with_rules(text, [WORDED, DECLARED])
    assert (added, compile_text(text)) == ([WORDED], [DECLARED, WORDED])
    assert text.endswith("More prose.\n") and with_rules(text, [WORDED]) == (text, [])


def test_a_file_that_would_swallow_the_block_is_refused():
    with pytest.raises(UserError, match="left open"):
        with_rules("````\nnever closed\n", [WORDED])


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(["```", "\n", "'", '"', "<!--", "-->", "\\", ": ", "#", "é", "@a.md", "x"]), min_size=1)
)
def test_any_words_stay_words(parts):
    rule = rule_from({"rule": "No " + "".join(parts), "command": "make deploy"})
    assert [each.patterns for each in compile_text(with_rules("", [rule])[0])] == [rule.patterns]


def test_an_export_is_enforced_in_a_clone(box):
    project = box.project()
    box.cli("constraints", "add", "--path", "vendor/**", cwd=project)
    assert "Review and commit" in box.cli("constraints", "export", cwd=project)
    assert "nothing to add" in box.cli("constraints", "export", cwd=project)
    with box.agent(box.project({"AGENTS.md": (project / "AGENTS.md").read_text()})) as agent:
        assert agent.bash("echo x > vendor/a.js").decision == "deny"
