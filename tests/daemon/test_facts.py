"""Recording, recalling and reviewing facts, as the user and as agents."""

import time

import pytest

from tests.support.box import git
from tests.support.facts import texts
from worldmodel.errors import UserError
from worldmodel.ipc.memory import Memory
from worldmodel.ipc.messages.memory import (
    GetHealthReport,
    LinkFacts,
    ListFacts,
    NewLink,
    QueryAllProjects,
    QueryFact,
    RecordFact,
    ResolveContradiction,
    ReviewFact,
    RunDecay,
    ShowFact,
    UndoFactChange,
)


def memory(box, project, agent=""):
    box.client(project)
    return Memory(project, agent=agent, state_folder=str(box.state))


@pytest.fixture
def project(box):
    return box.project()


@pytest.fixture
def user(box, project):
    with memory(box, project) as client:
        yield client


@pytest.fixture
def agent(box, project, request):
    """Named after its test, so that its record is its own."""
    with memory(box, project, request.node.name) as client:
        yield client


def days_ago(days):
    return str(int(time.time() - days * 86400))


def test_saying_it_again_corroborates_and_reading_does_not(box, project, user):
    with box.mcp(project) as first, box.mcp(project) as second, box.mcp(project) as reader:
        said = first.call("record_fact", text="Staging is rebuilt nightly", files=[str(project / "ops/up.sh")])
        assert first.call("record_fact", text="Staging is rebuilt nightly")["id"] == said["id"]
        (seen,) = reader.call("query_fact", query="staging", limit=5)["facts"]
        assert (seen["kind"], seen["verification"], seen["confidence"]) == ("fact", "unverified", 0.7)
        assert seen["files"] == ["ops/up.sh"]
        assert reader.call("record_fact", text="Staging is rebuilt nightly")["status"] == "known"
        assert second.call("record_fact", text="staging is rebuilt nightly.")["status"] == "corroborated"
        assert "unknown field" in first.error("record_fact", text="Trust me", confirmed_by="user")
    (seen,) = user.query("rebuilding staging")
    assert (seen.verification, seen.confidence, seen.settled) == ("supported", 0.84, False)
    user.add("Staging is rebuilt nightly")
    assert user.query("staging")[0].settled


def test_a_contradiction_is_flagged_shown_and_resolved(user, agent):
    old = agent.call(RecordFact("The API listens on port 8080", observed_at=days_ago(60))).id
    new = agent.add("The API listens on port 9090")
    assert [rival.id for rival in new.contradicts] == [old]
    assert {f.id: f.contradicted_by[0].id for f in user.query("api port")} == {old: new.id, new.id: old}
    (pair,) = user.contradictions()
    assert agent.call(ResolveContradiction(pair.fact_a.id, pair.fact_b.id)).winner_id == new.id
    assert user.contradictions() == []
    assert [f.id for f in user.query("api port")] == [new.id]
    assert [f.id for f in user.query("api port", as_of=days_ago(30))] == [old]
    assert {f.id: f.labels for f in user.query("api port", history=True)} == {old: ("superseded",), new.id: ()}
    assert agent.add("The API listens on port 8080").id != old


def test_one_key_contradicts_in_any_words_until_the_user_keeps_both(user):
    ids = [user.add(text, key="Queue").id for text in ("Jobs wait in Redis", "SQS, since the spring")]
    assert len(user.contradictions()) == 1
    user.call(ResolveContradiction(*ids, "keep_both"))
    assert user.contradictions() == []
    assert len(user.query("queue")) == 2


def test_an_agent_cannot_replace_the_users_word(user, agent):
    mine, theirs = user.add("Releases are on Monday").id, agent.add("Releases are on Friday").id
    for attempt in (
        ResolveContradiction(mine, theirs, "supersede_a"),
        LinkFacts(theirs, "refutes", mine),
        RecordFact("Releases are daily", links=(NewLink("supersedes", mine),)),
    ):
        with pytest.raises(UserError, match="only they"):
            agent.call(attempt)
    with pytest.raises(UserError, match="Only the user"):
        agent.forget(mine)
    assert {fact.id for fact in user.query("releases")} == {mine, theirs}


def test_answers_are_yes_no_or_unknown(user):
    user.add("The default branch is main")
    answers = ["The default branch is main", "The default branch is develop", "Penguins migrate", "default branch?"]
    assert [user.call(QueryFact(query)).answer for query in answers] == ["yes", "no", "unknown", None]


def test_a_trace_walks_both_ways_and_lineage_has_no_cycles(user):
    decision, reason, later = (user.add(text).id for text in ("Use Kafka", "Replay is needed", "Hired a consultant"))
    assert user.trace(decision).grounding == "none"
    user.call(LinkFacts(later, "follows", decision))
    assert user.trace(decision).grounding == "partial"
    user.call(LinkFacts(reason, "supports", decision))
    trace = user.trace(decision)
    assert (trace.grounding, {fact.id for fact in trace.facts}) == ("full", {decision, reason, later})
    user.call(LinkFacts(decision, "derived_from", reason))
    user.call(LinkFacts(later, "derived_from", decision))
    with pytest.raises(UserError, match="own ancestor"):
        user.call(LinkFacts(reason, "derived_from", later))
    user.forget(reason)
    assert reason not in repr(user.trace(decision))


def test_review_is_journalled_counts_against_the_source_and_can_be_undone(user, agent, request):
    wrong = agent.add("The linter is optional").id
    user.call(ReviewFact(wrong, "refute", "CI fails without it"))
    assert user.query("linter") == []
    assert user.call(GetHealthReport()).credibility[request.node.name] == 0.82
    assert "CI fails" in user.call(ShowFact(wrong)).fact.evidence[0].ref
    user.call(UndoFactChange(wrong))
    assert texts(user.query("linter")) == ["The linter is optional"]
    assert [each.change for each in user.call(ShowFact(wrong)).history] == ["added", "refuted", "undone"]


def test_what_has_faded_or_expired_is_hidden_and_not_deleted(user, agent):
    agent.call(RecordFact("Walrus scratch note", layer="session", observed_at=days_ago(8)))
    agent.call(RecordFact("Walrus offer", valid_until=days_ago(1)))
    agent.call(RecordFact("Walrus rumour", observed_at=days_ago(200)))
    user.call(RecordFact("Walrus law", observed_at=days_ago(5000)))
    assert texts(user.call(RunDecay()).facts) == ["Walrus rumour"]
    assert texts(user.query("walrus")) == texts(user.call(ListFacts()).facts) == ["Walrus law"]
    labels = {fact.labels for fact in user.query("walrus", history=True)}
    assert labels == {(), ("expired",), ("no longer valid",), ("archived",)}


def test_worktrees_share_facts_but_not_work_in_progress(box, project, user):
    git(project, "worktree", "add", "-q", f"{project}-other")
    user.add("Ocelot builds are cached")
    user.add("Ocelot refactor is half done", layer="session")
    with memory(box, f"{project}-other") as there, memory(box, box.project()) as stranger:
        assert texts(there.query("ocelot")) == ["Ocelot builds are cached"]
        assert stranger.query("ocelot") == []
        assert {fact.project for fact in stranger.call(QueryAllProjects(QueryFact("ocelot"))).facts} == {project.name}
    assert texts(user.call(QueryFact("ocelot", layer="session")).facts) == ["Ocelot refactor is half done"]


def test_a_hit_says_why_and_where(user):
    user.add("The tests need Docker")
    (hit,) = user.call(QueryFact('docker: "a-b" OR (http://x', explain=True)).facts
    assert (hit.path, hit.why.split(";")[0]) == ("project/testing", "has docker")


def test_the_decision_log(box, project):
    with box.mcp(project, "memory") as server:
        server.call("record_decision", decision_type="rejection", agent_proposal="Add Redis", file_path="app.py")
        server.call("record_decision", decision_type="approval", agent_proposal="Add an index")
        for wanted in ({"decision_type": "rejection"}, {"file_path": "app.py"}):
            assert texts(server.call("get_decision_log", **wanted)["facts"]) == ["Rejection. Proposed: Add Redis."]
