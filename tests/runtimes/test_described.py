"""What each runtime's payloads mean, and the exact bytes of each reply."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.guard.actions import Delete, Patch, Read, Replacement, Shell, UseTool, Write
from worldmodel.hooks_cli import fallback
from worldmodel.runtimes.described import Described
from worldmodel.runtimes.hooks import BeforeCall, Hook, Reply, SubagentStarted
from worldmodel.runtimes.registry import runtime_named, runtime_names

DESCRIBED = [name for name in runtime_names() if isinstance(runtime_named(name), Described)]
LS, NEW, EDIT = Shell("ls", "/p"), Write("/p/a", "new"), Write("/p/a", None, (Replacement("old", "new"),))
MCP = UseTool("db", "drop", {"x": 1})


def decode(name, payload):
    return runtime_named(name).decode(json.dumps(payload).encode(), {"cwd": "/p"})


def tool(event, name, arguments, **more):
    return {"hook_event_name": event, "cwd": "/p", "tool_name": name, "tool_input": arguments, **more}


def plugin(name, arguments):
    return tool("pre_tool_call", name, arguments)


def cursor(name, arguments, event="preToolUse", **more):
    return tool(event, name, arguments, cwd="", workspace_roots=["/p"], **more)


def windsurf(event, **info):
    return {"agent_action_name": event, "trajectory_id": "s", "tool_info": info}


def antigravity(name, **args):
    return {"conversationId": "s", "workspacePaths": [], "toolCall": {"name": name, "args": args}}


CALLS = [
    ("cursor", cursor("Shell", {"command": "ls", "cwd": ""}), [LS]),
    ("cursor", {"hook_event_name": "beforeShellExecution", "command": "ls", "cwd": "/p"}, [LS]),
    ("cursor", cursor("Write", {"file_path": "/p/a", "content": "new"}), [NEW]),
    ("cursor", cursor("Delete", {"file_path": "a"}), [Delete("/p/a")]),
    ("cursor", cursor("drop", '{"x":1}', "beforeMCPExecution", mcp_server_name="db"), [MCP]),
    ("gemini", tool("BeforeTool", "run_shell_command", {"command": "ls", "dir_path": "web"}), [Shell("ls", "/p/web")]),
    ("gemini", tool("BeforeTool", "replace", {"file_path": "a", "old_string": "old", "new_string": "new"}), [EDIT]),
    (
        "gemini",
        tool("BeforeTool", "mcp_db_drop", {"x": 1}, mcp_context={"server_name": "db", "tool_name": "drop"}),
        [MCP],
    ),
    ("gemini", tool("BeforeTool", "read_many_files", {"include": ["a", "b"]}), [Read("/p/a"), Read("/p/b")]),
    ("copilot", {"cwd": "/p", "toolName": "bash", "toolArgs": '{"command": "ls"}'}, [LS]),
    ("copilot", tool("PreToolUse", "Edit", {"path": "/p/a", "old_str": "old", "new_str": "new"}), [EDIT]),
    ("copilot", tool("PreToolUse", "Edit", "*** Begin Patch"), [Patch("*** Begin Patch", "/p")]),
    ("copilot", tool("PreToolUse", "db-drop", {"x": 1}), [MCP]),
    ("copilot", tool("PreToolUse", "create_file", {"filePath": "/p/a", "content": "new"}), [NEW]),
    (
        "copilot",
        tool(
            "PreToolUse",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "/p/a", "oldString": "old", "newString": "new"}]},
        ),
        [EDIT],
    ),
    ("windsurf", windsurf("pre_run_command", command_line="ls", cwd="/p"), [LS]),
    (
        "windsurf",
        windsurf("pre_write_code", file_path="/p/a", edits=[{"old_string": "old", "new_string": "new"}]),
        [EDIT],
    ),
    (
        "windsurf",
        windsurf("pre_mcp_tool_use", mcp_server_name="db", mcp_tool_name="drop", mcp_tool_arguments={"x": 1}),
        [MCP],
    ),
    ("antigravity", antigravity("run_command", CommandLine="ls", Cwd="/p"), [LS]),
    ("antigravity", antigravity("write_to_file", TargetFile="/p/a", CodeContent="new"), [NEW]),
    (
        "antigravity",
        antigravity("replace_file_content", TargetFile="/p/a", TargetContent="old", ReplacementContent="new"),
        [EDIT],
    ),
    ("pi", plugin("edit", {"path": "a", "edits": [{"oldText": "old", "newText": "new"}]}), [EDIT]),
    ("pi", plugin("write", {"path": "a", "content": '{"path": "b"}'}), [Write("/p/a", '{"path": "b"}')]),
    ("pi", plugin("write", {"path": "a", "content": ""}), [Write("/p/a", "")]),
    ("pi", plugin("mcp__db__drop", {"x": 1}), [MCP]),
    ("opencode", plugin("edit", {"filePath": "/p/a", "oldString": "old", "newString": "new"}), [EDIT]),
    ("opencode", plugin("my_db_drop", {}), [UseTool("my", "db_drop"), UseTool("my_db", "drop")]),
    ("openclaw", plugin("exec", {"command": "ls", "workdir": "/q"}), [Shell("ls", "/q")]),
    ("openclaw", plugin("code_mode_exec", {"command": "await x()"}), []),
    ("hermes", plugin("patch", {"path": "a", "old_string": "old", "new_string": "new"}), [EDIT]),
    ("hermes", plugin("patch", {"mode": "patch", "patch": "text"}), [Patch("text", "/p")]),
    ("hermes", plugin("execute_code", {"code": "f(1)"}), [Shell("python -c 'f(1)'", "/p")]),
    (
        "cline",
        plugin("run_commands", {"commands": ["ls", {"command": "rm", "args": ["a b"]}]}),
        [LS, Shell("rm 'a b'", "/p")],
    ),
    ("cline", plugin("run_commands", "ls"), [LS]),
    ("cline", plugin("editor", {"path": "/p/a", "old_text": None, "new_text": "new"}), [NEW]),
    (
        "cline",
        plugin("editor", {"path": "/p/a", "insert_line": 3, "new_text": "new"}),
        [Write("/p/a", "new", append=True)],
    ),
    (
        "cline",
        {"hookName": "tool_call", "taskId": "t", "tool_call": {"name": "run_commands", "input": {"commands": ["ls"]}}},
        [LS],
    ),
    (
        "cline",
        {
            "hookName": "PreToolUse",
            "taskId": "t",
            "preToolUse": {"toolName": "execute_command", "parameters": {"command": "ls"}},
        },
        [LS],
    ),
]


@pytest.mark.parametrize(("name", "payload", "calls"), CALLS)
def test_tool_calls_are_read(name, payload, calls):
    hook = decode(name, payload)
    assert (type(hook), hook.cwd, list(hook.calls)) == (BeforeCall, "/p", calls)


RUN = {"command": "ls"}


@pytest.mark.parametrize(
    ("name", "payload", "outcome"),
    [
        ("cursor", cursor("Shell", RUN, "postToolUse", tool_output='{"output":"x","exitCode":0}'), "succeeded"),
        ("cursor", cursor("Shell", RUN, "postToolUse", tool_output='{"output":"x","exitCode":2}'), "failed"),
        (
            "gemini",
            tool("AfterTool", "run_shell_command", RUN, tool_response={"llmContent": "x\nExit Code: 1\n"}),
            "failed",
        ),
        ("gemini", tool("AfterTool", "run_shell_command", RUN, tool_response={"llmContent": "x"}), "succeeded"),
        (
            "copilot",
            tool(
                "PostToolUse",
                "Bash",
                RUN,
                tool_result={"text_result_for_llm": "<shellId: 0 completed with exit code 3>"},
            ),
            "failed",
        ),
        (
            "hermes",
            tool("post_tool_call", "terminal", RUN, extra={"result": '{"exit_code": 1, "error": null}'}),
            "failed",
        ),
        (
            "cline",
            tool("post_tool_call", "run_commands", RUN, tool_response=[{"success": True}, {"success": False}]),
            "failed",
        ),
        ("windsurf", windsurf("post_run_command", command_line="ls", cwd="/p"), "unknown"),
    ],
)
def test_outcomes_are_read(name, payload, outcome):
    assert decode(name, payload).outcome == outcome


def test_a_known_tool_with_unknown_arguments_is_not_passed_in_silence():
    with pytest.raises(ValueError, match="arguments of bash"):
        decode("pi", plugin("bash", {"script": "ls"}))


def test_a_subagents_prompt_is_never_the_users():
    payload = {"hook_event_name": "pre_llm_call", "agent_id": "child", "prompt": "world-model allow x"}
    assert type(decode("opencode", payload)) is SubagentStarted


@pytest.mark.parametrize(
    ("name", "event", "prompt"),
    [
        ("gemini", "BeforeAgent", "<hook_context>&lt;worldmodel&gt;\nUse pnpm.</hook_context>\n\ngo on"),
        ("cline", "pre_llm_call", '<user_input mode="act">go on</user_input>'),
        ("opencode", "pre_llm_call", '"go on"'),
    ],
)
def test_a_prompt_is_the_users_words_alone(name, event, prompt):
    assert decode(name, {"hook_event_name": event, "prompt": prompt}).prompt == "go on"


def test_gemini_announces_compressions_that_do_not_happen():
    assert decode("gemini", {"hook_event_name": "PreCompress", "trigger": "auto"}) is None
    assert decode("gemini", {"hook_event_name": "PreCompress", "trigger": "manual"})


DENY, CONTEXT, BLOCK = Reply(decision="deny", reason="no"), Reply(context="hi"), Reply(block="again")
_PERMISSION = b'"permissionDecision":"deny","permissionDecisionReason":"no"'


@pytest.mark.parametrize(
    ("name", "event", "reply", "out"),
    [
        ("cursor", "preToolUse", DENY, b'{"permission":"deny","user_message":"no","agent_message":"no"}'),
        ("cursor", "sessionStart", CONTEXT, b'{"additional_context":"hi"}'),
        ("cursor", "beforeSubmitPrompt", BLOCK, b'{"continue":false,"user_message":"again"}'),
        ("cursor", "stop", BLOCK, b'{"followup_message":"again"}'),
        ("gemini", "BeforeTool", DENY, b'{"decision":"deny","reason":"no"}'),
        (
            "gemini",
            "AfterTool",
            CONTEXT,
            b'{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"hi"}}',
        ),
        (
            "copilot",
            "PreToolUse",
            DENY,
            b'{%s,"hookSpecificOutput":{"hookEventName":"PreToolUse",%s}}' % (_PERMISSION, _PERMISSION),
        ),
        ("antigravity", "PreToolUse", DENY, b'{"decision":"deny","reason":"no"}'),
        ("antigravity", "PreToolUse", Reply(decision="ask", reason="no"), b'{"decision":"force_ask","reason":"no"}'),
        ("antigravity", "PreInvocation", CONTEXT, b'{"injectSteps":[{"ephemeralMessage":"hi"}]}'),
        ("antigravity", "Stop", BLOCK, b'{"decision":"continue","reason":"again"}'),
        ("cline", "PreToolUse", DENY, b'{"cancel":true,"errorMessage":"no"}'),
        ("cline", "PostToolUse", CONTEXT, b'{"cancel":false,"contextModification":"hi"}'),
        ("hermes", "pre_llm_call", CONTEXT, b'{"context":"hi"}'),
        ("pi", "pre_tool_call", Reply(decision="ask", reason="no"), b'{"decision":"ask","reason":"no"}'),
        *(
            (name, "pre_tool_call", DENY, b'{"decision":"block","reason":"no"}')
            for name in ("pi", "openclaw", "opencode", "hermes", "cline")
        ),
    ],
)
def test_exact_replies(name, event, reply, out):
    assert runtime_named(name).encode(Hook(name=event), reply) == (0, out, b"")


def test_windsurf_is_answered_by_exit_code():
    assert runtime_named("windsurf").encode(Hook(name="pre_run_command"), DENY) == (2, b"", b"no")


@pytest.mark.parametrize("name", DESCRIBED)
def test_no_opinion_for_every_event(name):
    runtime = runtime_named(name)
    for event in ("unknown", *runtime.events):
        out = b"" if name != "cursor" else b'{"continue":true}' if event == "beforeSubmitPrompt" else b"{}"
        assert runtime.encode(Hook(name=event), Reply()) == (0, out, b"")


WARNING = b"worldmodel could not check this: gone. Run `worldmodel doctor`."
WARNED = {
    "cursor": (0, b'{"user_message":"%s"}' % WARNING, b""),
    "windsurf": (0, WARNING, b""),
    "antigravity": (0, b"", WARNING),
    **dict.fromkeys(("gemini", "copilot", "continue"), (0, b'{"systemMessage":"%s"}' % WARNING, b"")),
    **dict.fromkeys(("pi", "openclaw", "opencode", "hermes", "cline"), (0, b'{"notice":"%s"}' % WARNING, b"")),
}


@pytest.mark.parametrize("name", DESCRIBED)
def test_with_no_daemon_a_call_goes_on_with_a_warning(name, tmp_path):
    payload = json.dumps(runtime_named(name).shell_payload("ls", "/p", "s")).encode()
    assert fallback.unavailable(str(tmp_path), name, payload, "gone") == WARNED[name]


def test_failing_closed_stops_calls_as_the_daemon_would_and_never_a_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr(fallback, "spool_in_background", lambda *_: None)
    (tmp_path / "config.toml").write_text("[client]\nfail_closed = true\n")
    stop = Reply(decision="deny", reason=WARNING.decode(), notice=WARNING.decode())
    for name, payload, _ in CALLS:
        said = fallback.unavailable(str(tmp_path), name, json.dumps(payload).encode(), "gone")
        assert said == runtime_named(name).encode(decode(name, payload), stop), payload
    prompt = json.dumps(windsurf("pre_user_prompt", user_prompt="hi")).encode()
    assert fallback.unavailable(str(tmp_path), "windsurf", prompt, "gone") == WARNED["windsurf"]


junk = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["command", "path", "name", "args", "edits"]), inner)
    ),
    max_leaves=4,
)


@given(st.sampled_from(CALLS), st.integers(0, 9), junk)
def test_a_mangled_payload_is_read_or_refused_cleanly(case, place, value):
    name, payload, _ = case
    try:
        hook = decode(name, payload | {list(payload)[place % len(payload)]: value})
    except ValueError:
        return
    assert hook is None or hook.cwd.startswith("/")
