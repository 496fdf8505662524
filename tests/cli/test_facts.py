"""Import, export, forgetting, backups and projects, at the command line."""

import json

import pytest

from tests.support.facts import bytes_in, jsonl, texts
from worldmodel.errors import UserError
from worldmodel.ipc.messages.memory import (
    ExportFacts,
    FindContradictions,
    ForgetFact,
    ImportFacts,
    LinkFacts,
    QueryFact,
    RecordFact,
    ReviewFact,
)
from worldmodel.ipc.messages.projects import BackUp

ROWS = [
    {"text": "The API listens on port 8080", "observed_at": "2025-01-02T03:04:05Z", "tags": ["api"]},
    {"text": "The API listens on port 9090", "kind": "Decision", "id": 7},
    {"text": "ok", "kind": "turn", "session": 1},
    {"text": "ok", "kind": "turn", "session": 2, "observed_at": None},
    {"text": "<private>not this</private>"},
]


def test_export_import_and_export_give_the_same_data(box, tmp_path):
    here, there, file = box.project(), box.project(), tmp_path / "facts.jsonl"
    file.write_text("\ufeff" + jsonl(*ROWS).replace("\n", "\r\n\r\n"), newline="")
    with box.client(here) as user, box.client(here, "codex") as agent, box.client(there) as other:
        assert user.call(ImportFacts(str(file))).added == 4
        assert user.call(ImportFacts(str(file))).known == 4
        (pair,) = user.call(FindContradictions()).contradictions
        guess = agent.call(RecordFact("Ports are set in é.toml", "hypothesis", files=("é.toml",))).id
        user.call(ReviewFact(guess, "dispute", "never seen"))
        user.call(LinkFacts(guess, "derived_from", pair.fact_a.id))
        user.call(ForgetFact(user.call(RecordFact("Soon forgotten")).id))

        exported = box.cli("export", cwd=here)
        assert box.json("import", "-", cwd=there)["added"] == 0
        assert "5 facts and 2 links" in box.cli("import", "-", cwd=there, input=exported)
        other.call(ExportFacts(str(file)))
        assert file.read_text() == exported
        assert "forgotten" not in exported
        assert len(other.call(FindContradictions()).contradictions) == 1


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("not json", "line 601: JSON is malformed"),
        ('{"kind": "fact"}', "line 601: Object missing required field `text`"),
        ('{"text": "a", "kind": "rumour"}', "line 601: There is no kind 'rumour'"),
        ('{"text": "a", "observed_at": "01/02/2024"}', "line 601: observed_at is '01/02/2024'"),
        (json.dumps({"text": "a" * 300_000}), "line 601: It is longer"),
    ],
    ids=range(5),
)
def test_a_faulty_line_is_named_and_nothing_is_stored(box, tmp_path, line, complaint):
    (tmp_path / "in.jsonl").write_text(jsonl(*({"text": f"Row {n}"} for n in range(600))) + line)
    with box.client(box.project()) as client:
        with pytest.raises(UserError, match=complaint):
            client.call(ImportFacts(str(tmp_path / "in.jsonl")))
        assert client.call(QueryFact("row")).facts == []


def test_secrets_never_reach_the_folder_and_a_purge_leaves_no_byte(own_box):
    box, project = own_box, own_box.project()
    doomed = "The quokka ledger is kept in Ushuaia"
    rows = [{"text": f"Row {n} has DB_PASSWORD=hunter{n}"} for n in range(300)]
    rows[100:100] = [{"text": doomed, "tags": ["marsupial"]}, {"text": f"She said: {doomed}!", "kind": "turn"}]
    box.cli("import", "-", cwd=project, input=jsonl(*rows))
    with box.client(project) as client:
        id_ = client.call(QueryFact("quokka", kind="fact")).facts[0].id
        client.call(ReviewFact(id_, "dispute", "moved to Tromso, TOKEN=hunter9"))
        client.call(BackUp())
        assert b"hunter" not in bytes_in(box.state)

        box.cli("forget", id_, cwd=project)
        assert client.call(QueryFact("quokka", history=True)).facts == []
        assert b"quokka" in bytes_in(box.state)
        box.cli("forget", id_, "--purge", cwd=project)
        left = bytes_in(box.state)
        assert [word for word in (b"quokka", b"Ushuaia", b"marsupial", b"Tromso") if word in left] == []
        assert len(client.call(QueryFact("row 7")).facts) > 0
    assert "There is no fact" in box.run("forget", "nothing", cwd=project).stderr


def test_projects_are_merged_ignored_and_reset(own_box):
    box, old, new = own_box, own_box.project(name="old"), own_box.project(name="new")
    with box.client(old) as before, box.client(new) as client:
        before.call(RecordFact("Narwhal builds are slow"))
        client.call(RecordFact("Narwhal is my favourite", layer="user"))
        assert len(client.call(QueryFact("narwhal")).facts) == 1
        box.cli("projects", "merge", "old", cwd=new)
        assert len(client.call(QueryFact("narwhal")).facts) == 2
        listed = {each["project"]["name"]: each["facts"] for each in box.json("projects", cwd=new)["projects"]}
        assert (listed["new"], "old" in listed) == (1, False)

        box.cli("projects", "ignore", cwd=new)
        with pytest.raises(UserError, match="ignore"):
            client.call(RecordFact("More"))
        assert "--yes" in box.run("projects", "reset", cwd=new).stderr
        box.cli("projects", "reset", "--yes", cwd=new)
        assert texts(client.call(QueryFact("narwhal")).facts) == ["Narwhal is my favourite"]
        assert b"builds are slow" not in bytes_in(box.state)


def test_a_merge_folds_repeats_and_flags_contradictions(box):
    old, new = box.project(), box.project()
    for project, port in ((old, 8080), (new, 9090)):
        with box.client(project) as client:
            client.call(RecordFact("Builds are slow"))
            client.call(RecordFact(f"The API listens on port {port}"))
    said = box.cli("projects", "merge", old, cwd=new)
    assert "1 fact stood in both" in said and "1 contradiction" in said
    assert box.cli("list", cwd=new).count("Builds are slow") == 1


def test_a_day_at_the_terminal(box):
    project = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`.\n"})
    old = box.json("add", "The default branch is main \x1b[31m[/x]", "--key", "branch", cwd=project)["id"]
    new = box.json("add", "We work on trunk", "--key", "branch", cwd=project)["id"]
    assert "1 contradiction" in box.cli("contradictions", cwd=project)
    box.cli("resolve", new, old, cwd=project)
    shown = box.cli("show", old, cwd=project) + box.cli("list", "--history", cwd=project)
    assert f"{new} supersedes this" in shown
    assert "[superseded]" in shown
    assert "\x1b" not in shown
    digest = box.cli("export", "--format", "claude-md", cwd=project)
    assert ("pnpm" in digest, "trunk" in digest, "main" in digest) == (True, True, False)


def test_a_purge_spares_and_names_a_fact_that_says_more(own_box):
    with own_box.client(own_box.project()) as client:
        short, long = (client.call(RecordFact(text)).id for text in ("We use Postgres", "We use Postgres in staging"))
        assert long in client.call(ForgetFact(short, purge=True)).message
        assert [fact.id for fact in client.call(QueryFact("postgres")).facts] == [long]


def test_an_unknown_kind_is_named_with_those_that_there_are(box):
    said = box.run("import", "-", cwd=box.project(), input='{"text": "a", "kind": "Note"}').stderr
    assert "the input, line 1: There is no kind 'note'. Use one of fact, " in said
