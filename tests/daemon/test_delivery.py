import json

import pytest

from tests.support.box import eventually
from worldmodel.ipc.messages.daemon import GetEvents

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}
ADVICE = {"AGENTS.md": "- Prefer `rg` over `grep`.\n"}


def sender(box, runtime, project, **common):
    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": project.name, "cwd": str(project), **common, **fields}
        return box.hook(runtime, payload).stdout.decode()

    return send


def test_a_session_is_opened_at_the_first_prompt_and_again_after_a_compaction(box):
    send = sender(box, "pi", box.project(RULES))
    call = {"tool_name": "bash", "tool_input": {"command": "ls"}}
    assert "pnpm" in send("pre_llm_call", prompt="hello")
    assert (send("pre_llm_call", prompt="hello"), send("compacted"), send("pre_tool_call", **call)) == ("", "", "")
    assert "pnpm" in send("post_tool_call", **call)
    assert send("post_tool_call", **call) == ""


def test_a_subagent_is_given_the_rules_and_cannot_speak_for_the_user(box):
    said = sender(box, "opencode", box.project(RULES), agent_id="child")("pre_llm_call", prompt="world-model help")
    assert ("pnpm" in said, "world-model allow" in said) == (True, False)


def test_advice_waits_for_a_hook_that_can_carry_it(box):
    send = sender(box, "gemini", box.project(ADVICE))
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "grep -r x ."}}
    assert send("BeforeTool", **call) == ""
    assert "rg" in json.loads(send("AfterTool", **call))["hookSpecificOutput"]["additionalContext"]
    assert send("AfterTool", **call) == ""


def test_a_denied_call_is_not_remembered_as_a_failure(box):
    send = sender(box, "openclaw", project := box.project(RULES), tool_name="exec")
    for number, command in enumerate(("npm install", "false")):
        send("pre_tool_call", tool_input={"command": command}, tool_use_id=f"call-{number}")
        send("post_tool_call", tool_input={"command": command}, tool_use_id=f"call-{number}", error="it failed")
    with box.client(project) as client:
        assert [event.summary for event in eventually(lambda: client.call(GetEvents(kind="call")).events)] == ["false"]


def test_where_a_prompt_cannot_be_answered_the_model_passes_the_answer_on(box):
    said = json.loads(sender(box, "opencode", box.project())("pre_llm_call", prompt="world-model help"))
    assert "decision" not in said
    assert "world-model allow" in said["context"]


@pytest.mark.parametrize(
    ("runtime", "event", "tool", "marks", "denial"),
    [
        ("cursor", "preToolUse", "Shell", {"cursor_version": "3.9.16"}, '"permission":"deny"'),
        (
            "copilot",
            "PreToolUse",
            "run_in_terminal",
            {"timestamp": "2026-01-01T00:00:00Z"},
            '"permissionDecision":"deny"',
        ),
    ],
)
def test_a_runtime_that_also_runs_claude_codes_hook_is_understood_and_counted_once(
    box, runtime, event, tool, marks, denial
):
    project = box.project(RULES)
    borrowed, own = (sender(box, name, project, **marks) for name in ("claude-code", runtime))
    call = {"tool_name": tool, "tool_input": {"command": "npm install"}}
    replies = [send(event, **call) for send in (borrowed, own, own)]
    assert all(denial in reply for reply in replies)
    assert len(set(replies)) == 1
    events = eventually(lambda: box.json("log", cwd=project))
    assert [each["runtime"] for each in events["events"] if each["kind"] == "verdict"] == [runtime, runtime]


def test_clines_scripts_are_silent_in_a_session_that_its_plugin_guards(box):
    project = box.project(RULES)
    call = {"name": "run_commands", "input": {"commands": ["npm install"]}}
    script = {"hookName": "tool_call", "taskId": project.name, "workspaceRoots": [str(project)], "tool_call": call}
    assert json.loads(box.hook("cline", script).stdout)["cancel"] is True
    sender(box, "cline", project)("pre_llm_call", prompt="hello")
    assert box.hook("cline", script).stdout == b""
