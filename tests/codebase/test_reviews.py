"""Review comments, from a stand-in for `gh` that prints and exits as version 2.102 does."""

import json
import os
import sys

import pytest

from tests.support.box import git
from worldmodel.codebase.github import Comment, fetch_comments, split_repository
from worldmodel.codebase.reviews import rules_in
from worldmodel.errors import UserError

GH = """#!{python} -IS
import json, sys
pages = json.load(open(__file__ + ".json"))
page = pages[int(sys.argv[2].rpartition("page=")[2]) - 1]
if isinstance(page, dict):
    print(page["error"], file=sys.stderr)
    sys.exit(page["exit"])
print(json.dumps(page))
"""
RATE_LIMITED = {"error": "gh: API rate limit exceeded for user ID 1. (HTTP 403)", "exit": 1}


def install_gh(folder, *pages):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "gh").write_text(GH.format(python=sys.executable))
    (folder / "gh").chmod(0o755)
    (folder / "gh.json").write_text(json.dumps(pages))
    return f"{folder}{os.pathsep}"


def comment(body, association="MEMBER", kind="User"):
    user = {"login": "reviewer", "type": kind}
    return {"body": body, "user": user, "author_association": association, "html_url": "https://example.com/1"}


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    async def run(*pages):
        monkeypatch.setenv("PATH", install_gh(tmp_path, *pages) + os.environ["PATH"])
        comments, note = await fetch_comments("github.com", "o/r", 1000)
        return len(comments), note

    return run


@pytest.mark.anyio
async def test_pages_are_read_until_one_is_short_or_refused(fetch):
    full = [comment("Fine.")] * 100
    assert await fetch([]) == (0, "")
    assert await fetch(full, full, full[:1]) == (201, "")
    count, note = await fetch(full, RATE_LIMITED)
    assert count == 100
    assert "rate limit" in note


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("page", "message"),
    [
        (RATE_LIMITED, "rate limit"),
        ({"error": "To get started with GitHub CLI, please run:  gh auth login", "exit": 4}, "not logged in"),
        ({"error": "gh: Not Found (HTTP 404)", "exit": 1}, "Not Found"),
        ("text", "did not give a list"),
    ],
)
async def test_a_failure_names_its_cause(fetch, page, message):
    with pytest.raises(UserError, match=message):
        await fetch(page)


@pytest.mark.parametrize("written", ["", "name", "-x/y", "o/..", "o/r?x=1", "/srv/git/o/r"])
def test_what_is_no_repository_is_refused(written):
    with pytest.raises(UserError, match="owner/name"):
        split_repository(written)


def test_only_standing_rules_are_taken():
    bodies = [
        "nit: never use `eval()`.",
        "Don't use `console.log` here.",
        "Don't use `console.log` here.",
        "Do not call `close()` here.",
        "> Never use `exec()`.\n\nWhy not?",
        "```suggestion\n# Never use `open()`.\n```",
        "LGTM",
    ]
    found = rules_in([Comment(body) for body in bodies])
    assert [(rule.text, len(credits)) for rule, credits in found] == [(bodies[1], 2), ("never use `eval()`.", 1)]


def test_reviews_become_proposals_and_a_rule_can_be_promoted(own_box):
    box = own_box
    page = [
        comment("Never use `console.log`."),
        comment("Never run `git status`.", association="NONE"),
        comment("Never use `eval()`.", kind="Bot"),
    ]
    box.env["PATH"] = install_gh(box.root / "bin", page) + box.env["PATH"]
    project, other, third = box.project({"AGENTS.md": "- Never run `npm publish`."}), box.project(), box.project()
    git(project, "remote", "add", "origin", "git@github.com:o/r.git")
    found = box.json("reviews", cwd=project)
    assert (found["repository"], found["comments"], found["untrusted"]) == ("o/r", 3, 2)
    assert [(each["text"], each["status"]) for each in found["proposals"]] == [("Never use `console.log`.", "waiting")]
    git(third, "remote", "add", "origin", "https://elsewhere.example/o/r")
    assert "Only the user" in box.run("reviews", cwd=third).stderr

    rule = box.json("constraints", "list", cwd=project)["constraints"][0]["id"]
    with box.agent(other) as in_other, box.agent(third) as in_third:
        box.cli("promote", rule, other, cwd=project)
        assert [agent.bash("npm publish").decision for agent in (in_other, in_third)] == ["deny", "pass"]
        assert "already in" in box.cli("promote", rule, other, cwd=project)
        box.cli("promote", rule, cwd=project)
        assert in_third.bash("npm publish").decision == "deny"
