import re
from pathlib import Path

import pytest

from tests.support.judging import constraint, violations
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Rule
from worldmodel.guard.declarations import read_fence, read_front_matter, rule_from
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.tool import ToolPattern


@pytest.mark.parametrize(
    ("fence", "stopped", "passed"),
    [
        (
            "command: git push --force\nexcept: git push --force-with-lease",
            "git push -f",
            "git push --force-with-lease",
        ),
        ("Commands:\r\n  - npm\r\n  - yarn\r\n", "yarn", "pnpm"),
        ("command: git commit\nwithout-flag: -s  # the DCO", "git commit", "git commit -s"),
        ("message_format: ^(feat|fix): ", "git commit -m a", "git commit -m 'fix: a'"),
        ("path: [*.lock, *.{a,b}]\nexcept: x.b", "echo > y.b", "echo > x.b"),
        ("path: .env\noperations: read, change", "cat .env", "echo > .env"),
        ("content: print()\nfile_pattern: *.py", "echo 'print(1)' > a.py", "echo 'print(1)' > a.js"),
        ("content: # noqa", "echo 'a  # noqa' > a.py", "echo a > a.py"),
        ("regex: 'TODO\\b'", "echo TODO > a.py", "echo TODOS > a.py"),
        ("dependency: any\nruntime_only: yes", "npm i a", "npm i -D a"),
        ("dependency: any\nfiles: core/", "cd core && npm i a", "cd web && npm i a"),
        ("dependency: any\nfiles: /package.json", "npm i a", "npm i a --workspace web"),
        ("dependency: a\nfiles: packages/core/", "pnpm add a --filter ./packages/core", "pnpm add a --filter web"),
        ("dependency: a\nfiles: core/", "echo a > core/requirements.txt", "echo a > web/requirements.txt"),
        (
            "import: node:fs\nfiles: ui/",
            "echo 'import a from \"node:fs\"' > ui/a.ts",
            "echo 'import \"./fs\"' > ui/a.ts",
        ),
        ("command: bv\nwithout_flag: --robot-*", "bv --all", "bv --robot-plan"),
        ("command: gh pr comment\nmessage_format: agent", "gh pr comment -b Done", "gh pr comment -b 'An agent: done'"),
        ("pattern: fmt.Println($A)", "echo 'func f() { fmt.Println(1) }' > a.go", "echo 'func f() { g(1) }' > a.go"),
        ("run: make test\nbefore: git push", "echo > a.py; git push", "echo > a.py; make test && git push"),
    ],
)
def test_a_fence(fence, stopped, passed):
    (line,) = read_fence(fence)
    assert line.status == "enforced", line.why
    assert violations([constraint(*line.rule.patterns)], stopped)
    assert not violations([constraint(*line.rule.patterns)], passed)


def test_words_and_strength():
    rule = rule_from({"command": ["npm"], "severity": "Warning", "ask": True, "instead": "pnpm"})
    assert (rule.text, rule.severity, rule.asks, rule.instead) == ("Ask before running npm.", "advisory", True, "pnpm")


@pytest.mark.parametrize(("name", "server", "tool"), [("mcp__a__b_*", "a", "b_*"), ("a/b", "a", "b"), ("b", "*", "b")])
def test_tool_names(name, server, tool):
    assert rule_from({"tool": name}).patterns == (ToolPattern(server, tool),)


@pytest.mark.parametrize(
    ("mapping", "why"),
    [
        ({"comand": "a"}, "did you mean `command`"),
        ({"command": "a && b"}, "not one simple command"),
        ({"command": "a", "severity": "fatal"}, "severity"),
        ({"command": "a", "by_hand": True}, "needs `path`"),
        ({"command": None}, "no value"),
        ({"regex": "("}, "("),
        ({"message": "(?<=a)"}, "RE2"),
        ({"run": "make"}, "moment"),
        ({"rule": "be nice"}, "nothing to match"),
    ],
)
def test_a_fault_is_named(mapping, why):
    with pytest.raises(UserError, match=re.escape(why)):
        rule_from(mapping)


def test_one_bad_declaration_leaves_the_others():
    lines = read_fence("- command: a\n- comand: b\n- [c]\n- path: d", 7)
    assert [(line.number, line.status) for line in lines] == [
        (7, s) for s in ("enforced", "broken", "broken", "enforced")
    ]
    assert "YAML" in read_fence("- [a\nb")[0].why


def test_a_declaration_with_nothing_to_match_is_read_as_prose():
    declared = [{"rule": "no-log", "description": "Never log", "severity": "info", "file_pattern": "*.ts"}]
    (line,) = read_front_matter(declared, 2, lambda text: [Rule(text=text, patterns=(ContentPattern(value="log"),))])
    assert line.rule == Rule(
        text="Never log", patterns=(ContentPattern(value="log", paths=("*.ts",)),), severity="advisory"
    )


def test_the_examples_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/declarations.md").read_text()
    lines = [line for fence in re.findall(r"```constraint\n(.*?)```", page, re.DOTALL) for line in read_fence(fence)]
    assert lines
    assert [line.why for line in lines if line.status != "enforced"] == []
