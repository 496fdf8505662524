from tests.support.judging import stops
from worldmodel.guard.actions import UseTool
from worldmodel.guard.matchers.tool import ToolPattern


def test_names_and_globs():
    assert stops(ToolPattern("github", "merge-*"), UseTool("GitHub", "merge_pull_request"))
    assert stops(ToolPattern("slack"), UseTool("claude_ai_Slack", "send"))
    assert not stops(ToolPattern("git"), UseTool("github", "merge"))
    assert not stops(ToolPattern("github", unless=("get_*",)), UseTool("github", "get_issue"))


def test_arguments():
    pattern = ToolPattern(tool="query", arguments="(?i)drop table")
    assert stops(pattern, UseTool("db", "query", {"sql": "DROP TABLE a"}))
    assert not stops(pattern, UseTool("db", "query", {"sql": "SELECT 1"}))
