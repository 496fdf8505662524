"""Each task, through the daemon and the provider's library."""

import base64
import json
from types import SimpleNamespace

import pytest

from tests.support.endpoint import HANG, Status
from worldmodel.errors import UserError
from worldmodel.integrations.models.tuning import CASES, VARIANTS
from worldmodel.ipc.messages import memory, worlds
from worldmodel.ipc.messages.learning import RecordEvent, Reflect
from worldmodel.ipc.messages.models import AskModel, GetModelStatus, ListDrafts, ReviewDraft, Subject
from worldmodel.workers.models import TASKS

ADVICE = "Always leave infrastructure changes to the pipeline."
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
ROOM = """
entities = { lamp = { lit = false }, door = { open = false } }
operators.flip = { then = ["lamp.lit = true"] }
operators.kick = { then = ["door.open = true"] }
forbidden.draught = { when = ["door.open"], reason = "It is cold." }
"""


def furnish(box):
    """A project in which every task has something to work on."""
    root = box.project(
        {"AGENTS.md": f"- {ADVICE}\n\n<private>\n\n- Always be kind to Zebulon.\n\n</private>\n", "plan.png": PNG}
    )
    client = box.client(root)
    ids = [client.call(memory.RecordFact(f"The API listens on port {port}.")).id for port in (8080, 9090)]
    client.call(worlds.SaveWorld("room", ROOM))
    client.call(worlds.ReportStep("room", "flip", ("lamp.warm = true",)))
    client.call(RecordEvent(event_type="prompt", session_id="s", description="The build broke since Node 18 lacks it."))
    subject = Subject(f"The API is on port 8080 [{ids[0]}]. It uses gRPC.", "room")

    def ask(task):
        return client.call(AskModel(task, subject, str(root / "plan.png")))

    return SimpleNamespace(root=root, client=client, ids=ids, ask=ask)


@pytest.fixture
def site(box):
    made = furnish(box)
    with made.client:
        yield made


def test_every_task_fails_cleanly(box, site, endpoint):
    for task in TASKS:
        box.configure(endpoint.settings(attempts=2))
        endpoint.script("Sure!", {"surprise": 1}, Status(429), Status(429))
        assert "not JSON of the schema" in site.ask(task).objections[0], task
        assert "was refused" in json.dumps(endpoint.requests[1])
        with pytest.raises(UserError, match="HTTP 429"):
            site.ask(task)
        endpoint.script(HANG)
        for setting, said in (({"daily_tokens": 10}, "daily cap"), ({"timeout_seconds": 0.02}, "timed out")):
            box.configure(endpoint.settings(**setting))
            with pytest.raises(UserError, match=said):
                site.ask(task)
    assert site.client.call(ListDrafts()).drafts == []


def test_advice_goes_before_the_critics(site, endpoint):
    def proposal(command, rule=ADVICE):
        examples = {"examples": [{"command": command}], "counter_examples": [{"command": "terraform plan"}]}
        return {"proposals": [{"rule": rule, "declaration": {"command": command}, **examples}]}

    endpoint.script(proposal("curl", "A rule of my own."), proposal("git status"), proposal("terraform apply"))
    (passed,) = site.ask("advice").proposals
    assert (passed.status, passed.author, passed.text) == ("waiting", "model", ADVICE)
    assert "not one of the lines" in json.dumps(endpoint.requests[1])
    assert "Zebulon" not in endpoint.sent
    assert "ordinary work" in json.dumps(endpoint.requests[2])


def test_a_session_gives_candidates_only_for_what_it_says(site, endpoint):
    facts = [
        {"text": "Node 18 lacks a feature that the build needs.", "kind": "lesson", "quote": "Node 18 lacks it"},
        {"text": "The build was broken.", "kind": "fact", "quote": "the build broke"},
        {"text": "Deploys are on Fridays.", "kind": "fact", "quote": "we deploy on Fridays"},
        {"text": "The API listens on port 8080.", "kind": "fact", "quote": "the build broke"},
    ]
    links = [{"source": 1, "relation": "caused_by", "target": place} for place in (0, 2, 3, 99)]
    endpoint.script({"facts": facts, "links": links})
    found = site.ask("session")
    assert (len(found.candidates), found.links, len(found.objections)) == (2, 1, 1)
    shown = site.client.call(memory.ShowFact(found.candidates[0].id))
    assert (shown.fact.lifecycle, shown.fact.evidence[0].kind) == ("candidate", "event")
    assert shown.view.confidence <= 0.7
    assert len(site.client.call(memory.ShowFact(site.ids[0])).fact.assertions) == 1


def test_a_judgement_changes_nothing_until_it_is_adopted(site, endpoint):
    first, second = site.ids
    endpoint.script({"judgements": [{"first": first, "second": second, "verdict": "second_holds", "reason": "Later."}]})
    (draft,) = site.ask("contradictions").drafts
    assert site.client.call(memory.FindContradictions()).total == 1
    site.client.call(ReviewDraft(draft.id, adopt=True))
    assert site.client.call(memory.ShowFact(first)).fact.lifecycle == "superseded"
    assert site.client.call(ListDrafts()).drafts == []


def test_a_named_branch_joins_the_tree(site, endpoint):
    groups = [("Service Ports", site.ids), ("again", site.ids), ("ghosts", ["x", "y"])]
    endpoint.script({"branches": [{"name": name, "facts": ids} for name, ids in groups]})
    found = site.ask("branches")
    assert (len(found.drafts), len(found.objections)) == (1, 2)
    site.client.call(ReviewDraft(found.drafts[0].id, adopt=True))
    assert len(site.client.call(memory.ListFacts(memory.Selection(topic="service-ports"))).facts) == 2


def test_a_draft_goes_with_its_fact(site, endpoint):
    endpoint.script({"branches": [{"name": "ports", "facts": site.ids}]})
    assert site.ask("branches").drafts
    site.client.call(memory.ForgetFact(site.ids[0]))
    assert site.client.call(ListDrafts()).drafts == []


def test_a_claim_needs_a_true_quote_from_a_cited_fact(site, endpoint):
    claims = [("The API is on port 8080", 0, "listens on port 8080"), ("It uses gRPC", 0, "speaks gRPC")]
    claims += [("The API is on port 8080", 1, "listens on port 9090")]
    endpoint.script(
        {"claims": [{"claim": c, "fact": site.ids[n], "quote": q, "verdict": "supported"} for c, n, q in claims]}
    )
    found = [(claim.verdict, claim.confidence) for claim in site.ask("check").claims]
    assert found == [("supported", 0.7), ("unknown", 0), ("unknown", 0)]


def test_english_may_only_add_to_a_world(site, endpoint):
    loosened = {"forbidden": {"draught": {"when": ["door.open"], "severity": "advisory"}}}
    misspelt = {"operators": {"dim": {"then": ["lampe.lit = false"]}}}
    right = {"operators": {"dim": {"then": ["lamp.lit = false"]}}, "goal": ["not lamp.lit"]}
    endpoint.script(loosened, misspelt, right)
    (draft,) = site.ask("formalize").drafts
    assert "changes forbidden.draught" in endpoint.sent
    assert "did you mean 'lamp'" in endpoint.sent
    assert "dim" not in site.client.call(worlds.GetWorld("room")).laws.operators
    site.client.call(ReviewDraft(draft.id, adopt=True))
    assert site.client.call(worlds.FindPlan("room")).steps == ["dim"]


def test_a_causal_rule_must_explain_a_surprise(site, endpoint):
    endpoint.script(
        *({"rules": {"glow": {"when": ["lamp.lit"], "then": [f"lamp.{p} = true"]}}} for p in ("red", "warm"))
    )
    (draft,) = site.ask("causes").drafts
    assert "explains none" in json.dumps(endpoint.requests[1])
    assert draft.change.definition.rules["glow"].probability == 0.7


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_image_becomes_entities_and_relations(box, endpoint, provider):
    root = box.project({"plan.png": PNG})
    box.configure(endpoint.settings(provider))
    endpoint.script({"entities": {"api": {"type": "service"}, "db": {}}, "relations": ["api reads db"]})
    with box.client(root) as client:
        (draft,) = client.call(AskModel("image", Subject(world="system"), str(root / "plan.png"))).drafts
        assert base64.b64encode(PNG).decode() in endpoint.sent
        client.call(ReviewDraft(draft.id, adopt=True))
        assert client.call(worlds.AskWorld("system", ("api reads db",))).answer == "yes"
        with pytest.raises(UserError, match="not a PNG"):
            client.call(AskModel("image", Subject(world="system"), str(root / ".git/HEAD")))


def test_solve_plans_under_the_vetoes(box, site, endpoint):
    site.client.call(worlds.SaveWorld("room", ROOM, restart=True))
    endpoint.script({"goal": []}, {"goal": ["lamp.lit"]}, {"explanation": "Flip it.\x1b[2J"}, {"goal": ["door.open"]})
    said = box.cli("model", "solve", "room", "Light", "the room.", cwd=site.root)
    assert "1. flip" in said
    assert "Flip it." in said
    assert "\x1b" not in said
    found = site.ask("solve")
    assert (found.solution.plan.status, found.solution.plan.steps) == ("vetoed", [])
    assert "no explanation" in found.objections[0]


@pytest.mark.parametrize("best", ["checklist", "plain"])
def test_a_prompt_variant_is_adopted_only_if_it_scores_better(box, endpoint, best):
    def model(request):
        instructions, material = (message["content"] for message in request["messages"])
        text = next(text for text in CASES if text in material)
        is_right = "version" in text or (best != "plain" and VARIANTS[best] in instructions)
        return {"goal": CASES[text] if is_right else ["api.up"]}

    box.configure(endpoint.settings(model=f"likes-{best}", tune_prompts=True))
    endpoint.script(otherwise=model)
    with box.client(box.project()) as client:
        with pytest.raises(UserError, match="no world"):
            client.call(AskModel("solve", Subject("Anything.", "none")))
        for _ in range(2):
            client.call(Reflect())
        assert client.call(GetModelStatus()).prompt_variant == best
    assert len(endpoint.requests) == len(CASES) * len(VARIANTS)


def test_the_users_own_agent_needs_no_model(box, site):
    box.configure("")
    given = {"world": "room", "text": f"It is on port 8080 ({site.ids[0]})."}
    with box.mcp(site.root, "models") as mcp:
        listed = {each["name"]: each.get("arguments", []) for each in mcp.request("prompts/list")["prompts"]}
        assert listed["solve"] == [{"name": "world", "required": True}, {"name": "text", "required": True}]
        names = "draw_from_session judge_contradictions name_branches check_answer formalize propose_causes solve"
        for name in names.split():
            (message,) = mcp.request("prompts/get", name=name, arguments=given)["messages"]
            assert "`submit_answer`" in message["content"]["text"]
        found = mcp.call("submit_answer", task="branches", answer={"branches": [{"name": "ports", "facts": site.ids}]})
        assert found["drafts"][0]["confidence"] == 0.7
        assert "not of the schema" in mcp.error("submit_answer", task="branches", answer={})
    assert "put under ports" in box.cli("model", "drafts", cwd=site.root)
