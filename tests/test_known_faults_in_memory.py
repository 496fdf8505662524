"""Faults that users of memory tools meet, and that belong to no one module."""

import json

from tests.support.box import git
from tests.support.secrets import SHAPES
from tests.support.sessions import facts, reply, run, stored_bytes
from worldmodel.ipc.messages.memory import QueryFact, RecordFact

SECRET = "zebrafish"
LEAK = f"pw: {SECRET}"
ORDINARY = "git@github.com:acme/api.git at 3f786850e387550fdab836ed7e6dc881de23001b, 2026-03-01T10:20:30Z"


def test_no_write_path_keeps_a_secret_or_what_a_file_holds(own_box):
    project = own_box.project({".env": f"HOST={SECRET}"})
    rows = [{"text": template.format(secret)} for template, secret in SHAPES if secret == "swordfish"]
    own_box.cli("import", "-", cwd=project, input="\n".join(map(json.dumps, [*rows, {"text": ORDINARY}])))
    with own_box.mcp(project, "all") as mcp, own_box.agent(project) as agent:
        labels = {name: [LEAK] for name in ("tags", "files", "symbols")}
        one = mcp.call("record_fact", text=LEAK, key=LEAK, evidence=[{"kind": "note", "ref": LEAK}], **labels)["id"]
        other = mcp.call("record_decision", decision_type="approval", reasoning=LEAK, session_id=LEAK)["id"]
        mcp.call("link_facts", source=one, relation="supports", target=other, reason=LEAK)
        mcp.call("review_fact", id=one, action="dispute", reason=LEAK)
        mcp.call("resolve_contradiction", fact_a_id=one, fact_b_id=other, strategy="supersede_a", notes=LEAK)
        mcp.call("record_event", event_type=LEAK, description=LEAK, reasoning=LEAK, entities=[LEAK], session_id=LEAK)
        for command in (f"DB_PASSWORD={SECRET} make test", f"sed -i 's/a/{SECRET}/' a && make test"):
            mcp.call(
                "record_test_outcome", command=command, test_results=[{"name": LEAK, "passed": False, "error": LEAK}]
            )
        mcp.call("record_compaction_audit", session_id=LEAK)
        mcp.call("propose_constraint", rule=f"Never run `tox`, {LEAK}", examples=[{"command": f"ls; {LEAK}"}])
        mcp.call("record_correction", before="npm ci", after="pnpm install", reasoning=LEAK)
        mcp.call("query_fact", query=LEAK)
        agent.prompt(f"Never run `nox` here, {LEAK}. From now on, log in as bob with password {SECRET}.")
        run(agent, f"mysql -p{SECRET} app", f"Access denied, {LEAK}", fails=True)
        run(agent, "cat .env && false", f"HOST={SECRET}", fails=True)
        run(agent, f"sed -i 's/a/{SECRET}/' .env; python -c 'print(\"{SECRET}\")' > .env; nox")
        read = {"tool_name": "Read", "tool_input": {"file_path": str(project / ".env")}, "tool_use_id": "1"}
        agent.fire("PostToolUse", tool_response={"file": {"content": f"HOST={SECRET}"}}, **read)
        reply(agent, f"It works with {LEAK}")
    own_box.cli("reflect", cwd=project)
    exported = own_box.cli("export", cwd=project)
    everything = stored_bytes(own_box) + exported.encode()
    assert ORDINARY in exported and b"It works with" in everything
    assert [secret for secret in (SECRET, "swordfish") if secret.encode() in everything] == []


def test_what_is_forgotten_expired_or_refuted_is_not_injected_and_what_is_forgotten_is_not_exported(box):
    project = box.project()
    with box.client(project) as user, box.agent(project) as agent:
        user.call(RecordFact("The quokka ledger closed", valid_until="2020-01-01"))
        for command, text in (("forget", "The quokka ledger is in Ushuaia"), ("refute", "The quokka ledger is green")):
            box.cli(command, user.call(RecordFact(text)).id, cwd=project)
        assert not agent.start().context and not agent.prompt("where is the quokka ledger?").context
        assert not user.call(QueryFact("Ushuaia", history=True)).facts
    assert "Ushuaia" not in box.cli("export", cwd=project)


def test_a_repeated_query_honours_another_layer_filter(box):
    with box.client(box.project()) as user:
        for layer in ("project", "session"):
            user.call(RecordFact(f"The walrus flag is set in the {layer}", layer=layer))
        for layer in ("project", "session", "project"):
            assert [fact.layer for fact in user.call(QueryFact("walrus flag", layer=layer)).facts] == [layer]


def test_punctuation_in_a_query_or_a_fact_is_only_text(box):
    project, text = box.project(), 'See https://a.example/x-y?z:1 [/x] [bold] "AND (NEAR*'
    box.cli("add", text, cwd=project)
    assert text in box.cli("query", text, cwd=project)


def test_a_huge_record_is_refused_and_a_long_one_comes_back_cut(box):
    with box.mcp(box.project()) as mcp:
        assert "10,000" in mcp.error("record_fact", text="walrus " * 700_000)
        mcp.call("record_fact", text="walrus " * 1400)
        assert len(mcp.call("query_fact", query="walrus")["facts"][0]["text"]) == 2000


def test_a_commit_promotes_no_scratch_note(box):
    project = box.project()
    with box.mcp(project) as mcp:
        mcp.call("record_fact", text="Maybe the walrus cache is the culprit", layer="session")
    git(project, "commit", "--allow-empty", "-m", "Work")
    box.cli("reflect", "--on-commit", cwd=project)
    box.cli("reflect", cwd=project)
    assert [fact.layer for fact in facts(box, project, "fact")] == ["session"]
