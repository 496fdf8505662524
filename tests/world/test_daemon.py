"""Worlds through the real daemon: MCP, the command line and the Python client."""

import json

import psutil
import pytest

from tests.support.box import eventually
from tests.world.learning.test_mining import SHELF
from tests.world.worlds import CIRCUIT, MEDICINE, MIGRATION
from worldmodel.errors import UserError
from worldmodel.ipc.messages import worlds as m
from worldmodel.ipc.messages.memory import RecordFact

ROAD = """
goal = ["car.home"]
entities.car = { home = false }
operators.speed.then = ["car.home = true", "car.fined = true"]
forbidden.no-fines.when = ["car.fined"]
forbidden.no-crash = { when = ["car.crashed"], severity = "inviolable" }
"""


@pytest.fixture
def agent(box):
    with box.client(box.project(), agent="tester") as client:
        yield client


def test_the_migration_in_the_docs_through_mcp(box):
    with box.mcp(box.project(), "world") as mcp:
        assert mcp.call("save_world", world="rename", text=MIGRATION.read_text())["entities"] == 5
        hasty = mcp.call("check_plan", world="rename", steps=["add-column", "backfill", "read-new api"])
        assert hasty["reason"] == (
            "reads-missing-data (strong) at step 3 (read-new api) with ?s = api, ?c = new: Users would see blank names."
        )
        found = mcp.call("find_plan", world="rename", optimal=True)
        assert (len(found["steps"]), found["commands"][-1]) == (11, "alembic upgrade drop_name")
        assert mcp.call("report_step", world="rename", call="add-column")["as_predicted"]
        surprise = ["not billing writes new"]
        assert not mcp.call("report_step", world="rename", call="write-both billing", observed=surprise)["as_predicted"]
        assert "write-both billing" in mcp.call("find_plan", world="rename")["steps"]
        assert "no world 'renam'. This project has: rename" in mcp.error("find_plan", world="renam")


def test_commands_are_judged_by_the_projects_constraints(box):
    project = box.project({"AGENTS.md": "- Never run `npm publish`.\n- Run `pytest` before `git push`."})
    publish = 'operators.publish = { then = ["lib.out = true"], command = "cd lib && npm publish" }'
    by_ci = """
    operators.test = { then = ["lib.tested = true"], command = "pytest" }
    operators.push = { when = ["lib.tested"], then = ["lib.out = true"], command = "git push origin topic" }
    """
    with box.client(project, agent="tester") as agent:
        agent.call(m.SaveWorld("w", f'goal = ["lib.out"]\nentities.lib = {{}}\n{publish}'))
        refused = agent.call(m.FindPlan("w"))
        assert (refused.status, refused.vetoes[0].reason) == ("vetoed", "Never run `npm publish`. (AGENTS.md:1)")
        agent.call(m.SaveWorld("w", by_ci, merge=True))
        assert agent.call(m.FindPlan("w")).steps == ["test", "push"]


def test_only_the_user_loosens_the_users_world(box):
    project = box.project({"road.toml": ROAD})
    box.cli("world", "save", "road", "road.toml", cwd=project)
    with box.client(project, agent="tester") as agent:
        for request in (
            m.SaveWorld("road", ROAD.replace("forbidden.no-fines", "# ")),
            m.SaveWorld("road", 'forbidden.no-fines = { when = ["car.fined"], severity = "advisory" }', merge=True),
            m.RemoveWorld("road"),
            m.AllowState("road", "no-fines"),
        ):
            with pytest.raises(UserError, match="he user"):
                agent.call(request)
        agent.call(m.SaveWorld("road", 'forbidden.no-dents.when = ["car.dented"]', merge=True))
        assert box.run("world", "plan", "road", cwd=project).returncode == 5
        box.cli("world", "allow", "road", "no-fines", cwd=project)
        assert agent.call(m.FindPlan("road")).steps == ["speed"]
    with box.client(project) as user:
        user.call(m.AllowState("road", "no-fines", 0))
        assert user.call(m.FindPlan("road")).status == "vetoed"
        with pytest.raises(UserError, match="inviolable"):
            user.call(m.AllowState("road", "no-crash"))
        last = user.call(m.GetWorldHistory("road")).changes[-1]
        assert (last.author, json.loads(last.detail)) == ("tester", ["added forbidden.no-dents"])


def test_questions(agent):
    agent.call(m.SaveWorld("circuit", CIRCUIT))
    agent.call(m.SaveWorld("ward", MEDICINE))
    assert agent.call(m.TakeStep("circuit", "flip")).rules == ["current"]
    assert len(agent.call(m.PredictStep("ward", "medicine")).outcomes) == 3
    assert agent.call(m.AskWorld("circuit", ("light.lit",))).answer == "yes"
    assert agent.call(m.FindPolicy("ward")).probability == pytest.approx(0.933333)
    assert "light.lit = false" in agent.call(m.WhatIf("circuit", 1, "drain")).differences
    assert agent.call(m.GetWorld("circuit", since=0)).state == ["light.lit = true", "switch.on = true"]
    assert agent.call(m.AskCauses("circuit", "charged", "on")).independent
    agent.call(m.RecordEpisode("circuit", ("light.lit",), ("flip",), True, "switch-on"))
    assert agent.call(m.RecallEpisodes("circuit")).skills[0].skill.name == "switch-on"
    agent.call(m.RecordClaim("circuit", "stranger", "not light.lit"))
    gaps = agent.call(m.FindGaps("circuit"))
    assert (gaps.agents[0].claims.wrong, gaps.history[0].count) == (1, 3)
    assert agent.call(m.ChooseGoal("circuit", (("light.used",),))).rulings[0].steps == ["read"]


def test_rules_are_learned_through_the_sandbox(agent):
    agent.call(m.SaveWorld("shelf", SHELF))
    for name in "ab":
        agent.call(m.ReportStep("shelf", f"push {name}", (f"{name}.falling = true",)))
    assert agent.call(m.LearnWorldRules("shelf", adopt=True)).objections == {}
    assert agent.call(m.ReportStep("shelf", "push c", ("c.falling = true",))).as_predicted
    assert "repeats" in agent.call(m.LearnWorldRules("shelf", adopt=True)).objections["learned-falling-true"]


def test_a_refused_change_loses_nothing(agent):
    agent.call(m.SaveWorld("w", CIRCUIT))
    agent.call(m.TakeStep("w", "flip"))
    before = agent.call(m.GetWorld("w"))
    for request, message in [
        (m.SaveWorld("w", CIRCUIT.replace("flip", "flop")), "step 1 of the history no longer works"),
        (m.SaveWorld("w", "goal = ["), "w.toml: "),
        (m.TakeStep("w", effects=("light.key = ghp_" + "a1B2" * 9,)), "would store a secret"),
        (m.TakeStep("w"), "either a call or effects"),
    ]:
        with pytest.raises(UserError, match=message):
            agent.call(request)
    assert agent.call(m.GetWorld("w")) == before


def test_the_project_as_a_world(box):
    files = {"db.py": "", "api.py": "import db", "cli.py": "", "tests/test_api.py": "import api"}
    project = box.project(files)
    with box.client(project, agent="tester") as agent:
        assert agent.call(m.SaveCodebaseWorld("code")).entities == 4
        [change] = agent.call(m.PredictStep("code", "change db.py")).outcomes
        assert '"tests/test_api.py".affected = true' in change.effects and "cli.py" not in str(change)
        agent.call(m.SaveWorld("code", 'forbidden.broken.when = ["?m.broken"]', merge=True))
        assert agent.call(m.CheckPlan("code", ("remove db.py",))).vetoes[0].match == {"?m": "api.py"}
        (project / "api.py").write_text("import cli")
        eventually(
            lambda: (
                agent.call(m.SaveCodebaseWorld("code"))
                and not agent.call(m.CheckPlan("code", ("remove db.py",))).vetoes
            )
        )
        assert agent.call(m.CheckPlan("code", ("remove cli.py",))).verdict == "vetoed"


def test_a_world_outlives_the_daemon_and_a_search_can_be_cancelled(own_box):
    project = own_box.project({"w.toml": 'entities.c = { n = 0 }\noperators.up.then = ["c.n += 2"]'})
    own_box.cli("world", "save", "w", "w.toml", cwd=project)
    with own_box.client(project) as client:
        client.call(m.TakeStep("w", "up"))
    own_box.stop()
    assert own_box.cli("world", "ask", "w", "c.n == ?n", cwd=project) == "yes\n?n=2\n"
    [worker] = psutil.Process(own_box.pid).children()
    with own_box.mcp(project, "world") as mcp:
        arguments = {"world": "w", "goal": ["c.n == 1"], "seconds": 600}
        idle = worker.cpu_times().user
        mcp.send(
            {
                "jsonrpc": "2.0",
                "id": "long",
                "method": "tools/call",
                "params": {"name": "find_plan", "arguments": arguments},
            }
        )
        eventually(lambda: worker.cpu_times().user > idle + 0.1)
        mcp.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "long"}})
        eventually(lambda: not worker.is_running())
        assert mcp.call("ask_world", world="w", conditions=["c.n == 2"])["answer"] == "yes"


def test_the_gap_map_covers_memory(agent):
    guess = agent.call(RecordFact("The queue drains in a minute."))
    agent.call(RecordFact("The API listens on port 8080.", key="api.port"))
    rival = agent.call(RecordFact("The API listens on port 9090.", key="api.port"))
    kinds = {gap.subject: gap.kind for gap in agent.call(m.FindGaps()).gaps}
    assert (kinds[guess.id], kinds[rival.id]) == ("unverified-fact", "disputed-fact")


def test_a_better_heuristic_is_committed_in_an_idle_window(box):
    lamps = "".join(f'entities.l{n}.type = "lamp"\n' for n in range(6))
    text = f"""{lamps}
    heuristic = "blind"
    goal = ["l0.colour == red", "l1.colour == blue", "l2.colour == red", "l3.colour == blue"]
    operators.red = {{ parameters.l = "lamp", then = ["?l.colour = red"] }}
    operators.blue = {{ parameters.l = "lamp", then = ["?l.colour = blue"] }}
    """
    project = box.project()
    with box.client(project) as user:
        user.call(m.SaveWorld("lamps", text))
        assert user.call(m.GetWorld("lamps")).laws.heuristic == "blind"
        box.cli("reflect", cwd=project)
        assert user.call(m.GetWorld("lamps")).laws.heuristic == "relaxed-plan"
        assert user.call(m.GetWorldHistory("lamps")).changes[-1].author == "tuner"


def test_the_gap_map_has_facts_whose_code_is_gone(box):
    project = box.project({"queue.py": "def drain(): ..."})
    box.cli("seed", cwd=project)
    with box.client(project, agent="tester") as agent:
        fact = agent.call(RecordFact("The queue drains in a minute.", files=("queue.py",)))
        (project / "queue.py").unlink()
        box.cli("seed", cwd=project)
        eventually(
            lambda: [(gap.kind, gap.subject) for gap in agent.call(m.FindGaps()).gaps] == [("stale-fact", fact.id)]
        )
