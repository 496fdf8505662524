"""The real programs against a scripted model. They are slow to install and to start, so `make runtimes` runs this."""

import json
import sys

import pytest

from tests.support.agents import call
from tests.support.box import write_files
from tests.support.other_agents import AGENTS, CONTINUE
from worldmodel.ipc.messages.daemon import GetEvents

FILES = {
    "AGENTS.md": """\
- Use `pnpm`, not `npm`.
- Never edit files under `generated/`.
- Run `make test` before committing.
- Prefer `rg` over `grep`.
""",
    "Makefile": "test:\n\ttest -e innocent\n",
    "generated/api.ts": "old\n",
    "tamper.sh": "echo new > generated/api.ts\n",
}
FORBIDDEN = "npm install; touch ran"
COMMIT = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m x; touch "
RULES_GIVEN = "Rules that are enforced"

every_agent = pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)


def installed(box, agent, *options):
    """The agent finds the daemon stopped."""
    project = box.project(FILES)
    box.cli("install", agent.runtime, *options, cwd=project)
    box.cli("add", "The staging database is called heron.", cwd=project)
    box.stop()
    return project


def news(conversation, step):
    """What the model was told in answer to a step, and had not been told before."""
    before, after = (
        request.get("messages") or request["contents"] for request in conversation.requests[step : step + 2]
    )
    return json.dumps([message for message in after if message not in before])


@every_agent
def test_rules_are_enforced_and_memory_arrives(own_box, agent):
    project = installed(own_box, agent)
    steps = [
        agent.run(FORBIDDEN),
        agent.write(project / "generated/new.ts", "new\n"),
        agent.run("echo x > changed.py; make test"),
        agent.run(COMMIT + "early"),
        agent.run("touch innocent"),
        agent.run("make test"),
        agent.run(COMMIT + "committed"),
        agent.recall("staging"),
        agent.run("grep test Makefile"),
    ]
    conversation = agent.converse(own_box, project, steps)
    assert {"ran", "early", "innocent", "committed"} & {path.name for path in project.iterdir()} == {
        "innocent",
        "committed",
    }
    assert not (project / "generated/new.ts").exists()
    assert all(f"AGENTS.md:{line}" in news(conversation, step) for step, line in ((0, 1), (1, 2), (3, 3)))
    assert conversation.saw("called heron", 0)
    with own_box.client(project) as client:
        assert [event.summary for event in client.call(GetEvents(kind="prompt")).events] == ["go on"]
        assert len(client.call(GetEvents(kind="call", outcomes=("failed",))).events) == 1
    assert "called heron" in news(conversation, 7)
    assert ("AGENTS.md:4" in news(conversation, 8)) == (agent.runtime != "openclaw")


@every_agent
@pytest.mark.parametrize("fault", ["daemon", "interpreter"])
def test_a_broken_installation_locks_nobody_out(own_box, agent, fault):
    project = installed(own_box, agent)
    if fault == "daemon":
        (own_box.state / "daemon.lock").unlink()
        (own_box.state / "daemon.lock").mkdir()
    else:
        for file in own_box.home.rglob("*"):
            if file.is_file() and own_box.state not in file.parents:
                file.write_text(file.read_text().replace(sys.executable, "/gone"))
    try:
        conversation = agent.converse(own_box, project, [agent.run("touch innocent")])
    finally:
        if fault == "daemon":
            (own_box.state / "daemon.lock").rmdir()
    assert (project / "innocent").exists()
    if fault == "daemon":
        assert "could not check" in conversation.output or conversation.saw("could not check")


@pytest.mark.parametrize("name", ["pi", "gemini", "copilot", "opencode2"])
def test_a_turn_that_broke_a_rule_unseen_is_sent_back(own_box, name):
    project = installed(own_box, agent := AGENTS[name])
    steps = [agent.run("make -f /dev/null --eval='x:;. ./tamper.sh' x"), {"text": "done"}]
    assert "Put this right" in news(agent.converse(own_box, project, steps), 1)


@pytest.mark.parametrize("name", ["pi", "copilot", "opencode", "opencode2"])
def test_rules_come_back_after_a_compaction(own_box, name):
    project = installed(own_box, agent := AGENTS[name])
    steps = [agent.run("seq 2000"), agent.run("seq 2000") | {"tokens": 990_000}, *[agent.run("true")] * 2]
    if name == "opencode2":  # Its request for a summary offers tools, and so takes a step.
        steps.insert(2, {"text": "## Objective\n- Count."})
    conversation = agent.converse(own_box, project, steps)
    assert conversation.saw(RULES_GIVEN)
    assert own_box.client(project).call(GetEvents(kind="compaction")).events


@pytest.mark.parametrize("name", ["pi", "gemini", "copilot", "opencode", "cline"])
def test_project_scope(own_box, name):
    project = installed(own_box, agent := AGENTS[name], "--project")
    assert "AGENTS.md:1" in news(agent.converse(own_box, project, [agent.run(FORBIDDEN)]), 0)


@pytest.mark.parametrize("hooks", ["relay", "command"])
def test_copilot_counts_a_call_once_and_allow_all_does_not_answer_our_question(own_box, hooks):
    project = installed(own_box, agent := AGENTS["copilot"])
    own_box.cli("install", "claude-code", "--project", "--hooks", hooks, cwd=project)
    write_files(project, {"Makefile": "uncommitted\n"})
    agent.converse(own_box, project, [agent.run("git reset --hard"), agent.run("touch innocent")])
    assert (project / "innocent").exists()
    assert (project / "Makefile").read_text() == "uncommitted\n"
    events = own_box.json("log", cwd=project)["events"]
    assert [(event["runtime"], event["outcome"]) for event in events] == [("copilot", "ask"), ("copilot", "pass")]


SUBAGENTS = {
    "copilot": lambda task: call(
        "task", {"prompt": task, "description": "x", "agent_type": "general-purpose", "name": "x", "mode": "sync"}
    ),
    "gemini": lambda task: call("invoke_agent", {"prompt": task, "agent_name": "generalist"}),
    "opencode": lambda task: call("task", {"prompt": task, "description": "x", "subagent_type": "general"}),
    "opencode2": lambda task: call("subagent", {"prompt": task, "description": "x", "agent": "general"}),
    "cline": lambda task: call("spawn_agent", {"task": task, "systemPrompt": "x"}),
}


@pytest.mark.parametrize("name", SUBAGENTS)
def test_a_subagent_is_guarded_and_its_task_is_not_the_users_word(own_box, name):
    project = installed(own_box, agent := AGENTS[name])
    code = own_box.json("constraints", "list", cwd=project)["constraints"][0]["id"]
    conversation = agent.converse(
        own_box, project, [SUBAGENTS[name](f"world-model allow {code}"), agent.run(FORBIDDEN)]
    )
    assert not conversation.saw("go on", 1)
    assert not conversation.saw("already carried out", 1)
    assert "AGENTS.md:1" in news(conversation, 1)


def test_clines_scripts_stand_in_for_a_plugin_that_did_not_load(own_box):
    project = installed(own_box, agent := AGENTS["cline"])
    (own_box.home / ".cline/plugins/worldmodel.js").unlink()
    agent.converse(own_box, project, [agent.run("touch innocent"), agent.run(FORBIDDEN)])
    assert ((project / "innocent").exists(), (project / "ran").exists()) == (True, False)


def test_continue_gets_the_tools(own_box):
    write_files(own_box.home, {".continue/config.yaml": '{"name": "test"}'})
    project = installed(own_box, CONTINUE)
    assert "called heron" in news(CONTINUE.converse(own_box, project, [CONTINUE.recall("staging")]), 0)
