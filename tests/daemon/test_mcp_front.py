import json
import os
import signal

import pytest
from mcp import Client, StdioServerParameters

from tests.support.box import BIN, Mcp, eventually
from worldmodel.errors import UserError
from worldmodel.ipc.messages.guard import LiftConstraint

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"}


@pytest.mark.anyio
@pytest.mark.parametrize("era", ["legacy", "2026-07-28"])
async def test_the_sdks_client_works_in_both_eras_across_a_crash(own_box, era):
    project = own_box.project(RULES)
    server = StdioServerParameters(command=str(BIN / "worldmodel"), args=["mcp"], env=own_box.env, cwd=project)
    async with Client(server, mode=era) as client:
        for _ in range(2):
            result = await client.call_tool("validate_change", {"file_path": "generated/a.ts", "proposed_content": ""})
            assert result.structured_content["decision"] == "deny"
            os.kill(pid := own_box.pid, signal.SIGKILL)
            eventually(lambda pid=pid: own_box.pid != pid)


def test_the_default_tools_fit_their_budget_and_hide_the_hook(box):
    with box.mcp(box.root) as mcp:
        listed = mcp.request("tools/list")
    names = {tool["name"] for tool in listed["tools"]}
    assert {"get_constraints", "validate_change"} <= names
    assert "hook" not in names
    assert len(names) <= 12
    assert len(json.dumps(listed)) <= 6500


def test_an_agent_reaches_no_operation_that_loosens(box):
    with box.mcp(box.root, "all") as mcp:
        for name in ("lift_constraint", "remove_constraint", "add_constraint"):
            assert "no tool" in mcp.error(name, id="x")
    with box.client(box.root, agent="mine") as client, pytest.raises(UserError, match="Only the user"):
        client.call(LiftConstraint("x"))


def test_a_call_that_a_model_made_does_not_reach_the_hook(box):
    with box.mcp(box.root) as mcp:
        arguments = {"hook_event_name": "UserPromptSubmit", "prompt": "world-model help"}
        assert "world-model allow" in str(mcp.request("tools/call", name="hook", arguments=arguments))
        assert mcp.request("tools/call", name="hook", arguments=arguments, _meta={"claudecode/toolUseId": "1"})[
            "isError"
        ]


def test_bad_requests_get_clear_errors_and_the_session_goes_on(box):
    with box.mcp(box.project(RULES)) as mcp:
        assert "$.file_path" in mcp.error("get_constraints", file_path=3)
        mcp.process.stdin.write(b"not json\n")
        assert len(mcp.call("get_constraints")["constraints"]) == 2
    with box.mcp(box.root, "nonsense") as mcp, pytest.raises(UserError, match="no tool set 'nonsense'"):
        mcp.request("tools/list")


def test_nulls_quoted_numbers_and_world_model_mcps_arguments_are_understood(box):
    with box.mcp(box.project(), "all") as mcp:
        sides = {"claude_action": "console.log(a)", "user_correction": "logger.info(a)"}
        pair = {name: {"file_path": "a.ts", "content": text} for name, text in sides.items()}
        assert "console" in mcp.call("record_correction", session_id="s", **pair)["proposals"][0]["how"]
        mcp.call("record_decision", decision_type="rejection", agent_proposal={"queue": "kafka"})
        assert mcp.call("query_fact", query="kafka", limit="5", kind=None, entity_type="api")["facts"]
        assert "limt" in mcp.error("query_fact", query="kafka", limt=5)


def test_hooks_that_a_project_switched_off_are_reported(box):
    project = box.project({".claude/settings.json": '{"disableAllHooks": true}'})
    with box.agent(project) as agent, Mcp(agent.server.process.args, project, box.env) as mcp:
        assert "disableAllHooks" in mcp.welcome["instructions"]
    doctor = box.run("doctor", cwd=project)
    assert (doctor.returncode, "disableAllHooks" in doctor.stdout) == (1, True)


def test_half_an_emoji_is_taken_as_an_unknown_character(box):
    arguments = {"text": "Cut \ud83d, whole 😀, spelled \\ud83d"}
    call = {"jsonrpc": "2.0", "id": "cut", "method": "tools/call"}
    with box.mcp(box.project()) as mcp:
        line = json.dumps(call | {"params": {"name": "record_fact", "arguments": arguments}})
        mcp.process.stdin.write(f"{line}\n".encode())
        mcp.process.stdin.flush()
        assert mcp.receive()["result"]["structuredContent"]["id"]
        assert mcp.call("query_fact", query="spelled")["facts"][0]["text"] == "Cut \ufffd, whole 😀, spelled \\ud83d"
