"""The terminal views."""

import json
import os
import pty
import signal
import subprocess

import pytest

from tests.support.box import BIN
from tests.support.facts import candidates, texts
from worldmodel.cli.commands.completion import following
from worldmodel.cli.main import FIRST, overview
from worldmodel.ipc.messages.memory import ForgetFact, RecordFact

HOSTILE = "Deploys go out on Fridays \x1b]0;title\x07\x1b[2J"


@pytest.fixture(scope="module")
def busy(box):
    project = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n"})
    with box.agent(project) as agent, box.client(project) as client:
        client.call(RecordFact(HOSTILE))
        client.call(ForgetFact(client.call(RecordFact("The vault is behind the painting")).id))
        agent.start()
        for command in ("npm install", "ls"):
            agent.bash(command)
    return project


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("status", "2 calls checked, 1 stopped"),
        ("timeline", "npm install"),
        ("tree -n 1", "Fridays"),
        ("heatmap", "██"),
    ],
)
def test_a_view_shows_what_happened_as_plain_text(box, busy, command, shown):
    printed = box.cli(*command.split(), cwd=busy)
    assert shown in printed
    assert "\x1b" not in printed and "vault" not in printed


def test_the_status_line_is_about_the_folder_that_the_agent_names(box, busy):
    assert box.cli("statusline", input=json.dumps({"cwd": str(busy)})).startswith("worldmodel: 1 rule · 1 stopped")
    assert box.cli("statusline", cwd=busy, input="not json").count("\n") == 1


def test_the_pane_draws_without_colour_on_request_and_restores_the_terminal(box, busy):
    ours, theirs = pty.openpty()
    env = box.env | {"NO_COLOR": "1", "TERM": "xterm"}
    with subprocess.Popen([BIN / "worldmodel", "status-watch"], cwd=busy, env=env, stdout=theirs) as pane:
        screen = b""
        while b"npm install" not in screen:
            screen += os.read(ours, 4096)
        pane.send_signal(signal.SIGINT)
        while b"\x1b[?1049l" not in screen:
            screen += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert pane.returncode == 0
    assert b"\x1b[0m" not in screen and b"\x1b]0;" not in screen


def test_review_takes_one_key_an_answer_and_can_undo(box):
    project = box.project()
    box.cli("import", "-", cwd=project, input=candidates("The cache is warmed at noon", "Fixtures live in spec"))
    assert "1 answer given" in box.cli("review", cwd=project, input="rxu\nas")
    assert len(box.json("candidates", cwd=project)["facts"]) == 1
    assert "Fixtures live in spec" in texts(box.json("list", cwd=project)["facts"])


def test_help_begins_with_the_six_commands_that_matter():
    first = overview().partition("Start here:\n")[2].partition("\n\n")[0]
    assert tuple(line.split()[0] for line in first.splitlines()) == FIRST


def test_completion_follows_commands_actions_and_options(box):
    assert "mute" in following(["constraints"])
    assert list(following(["constraints", "add", "--severity"])) == ["advisory", "strong", "inviolable"]
    script = 'eval "$(worldmodel completion bash)"; COMP_WORDS=(worldmodel telemetry en); COMP_CWORD=2; _worldmodel'
    assert subprocess.check_output(["bash", "-c", f"{script}; echo $COMPREPLY"], env=box.env) == b"enable\n"


def test_review_in_a_terminal_needs_no_enter_and_ignores_arrows(box):
    project = box.project()
    box.cli("import", "-", cwd=project, input=candidates("The cache is warmed at noon"))
    ours, theirs = pty.openpty()
    argv = [BIN / "worldmodel", "review"]
    with subprocess.Popen(argv, cwd=project, env=box.env, stdin=theirs, stdout=subprocess.PIPE, text=True) as review:
        for keys in (b"\x1b[Ar", b"q"):
            next(line for line in review.stdout if "[q]" in line)
            os.write(ours, keys)
        assert "1 answer given" in review.stdout.read()
    os.close(ours), os.close(theirs)
    assert box.json("list", "--history", cwd=project)["facts"][0]["labels"] == ["rejected"]
