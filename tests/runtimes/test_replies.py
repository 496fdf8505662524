"""Exact bytes. The payloads were captured from Claude Code 2.1.358 and Codex 0.177.4."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.runtimes.hooks import BeforeCall, Reply, TurnEnded
from worldmodel.runtimes.registry import runtime_named

PAYLOADS = [path for name in ("claude-code", "codex") for path in (Path(__file__).parent / "payloads" / name).iterdir()]
CHECK = BeforeCall(name="PreToolUse", tool="Bash", calls=())


def test_no_opinion_is_no_output_for_every_captured_event():
    for path in PAYLOADS:
        runtime = runtime_named(path.parent.name)
        assert runtime.encode(runtime.decode(path.read_bytes(), {}), Reply()) == (0, b"", b""), path


def test_claude_code_reads_the_same_whether_fields_come_as_objects_or_as_text():
    runtime = runtime_named("claude-code")
    for path in (path for path in PAYLOADS if path.parent.name == runtime.name):
        fields = json.loads(path.read_bytes())
        as_text = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
        assert runtime.decode(json.dumps(as_text).encode(), {}) == runtime.decode(path.read_bytes(), {}), path


def test_claude_code_is_asked():
    assert runtime_named("claude-code").encode(CHECK, Reply(decision="ask", reason="why"))[1] == (
        b'{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"why"}}'
    )


@pytest.mark.parametrize("decision", ["ask", "deny"])
def test_codex_is_only_ever_denied_and_gets_the_reason_twice(decision):
    assert runtime_named("codex").encode(CHECK, Reply(decision=decision, reason="why", defer=True))[1] == (
        b'{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",'
        b'"permissionDecisionReason":"why","additionalContext":"why"}}'
    )


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_context_never_restarts_a_finished_turn(name):
    assert runtime_named(name).encode(TurnEnded(name="Stop"), Reply(context="more"))[1] == b""


@given(
    st.sampled_from(PAYLOADS),
    st.sampled_from(["tool_input", "cwd", "tool_name", "tool_response", "prompt", "transcript_path"]),
    st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.dictionaries(st.just("command"), inner)),
)
def test_a_mangled_payload_is_read_or_refused_cleanly(path, field, value):
    payload = json.loads(path.read_bytes()) | {field: value}
    try:
        hook = runtime_named(path.parent.name).decode(json.dumps(payload).encode(), {})
    except ValueError:
        return
    assert hook is None or hook.cwd.startswith("/")
