"""Trends, the review queue, and exceptions to rules."""

import time

import pytest

from worldmodel.errors import UserError
from worldmodel.ipc.messages.guard import AddConstraint, ListConstraints, NarrowConstraint, RestoreConstraint
from worldmodel.ipc.messages.memory import RecordFact, ShowFact
from worldmodel.ipc.messages.overview import AnswerQuestion, GetTrends, ListQuestions

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"}


def test_trends_count_checks_stops_tokens_and_time(box):
    project = box.project(RULES)
    with box.agent(project) as agent, box.client(project) as client:
        opening = agent.start().context
        for command in ("npm ci", "ls", "pwd"):
            agent.bash(command)
        trends = client.call(GetTrends(time.time() - 30 * 3600, 24, 3))
    total = trends.total
    assert [period.checks for period in trends.periods] == [0, 3, 0]
    assert (total.checks, total.stopped, total.tokens) == (3, 1, len(opening) // 4)
    assert 0 < total.p50_ms <= total.p95_ms


@pytest.mark.parametrize("choice", "12b")
def test_any_answer_to_a_contradiction_can_be_undone(box, choice):
    project = box.project()
    with box.client(project, "codex") as agent, box.client(project) as user:
        ids = tuple(agent.call(RecordFact(f"The API listens on port {port}")).id for port in (8080, 9090))
        asked = user.call(ListQuestions())
        for _ in range(2):
            user.call(AnswerQuestion("contradiction", ids, choice))
            assert user.call(ListQuestions()).questions == []
            user.call(AnswerQuestion("contradiction", ids, "u"))
            assert user.call(ListQuestions()) == asked
        detail = user.call(ShowFact(ids[0]))
        assert not detail.fact.settled and [link.relation for link in detail.links] == ["contradicts"]
        with pytest.raises(UserError, match="Nothing has been decided"):
            user.call(AnswerQuestion("contradiction", ids, "u"))


def test_an_exception_spares_only_what_it_names(box):
    project = box.project(RULES)
    with box.agent(project) as agent, box.client(project) as client:
        npm, generated = (each.id for each in client.call(ListConstraints()).constraints if each.file == "AGENTS.md")
        client.call(NarrowConstraint(npm, "npm view *"))
        client.call(NarrowConstraint(generated, path="generated/*.md"))
        spared = ("npm view react", "echo > generated/a.md")
        stopped = ("npm ci", "npm view a && npm ci", "echo > generated/a.ts", "rm -r generated")
        assert [agent.bash(command).decision for command in spared + stopped] == ["pass"] * 2 + ["deny"] * 4
        assert "pnpm" in agent.start().context
        assert agent.bash(f"worldmodel constraints narrow {npm} --command 'npm *'").decision == "ask"
        client.call(RestoreConstraint(npm))
        assert agent.bash("npm view react").decision == "deny"

        with pytest.raises(UserError, match="stops no program"):
            client.call(NarrowConstraint(npm, "ls"))
        (firm,) = client.call(AddConstraint("Never run `tox`", {"severity": "inviolable"})).constraints
        with pytest.raises(UserError, match="inviolable"):
            client.call(NarrowConstraint(firm.id, "tox"))
