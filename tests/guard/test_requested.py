import pytest

from tests.support.judging import ROOT, constraint, violations
from worldmodel.guard.actions import UseTool, Write
from worldmodel.guard.matchers.command import CommandPattern, command_pattern
from worldmodel.guard.matchers.dependency import DependencyPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.matchers.tool import ToolPattern
from worldmodel.guard.requested import was_requested

GIT = [command_pattern("git commit"), command_pattern("git push")]
CASES = [
    (
        GIT,
        "git commit -m a",
        [
            "commit this and push",
            "Fix it, then commit.",
            "Can you commit that?",
            "make a commit",
            "lgtm, commit",
            "Commit, but don’t push",
            "Don't push. Just commit.",
            "run `git commit`",
            "go ahead and commit",
        ],
        [
            "",
            "don't commit",
            "do not push or commit",
            "should I commit?",
            "did you commit",
            "fix the commit hook",
            'the doc has "now, commit it" in it',
            "> commit this",
            "```\ncommit\n```",
            "I'll commit it myself",
            "run the tests before you commit",
            "revert the last commit",
            "commit abc1234 broke the build",
        ],
    ),
    (GIT, "git commit -m a && git push", ["commit and push"], ["commit this", "commit without pushing"]),
    (GIT, "git push -f", ["force-push it", "please force push", "run git push -f"], ["push it"]),
    (GIT, "git commit --amend", ["amend the commit"], ["commit it"]),
    ([CommandPattern("git", ("push",), branches=("main",))], "git push o main", ["push to main"], ["push it"]),
    (
        [command_pattern("gh pr create")],
        "gh pr create --fill",
        ["open a PR", "Create a pull request"],
        ["review the PR"],
    ),
    ([command_pattern("npm run build")], "npm run build", ["run the build", "build it"], ["the build is slow"]),
    (
        [PathPattern(("CHANGELOG.md", ".github/workflows/"))],
        Write(f"{ROOT}/CHANGELOG.md", "a"),
        ["update the changelog", "add a line to CHANGELOG.md.", "in CHANGELOG.md, fix the date"],
        ["read CHANGELOG.md and fix the bug", "fix the bug, don't touch the changelog", "update the readme"],
    ),
    (
        [PathPattern((".github/workflows/",))],
        Write(f"{ROOT}/.github/workflows/ci.yml"),
        ["fix the CI workflow"],
        ["fix it"],
    ),
    ([DependencyPattern()], "npm i zod@3", ["add zod", "validate it using zod"], ["add validation", "don't use zod"]),
    ([DependencyPattern()], "npm i zod ky", ["install zod and ky"], ["install zod"]),
    ([ToolPattern("github")], UseTool("github", "create_issue"), ["open an issue for it"], ["read the issue"]),
]


@pytest.mark.parametrize(("patterns", "call", "asking", "not_asking"), CASES)
def test_a_prompt_covers_only_what_it_asks_for(patterns, call, asking, not_asking):
    (violation,) = violations([constraint(*patterns, asks=True)], call)
    assert [prompt for prompt in asking if not was_requested(prompt, violation)] == []
    assert [prompt for prompt in not_asking if was_requested(prompt, violation)] == []
