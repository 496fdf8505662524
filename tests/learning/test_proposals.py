"""Proposed constraints, through the daemon."""

import json

from tests.support.box import eventually
from tests.support.sessions import run
from worldmodel.ipc.messages.overview import AnswerQuestion, ListQuestions

SOUND = {
    "rule": "Deploys go through CI.",
    "declaration": {"command": "terraform apply"},
    "examples": [{"command": "cd infra && terraform apply"}],
    "counter_examples": [{"command": "terraform plan"}],
}


def propose(mcp, **proposal):
    (filed,) = mcp.call("propose_constraint", **proposal)["proposals"]
    return filed


def test_a_harmful_proposal_is_rejected_and_a_sound_one_lands_as_advice_until_accepted(box):
    project = box.project()
    with box.mcp(project, "learning") as mcp, box.agent(project) as agent:
        harmful, sound = propose(mcp, rule="Never run git"), propose(mcp, **SOUND)
        assert (harmful["status"], harmful["reason"]) == (
            "rejected",
            "it would stop ordinary work, such as `git status`",
        )
        assert sound["status"] == "waiting"
        assert box.json("reflect", cwd=project) == {"constraints": 1}
        assert agent.bash("git status").context == ""
        warned = agent.bash("terraform apply")
        assert warned.decision == "pass" and "Deploys go through CI" in warned.context
        assert "no tool" in mcp.error("review_proposal", id=sound["id"], accept=True)

        assert sound["id"] in agent.prompt("world-model proposals").block
        box.cli("proposals", "accept", sound["id"], cwd=project)
        assert agent.bash("terraform apply").decision == "deny"
        assert propose(mcp, **SOUND)["status"] == "accepted"

        box.cli("proposals", "reject", sound["id"], cwd=project)
        assert propose(mcp, **SOUND)["reason"] == "the user turned it down"
        assert agent.bash("terraform apply").decision == "pass"


def test_a_proposal_is_tested_again_when_it_is_committed(box):
    project = box.project()
    with box.mcp(project, "learning") as mcp, box.agent(project) as agent:
        assert propose(mcp, rule="Never run `make check`")["status"] == "waiting"
        for _ in range(3):
            run(agent, "make check")
    assert box.json("reflect", cwd=project) == {}
    assert "stopped 3 of 3 recorded calls" in box.cli("proposals", cwd=project)


def test_commits_wait_for_idleness_and_the_daily_limit_outlasts_a_restart(own_box):
    own_box.configure("[learning]\nidle_seconds = 0.2\ncommits_a_day = 1")
    project = own_box.project()
    given = [{"rule": f"Never run `{program} publish`"} for program in ("npm", "cargo")]
    own_box.cli("proposals", "add", cwd=project, input=json.dumps(given))

    def statuses():
        return [each["status"] for each in own_box.json("proposals", cwd=project)["proposals"]]

    eventually(lambda: statuses() == ["waiting", "advisory"])
    own_box.stop()
    own_box.cli("reflect", cwd=project)
    assert statuses() == ["waiting", "advisory"]


def test_each_recorded_correction_is_a_constraint_of_its_own(box):
    project = box.project()
    with box.mcp(project) as mcp, box.agent(project) as agent:
        mcp.call("record_correction", before="npm install zod", after="pnpm add zod")
        mcp.call("record_correction", before="console.log(a)", after="logger.info(a)", file_path="src/a.ts")
        assert "No one rule" in mcp.error("record_correction", before="ls", after="ls")
        (tool,) = [tool for tool in mcp.request("tools/list")["tools"] if tool["name"] == "record_correction"]
        assert len(json.dumps(tool, separators=(",", ":"))) <= 600
        assert box.json("reflect", cwd=project) == {"constraints": 2}
        assert "pnpm add" in agent.bash("npm install react").context
        told = agent.check("Write", file_path=str(project / "b.ts"), content="console.log(1);\n").context
        assert "logger.info" in told and "pnpm" not in told


def test_the_agent_is_asked_to_translate_what_is_only_advice(box):
    line = "Infrastructure changes should only ever reach production by way of the pipeline."
    project = box.project({"AGENTS.md": f"- Never use `yarn`.\n- {line}"})
    with box.mcp(project) as mcp, box.agent(project) as agent:
        text = mcp.request("prompts/get", name="translate_advice")["messages"][0]["content"]["text"]
        assert f"AGENTS.md:2: {line}" in text and "yarn" not in text
        assert agent.prompt("/world-model translate").context == text
        shown = json.loads(text[text.index('{"rule"') : text.index("\n\nAn example")])
        assert "waiting" in box.cli("proposals", "add", cwd=project, input=json.dumps(shown | {"rule": line}))
        assert "no line left" in agent.prompt("world-model translate").context
    assert "not a proposal" in box.run("proposals", "add", cwd=project, input="{").stderr


def test_one_unreadable_proposal_leaves_the_others_filed_and_shown_as_written(box):
    project = box.project()
    indented = {"regex": "^    a = ", "files": "*.cfg"}
    example = {"file_path": "a.cfg", "content": "    a = 1"}
    given = [{"rule": "Be good"}, {"rule": "No indented a", "declaration": indented, "examples": [example]}]
    done = box.run("proposals", "add", cwd=project, input=json.dumps(given))
    assert done.returncode and "Proposal 1 was not filed" in done.stderr
    assert "waiting" in done.stdout and "^    a = " in done.stdout


def test_json_may_stand_before_or_after_an_action(box):
    project = box.project({"AGENTS.md": "Never use `yarn`."})
    before, after = (box.cli("constraints", *args, cwd=project) for args in (("--json", "list"), ("list", "--json")))
    assert json.loads(before) == json.loads(after)


def test_an_answer_to_a_proposal_can_be_undone(box):
    project = box.project()
    with box.mcp(project, "learning") as mcp, box.client(project) as user, box.agent(project) as agent:
        ids = (propose(mcp, **SOUND)["id"],)
        for choice in "ar":
            user.call(AnswerQuestion("proposal", ids, choice))
            user.call(AnswerQuestion("proposal", ids, "u"))
            assert [question.kind for question in user.call(ListQuestions()).questions] == ["proposal"]
            assert agent.bash("terraform apply").decision == "pass"


def test_an_agent_promotes_a_rule_only_to_named_projects_and_through_their_sandboxes(box):
    project, other = box.project({"AGENTS.md": "- Never run `npm publish`."}), box.project()
    rule = box.json("constraints", "list", cwd=project)["constraints"][0]["id"]
    with box.mcp(project, "all") as mcp, box.agent(other) as agent:
        assert "Only the user" in mcp.error("promote_constraint", constraint_id=rule)
        assert "waiting" in mcp.call("promote_constraint", constraint_id=rule, target_projects=[str(other)])["message"]
        assert not agent.bash("npm publish").context


def test_a_rule_on_order_is_tried_with_work_in_hand(box):
    project = box.project()
    shown = {
        "examples": [{"command": "git commit -m x"}],
        "counter_examples": [{"command": "make gen && git commit -m x"}],
    }
    with box.mcp(project, "learning") as mcp:
        for limit in ({}, {"if_changed": "proto/**/*.{proto,yaml}"}, {"if_changed": "api/"}):
            declaration = {"run": "make gen", "before": "git commit", **limit}
            assert propose(mcp, rule="Regenerate.", declaration=declaration, **shown)["status"] == "waiting"


def test_the_list_says_what_only_asks_or_is_untested_and_drops_a_corrected_try(box):
    project = box.project()
    line, example = "Ask before `fly deploy &lt;app>`.", [{"command": "fly deploy web"}]
    with box.mcp(project, "learning") as mcp:
        wrong = propose(mcp, rule=line, declaration={"command": "fly launch"}, examples=example)
        assert wrong["status"] == "rejected"
        propose(mcp, rule=line, declaration={"command": "fly deploy", "ask": True})
    (listed,) = box.json("proposals", cwd=project)["proposals"]
    assert (listed["text"], listed["how"]) == ("Ask before `fly deploy <app>`.", "running fly deploy (asks first)")
    assert listed["evidence"] == ["It came with no example that it must stop."]
