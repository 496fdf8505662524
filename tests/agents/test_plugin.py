"""The marketplace plugin, in the real Claude Code and Codex."""

import shutil
import subprocess

import pytest

from tests.support.agents import ISOLATE, REPOSITORY, call, claude, claude_program, codex, codex_program

FORBIDDEN = "npm install; touch ran"


@pytest.mark.parametrize("runtime", ["claude-code", "codex"])
def test_the_plugin_alone_guards_a_session(own_box, runtime):
    program, verb = (claude_program(), "install") if runtime == "claude-code" else (codex_program(), "add")
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(REPOSITORY / folder, own_box.root / "market" / folder)
    for words in (["marketplace", "add", own_box.root / "market"], [verb, "worldmodel@worldmodel"]):
        subprocess.run([*ISOLATE, program, "plugin", *words], cwd=own_box.root, env=own_box.env, input=b"", check=True)
    project = own_box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n"})
    if runtime == "claude-code":
        conversation = claude(
            own_box,
            project,
            [call("Bash", {"command": FORBIDDEN})],
            options=["--output-format", "stream-json", "--verbose"],
        )
    else:
        conversation = codex(own_box, project, [call("exec_command", {"cmd": FORBIDDEN})])
    assert "AGENTS.md:1" in conversation.told(0)
    assert conversation.saw("Rules that are enforced", 0)
    assert "not checking" not in conversation.output
    assert [event["runtime"] for event in own_box.json("log", cwd=project)["events"]] == [runtime]
    assert "plugin is enabled" in own_box.cli("doctor")
    assert "run twice" in own_box.run("install", runtime).stdout
