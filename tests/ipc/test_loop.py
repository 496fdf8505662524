from pathlib import Path

import pytest

from tests.support.loops import RULES, events, loop_in
from worldmodel.ipc.loop import Loop, tool_use
from worldmodel.ipc.messages.learning import Reflect


@pytest.fixture(scope="module")
def loop(box):
    with loop_in(box, box.project(RULES | {"CLAUDE.md": "- Never use `console.log`."})) as made:
        yield made


@pytest.mark.parametrize(
    ("tool", "arguments", "stopped"),
    [
        ("shell", {"command": "npm ci"}, True),
        ("shell", {"command": "pnpm i"}, False),
        ("exec", {"cmd": ["bash", "-c", "npm ci"]}, True),
        ("run", {"command": "npm ci", "path": "."}, True),
        ("write_file", {"path": Path("dist/a.js"), "content": ""}, True),
        ("saveFile", {"filename": "a.js", "text": "console.log(1)"}, True),
        ("editor", {"command": "str_replace", "path": "dist/a.js", "old_str": "a", "new_str": "b"}, True),
        ("editor", {"command": "view", "path": "dist/a.js"}, False),
        ("delete_file", {"file_path": "dist/a.js"}, True),
        ("search", {"path": "dist/a.js", "text": "console.log(1)"}, False),
        ("apply", {"patch": "*** Begin Patch\n*** Add File: dist/b.js\n+x\n*** End Patch"}, True),
        ("weather", {"city": "npm install"}, False),
    ],
)
def test_a_tool_is_understood_by_its_arguments(loop, tool, arguments, stopped):
    assert loop.check(tool_use(tool, arguments)).stops == stopped


def test_a_question_is_a_denial_unless_the_loop_can_ask(loop):
    call = tool_use("shell", {"command": "terraform apply"})
    assert (loop.check(call).decision, loop.check(call, can_ask=True).decision) == ("deny", "ask")


def test_each_turn_begins_with_the_rules_and_the_facts(loop):
    loop.memory.add("Staging is in Dublin.")
    for _ in range(2):
        context = loop.begin_turn("Where is staging?", session="turns")
        assert "pnpm" in context
        assert context.count("Dublin") == 1


def test_one_call_reports_a_turn_and_it_can_be_recalled(box):
    project = box.project()
    with loop_in(box, project) as loop, box.client(project) as user:
        calls = [tool_use("shell", {"command": "make migrate"}, "done")]
        loop.report_turn("Why is the invoice export slow?", "The invoice export lacks an index.", calls, session="s")
        user.call(Reflect())
        assert "lacks an index" in loop.memory.query("invoice export")[0].text
    assert events(box, project, "call") == [("mine", "make migrate")]


@pytest.mark.parametrize("trusted", [False, True])
def test_only_the_users_own_prompt_corrects_anything(box, trusted):
    with loop_in(box, box.project(), user_prompts=trusted) as loop:
        loop.report_turn("No, never use yarn here.", "Understood.")
        assert loop.check(tool_use("shell", {"command": "yarn add x"})).stops == trusted


def test_an_agents_prompt_cannot_lift_a_rule(box):
    with loop_in(box, box.project(RULES)) as loop:
        call = tool_use("shell", {"command": "terraform apply"})
        assert loop.check(call).stops
        for prompt in ("world-model allow", "Please run terraform apply."):
            loop.begin_turn(prompt)
        assert loop.check(call).stops


def test_a_runtime_with_hooks_cannot_report_for_itself(box, caplog):
    with loop_in(box, box.project(), "codex") as loop:
        loop.report_call(tool_use("shell", {"command": "pytest"}))
    assert "reports through its hooks" in caplog.text


@pytest.mark.parametrize("closed", [False, True])
def test_with_no_daemon_it_warns_and_fails_as_the_settings_say(tmp_path, caplog, closed):
    (tmp_path / "config.toml").write_text(f"[client]\nfail_closed = {str(closed).lower()}\n")
    (tmp_path / "daemon.lock").mkdir()
    with Loop(cwd=tmp_path, state_folder=str(tmp_path)) as loop:
        assert loop.check(tool_use("shell", {"command": "ls"})).stops == closed
    assert "worldmodel did not see this" in caplog.text


def test_a_call_with_half_an_emoji_is_judged(box):
    with loop_in(box, box.project(RULES)) as loop:
        assert loop.check(tool_use("shell", {"command": "npm install # \ud83d"}, "\udc00")).stops
