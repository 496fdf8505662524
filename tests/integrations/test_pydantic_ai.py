"""Against the real PydanticAI."""

import pytest
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    FunctionToolset,
    ModelResponse,
    TextPart,
    ToolCallPart,
)
from pydantic_ai.models.function import FunctionModel

from tests.support.loops import RULES, events, loop_in, run_example
from worldmodel.integrations.pydantic_ai import GuardedToolset, WorldModel
from worldmodel.ipc.messages.guard import AddConstraint


def calling(line):
    steps = [ToolCallPart("sh", {"line": line}, "call"), TextPart("Done.")]
    return FunctionModel(lambda messages, _: ModelResponse([steps[len(messages) > 1]]))


def renamed(tool, arguments):
    return {"command": arguments["line"]}


@pytest.fixture
def tools():
    def sh(line: str) -> str:
        toolset.ran.append(line)
        return "fine"

    toolset = FunctionToolset([sh])
    toolset.ran = []
    return toolset


def test_the_example_is_informed_guarded_and_recorded(box, monkeypatch, capsys):
    project = box.project(RULES)
    said = run_example(box, project, "pydantic_ai_agent.py", monkeypatch, capsys)
    assert said.startswith("<worldmodel>")
    assert "(pretended to run pnpm install)" in said
    assert "(pretended to run npm install)" not in said
    assert events(box, project, "reply") == [("pydantic-ai", "Installed.")]
    with loop_in(box, project) as loop:
        assert loop.memory.query("fresh install", 1)[0].source == "pydantic-ai"


def test_a_question_waits_for_the_users_approval(box, tools):
    with loop_in(box, box.project(RULES)) as loop:
        guard = WorldModel(loop, can_ask=True, describe=renamed)
        outputs = [str, DeferredToolRequests]
        agent = Agent(calling("terraform apply"), toolsets=[tools], capabilities=[guard], output_type=outputs)
        waiting = agent.run_sync("Go on.")
        assert "terraform apply" in waiting.output.metadata["call"]["reason"]
        assert tools.ran == []
        approved = DeferredToolResults(approvals={"call": True})
        agent.run_sync(message_history=waiting.all_messages(), deferred_tool_results=approved)
    assert tools.ran == ["terraform apply"]


def test_the_toolset_guards_by_itself_and_passes_on_advice(box, tools):
    project = box.project()
    with loop_in(box, project) as loop, box.client(project) as user:
        user.call(AddConstraint("Never run `make clean`.", {"severity": "advisory"}))
        result = Agent(calling("make clean"), toolsets=[GuardedToolset(tools, loop, describe=renamed)]).run_sync("Go.")
    assert tools.ran == ["make clean"]
    assert "Never run `make clean`" in str(result.all_messages())
