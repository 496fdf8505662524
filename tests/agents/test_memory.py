"""A fact recorded in one real agent reaches the model in the other, and again after a compaction."""

from itertools import pairwise

import pytest

from tests.support.agents import call, claude, codex

FACT = "Staging is rebuilt by the heron job every night"
FULL = 990_000
"""Reported as the tokens in use, this makes either program compact."""


def record_in_claude(box, project):
    claude(box, project, [call("mcp__worldmodel__record_fact", {"text": FACT})])


def record_in_codex(box, project):
    codex(box, project, [call("record_fact", {"text": FACT}, namespace="mcp__worldmodel")])


def compact_in_claude(box, project):
    first = call("Bash", {"command": "true"})
    return claude(box, project, [first, first, first | {"tokens": FULL}, {"text": "A summary."}])


def compact_in_codex(box, project):
    steps = [call("exec_command", {"cmd": "true"}, tokens=FULL)]
    return codex(box, project, steps, settings=["model_auto_compact_token_limit=50000"])


@pytest.mark.parametrize(
    ("recorder", "record", "compact"),
    [("claude-code", record_in_claude, compact_in_codex), ("codex", record_in_codex, compact_in_claude)],
)
def test_a_fact_crosses_agents_and_compactions(own_box, recorder, record, compact):
    for runtime in ("claude-code", "codex"):
        own_box.cli("install", runtime)
    project = own_box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n"})
    record(own_box, project)
    conversation = compact(own_box, project)
    assert conversation.saw(f"{FACT} (fact, from {recorder}", request=0)
    assert conversation.saw(FACT) and conversation.saw("not `npm`. (AGENTS.md:1)")
    assert conversation.told(0) == "", "the conversation was not compacted"
    with own_box.mcp(project, "memory") as server:
        assert server.call("get_compaction_audit")["compactions"][0]["audit"]["facts_injected"] == 1


def test_a_memory_write_leaves_the_start_of_the_request_as_it_was(own_box):
    """A model's prompt cache holds only while each request begins as the last one did."""
    own_box.cli("install", "codex")
    steps = [call("record_fact", {"text": FACT}, namespace="mcp__worldmodel"), call("exec_command", {"cmd": "true"})]
    requests = codex(own_box, own_box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}), steps).requests
    assert len(requests) == 3
    for earlier, later in pairwise(requests):
        assert later["tools"] == earlier["tools"]
        assert later["input"][: len(earlier["input"])] == earlier["input"]
