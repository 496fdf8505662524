"""What an agent is told, through the installed hooks."""

from tests.support.facts import jsonl
from worldmodel.ipc.messages.memory import GetCompactionAudit, RecordFact

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}
OLD = "Stripe webhooks can arrive twice, so handlers deduplicate on the event id"


def test_a_session_gets_rules_first_then_what_each_prompt_needs_once(box):
    project = box.project(RULES)
    filler = ({"text": f"Shelf {number} holds crate {number * 7}"} for number in range(300))
    box.cli("import", "-", cwd=project, input=jsonl({"text": OLD}, *filler))
    with box.agent(project) as agent, box.client(project) as client:
        opening = agent.start().context
        assert opening.index("pnpm") < opening.index("Shelf")
        assert len(opening) <= 6000
        assert f"Left out: {301 - opening.count('Shelf')} facts" in opening
        assert agent.start().context == opening
        assert agent.fire("SubagentStart", agent_id="a1").context == opening

        agent.server.request("tools/call", name="query_fact", arguments={"query": "wait for the index"})
        assert [agent.prompt(text).context for text in ("thanks, go ahead!", "Explain what a monad is")] == ["", ""]
        assert OLD in agent.prompt("Write a handler for the Stripe refund webhook").context
        assert agent.prompt("Now test the Stripe webhook handler").context == ""

        assert agent.start("compact").context == opening
        assert OLD in agent.prompt("Now test the Stripe webhook handler").context
        (compaction,) = client.call(GetCompactionAudit(agent.session)).compactions
        assert (compaction.audit.constraints_injected, compaction.audit.characters) == (1, len(opening))


def test_an_empty_project_is_told_nothing(box):
    with box.agent(box.project()) as agent:
        assert agent.start().context == agent.prompt("Fix the build").context == ""


def test_the_words_typed_to_an_agent(box):
    project = box.project(RULES)
    with box.agent(project) as agent, box.client(project) as client:
        kept, other = (client.call(RecordFact(f"The API listens on port {port}")).id for port in (8080, 9090))
        assert "1 rule, 2 facts, 0 candidates, 1 contradiction" in agent.prompt("world-model status").block
        assert other in agent.prompt("/world-model contradictions").block
        assert "superseded 1" in agent.prompt(f"world-model resolve {kept}").block
        assert other not in agent.prompt("world-model recent").block
        assert "Forgot" in agent.prompt(f"world-model forget {kept}").block
        assert "no fact" in agent.prompt("world-model forget nothing").block
        assert "port" not in agent.start().context
