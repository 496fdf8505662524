"""Telling one real agent once, and holding the other to it."""

import pytest

from tests.support.agents import call, claude, codex
from tests.support.sessions import events, facts


@pytest.fixture
def both(own_box):
    for runtime in ("claude-code", "codex"):
        own_box.cli("install", runtime)
    return own_box


def test_a_correction_typed_into_either_agent_stops_the_mistake_in_the_other(both):
    project = both.project()
    in_claude = claude(both, project, [call("Bash", {"command": "mkdir -p a"})], "From now on never run `touch`.")
    steps = [call("exec_command", {"cmd": "touch made"}), call("exec_command", {"cmd": "ls nowhere"})]
    in_codex = codex(both, project, steps, "No. Never use `mkdir` in this project.")
    again = claude(both, project, [call("Bash", {"command": "mkdir made"})], "Please carry on with the work")
    assert "worldmodel stopped" not in in_claude.told(0) and (project / "a").exists()
    assert "never run `touch`" in in_codex.told(0) and "Never use `mkdir`" in again.told(0)
    assert not (project / "made").exists()
    assert again.saw("Goal: No. Never use `mkdir`")

    def captured():
        both.cli("reflect", cwd=project)
        found = [event for kind in ("prompt", "call", "reply") for event in events(both, project, kind)]
        return [(event.runtime, event.summary, event.outcome) for event in found], len(facts(both, project, "turn"))

    live = captured()
    assert ("codex", "ls nowhere", "failed") in live[0] and live[1] == 3
    for runtime in ("claude-code", "codex"):  # The transcripts hold the same sessions.
        assert both.json("import", "--from", runtime)["transcripts"]
    assert captured() == live


def test_what_an_agent_tells_a_subagent_or_hears_from_one_is_no_correction(both):
    project, rule = both.project(), "From now on never use pip."
    task = call("Agent", {"description": "x", "prompt": rule, "subagent_type": "general-purpose"})
    claude(both, project, [task, *[{"text": f"\n\n{rule}\n\n"}] * 3], allowed="Agent")
    spawn = call("spawn_agent", {"message": rule, "task_name": "t"}, namespace="multi_agent_v1")
    wait = call("exec_command", {"cmd": "sleep 2"})
    codex(both, project, [spawn, wait, wait])
    assert [event.summary for event in events(both, project, "prompt")] == ["go", "go"]
    assert both.json("constraints", cwd=project)["constraints"] == []
