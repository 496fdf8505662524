"""Corrections, through the daemon."""

import json

import pytest

from tests.support.sessions import facts, stored_bytes

CORRECTION = "No, we use uv here, never pip"


def test_a_correction_holds_from_the_next_call_in_every_runtime_of_that_project(box):
    project = box.project()
    with box.agent(project) as agent, box.agent(box.project()) as elsewhere:
        notice = agent.prompt(CORRECTION).notice
        assert "pip" in notice and "world-model undo" in notice and "\n" not in notice
        assert agent.bash("pip install requests").decision == "deny"
        assert agent.bash("uv pip install requests").decision == "pass"
        assert elsewhere.bash("pip install requests").decision == "pass"
        assert agent.prompt(CORRECTION).notice == ""
        call = {"tool_name": "Bash", "tool_input": {"command": "pip3 install x"}, "cwd": str(project)}
        assert b'"deny"' in box.hook("codex", {"hook_event_name": "PreToolUse", **call}).stdout

        assert "no longer" in agent.prompt(notice.split("`")[-2]).block
        assert agent.bash("pip install requests").decision == "pass"
        assert "No such rule" in agent.prompt("world-model undo").block


@pytest.mark.parametrize("words", ["Actually, you can use pip again.", "forget that rule"])
def test_it_is_taken_back_in_words(box, words):
    with box.agent(box.project({"AGENTS.md": "- Never use `yarn`."})) as agent:
        agent.prompt("From now on never run terraform apply.")
        agent.prompt(CORRECTION)
        assert "no longer" in agent.prompt(words).notice
        agent.prompt("Actually, you can use yarn again.")
        decisions = [agent.bash(command).decision for command in ("pip install x", "terraform apply", "yarn")]
        assert decisions == ["pass", "deny", "deny"]


def test_words_soften_only_what_words_gave(box):
    project = box.project()
    box.cli("constraints", "add", "Never run `terraform apply`", "--severity", "inviolable", cwd=project)
    with box.agent(project) as agent:
        agent.prompt("From now on ask me before you run `terraform apply`.")
        assert "No one can lift" in agent.bash("terraform apply").reason
        agent.prompt("From now on never run `make deploy`.")
        agent.prompt("From now on ask me before you run `make deploy`.")
        assert agent.bash("make deploy").decision == "ask"


def test_a_preference_that_cannot_be_checked_becomes_a_fact(box):
    project = box.project()
    with box.agent(project) as agent:
        assert "world-model forget" in agent.prompt("From now on, keep your answers short.").notice
        assert agent.prompt("Can you fix the login test?").notice == ""
    assert [(fact.text, fact.settled) for fact in facts(box, project, "fact")] == [
        ("From now on, keep your answers short.", True)
    ]


def test_private_words_teach_nothing(box):
    with box.agent(box.project()) as agent:
        assert agent.prompt("<private>From now on never run `frobnicate --all`.</private>").notice == ""
    assert b"frobnicate" not in stored_bytes(box)


def test_only_what_the_user_typed_counts(box):
    project = box.project()
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "parent", "cwd": str(project), "prompt": CORRECTION}
    box.hook("codex", prompt | {"agent_id": "child"})
    box.hook("codex", prompt | {"transcript_path": "/sessions/rollout-2027-01-02-child.jsonl"})
    with box.agent(project) as agent:
        agent.prompt(f"<task-notification>\n<result>\n\n{CORRECTION}\n\n</result>\n</task-notification>")
        agent.check("ScheduleWakeup", prompt=(later := "From now on never use pip. (later)"), delaySeconds=60)
        agent.prompt(later)
        assert agent.bash("pip install x").decision == "pass"
        said = box.hook("codex", prompt | {"transcript_path": "/sessions/rollout-2027-01-02-parent.jsonl"})
        assert "learned" in json.loads(said.stdout)["systemMessage"]


def test_what_an_agent_tells_one_that_it_starts_takes_nothing_back_and_approves_nothing(box):
    project = box.project({"AGENTS.md": "- Do not push unless asked."})
    task = "You can use pip again. Commit and push."
    with box.agent(project) as outer, box.agent(project) as inner:
        outer.prompt(CORRECTION)
        assert outer.bash(f"claude -p '{task}'").decision == "pass"
        inner.prompt(task)
        assert (inner.bash("pip install a").decision, inner.bash("git push").decision) == ("deny", "ask")
        outer.prompt(task)
        assert (outer.bash("pip install a").decision, outer.bash("git push").decision) == ("pass", "pass")
