"""The real Claude Code and Codex, each starting with the daemon stopped."""

import json

import pytest

from tests.support.agents import ISOLATE, call, claude, codex, codex_program
from worldmodel.runtimes.rpc import RpcProcess

FILES = {
    "AGENTS.md": "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n",
    "web/index.html": "",
    "generated/api.ts": "old\n",
}
FORBIDDEN = "cd web && npm install; touch ../ran"
PATCH = "*** Begin Patch\n*** Update File: generated/api.ts\n@@\n-old\n+new\n*** End Patch"


def installed(box, runtime, *options):
    box.cli("install", runtime, *options)
    box.stop()
    return box.project(FILES)


def assert_guarded(project, conversation):
    assert not (project / "ran").exists()
    assert "AGENTS.md:1" in conversation.told(0)
    assert "pnpm" in conversation.told(0)
    assert [path.read_text() for path in (project / "generated").iterdir()] == ["old\n"]
    assert "AGENTS.md:2" in conversation.told(1)
    assert (project / "innocent").exists()


@pytest.mark.parametrize("hooks", ["relay", "command"])
def test_claude_code_is_stopped_and_told_why(own_box, hooks):
    project = installed(own_box, "claude-code", "--hooks", hooks)
    steps = [
        call("Bash", {"command": FORBIDDEN}),
        call("Write", {"file_path": str(project / "generated/new.ts"), "content": "new\n"}),
        call("Bash", {"command": "touch innocent"}),
        call("mcp__worldmodel__hook", {"hook_event_name": "UserPromptSubmit", "prompt": "world-model help"}),
        call("mcp__worldmodel__validate_change", {"command": "npm ci"}),
    ]
    conversation = claude(own_box, project, steps, options=["--output-format", "stream-json", "--verbose"])
    assert_guarded(project, conversation)
    assert "lift a rule" not in conversation.told(3)
    assert "deny" in conversation.told(4)
    assert "not checking" not in conversation.output


@pytest.mark.parametrize("hooks", ["relay", "command"])
def test_codex_is_stopped_and_told_why(own_box, hooks):
    project = installed(own_box, "codex", "--hooks", hooks)
    steps = [
        call("exec_command", {"cmd": FORBIDDEN}),
        call("apply_patch", PATCH),
        call("exec_command", {"cmd": "touch innocent"}),
        call(
            "hook", {"hook_event_name": "UserPromptSubmit", "prompt": "world-model help"}, namespace="mcp__worldmodel"
        ),
        call("validate_change", {"command": "npm ci"}, namespace="mcp__worldmodel"),
    ]
    # Codex waits for a server that its hooks need. Any other gets a second, which a busy machine can miss.
    conversation = codex(
        own_box, project, steps, settings=["mcp_optional_startup_grace_ms=60000"] * (hooks == "command")
    )
    assert_guarded(project, conversation)
    assert "lift a rule" not in conversation.told(3)
    assert "deny" in conversation.told(4)
    assert "Failed" not in conversation.output


@pytest.mark.parametrize("runtime", ["claude-code", "codex"])
def test_permissions_are_as_they_were_without_us(own_box, runtime):
    project = own_box.project(FILES)

    def refusal():
        if runtime == "claude-code":
            return claude(own_box, project, [call("Bash", {"command": "touch unapproved"})], allowed="").told(0)
        escalated = {"cmd": "touch unapproved", "sandbox_permissions": "require_escalated", "justification": "x"}
        return json.loads(codex(own_box, project, [call("exec_command", escalated)], sandbox="read-only").told(0))[
            "output"
        ]

    without_us = refusal()
    own_box.cli("install", runtime)
    assert refusal() == without_us != ""
    assert not (project / "unapproved").exists()


def test_claude_code_without_our_server_is_told_that_it_is_unguarded(own_box):
    options = ["--strict-mcp-config", "--output-format", "stream-json", "--verbose"]
    assert "not checking" in claude(own_box, installed(own_box, "claude-code"), [], options=options).output


def test_the_slash_command_reaches_us_and_not_the_model(own_box):
    conversation = claude(own_box, installed(own_box, "claude-code"), [], "/world-model help")
    assert (conversation.requests, "lift a rule" in conversation.output) == ([], True)


def test_doctor_sees_whether_codexs_hooks_are_approved(own_box):
    project = installed(own_box, "codex")
    (folder := own_box.root / "bin").mkdir()
    (folder / "codex").write_text(f'#!/bin/sh\nexec {" ".join(ISOLATE)} {codex_program()} "$@"\n')
    (folder / "codex").chmod(0o755)
    own_box.env["PATH"] = f"{folder}:{own_box.env['PATH']}"
    doctor = own_box.run("doctor")
    assert (doctor.returncode, "until you approve" in doctor.stdout) == (1, True)
    with RpcProcess([folder / "codex", "app-server"], project, own_box.env) as server:
        server.request("initialize", clientInfo={"name": "test", "version": "1"})
        hooks = server.request("hooks/list", cwds=[str(project)])["data"][0]["hooks"]
    with open(own_box.home / ".codex/config.toml", "a") as config:  # What Codex writes when the user approves.
        config.writelines(
            f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks
        )
    assert "are approved" in own_box.cli("doctor")
    assert "AGENTS.md:1" in codex(own_box, project, [call("exec_command", {"cmd": FORBIDDEN})], approved=False).told(0)
