import json

from tests.support.importing import account, by_text, harvested, links, write_tables
from worldmodel.ipc.messages.guard import RemoveConstraint, ValidateChange

STORE = ".claude/world-model"


def fact(id, text, **columns):
    row = {"id": id, "fact_text": text, "evidence_type": "source_code", "evidence_path": "src/app.py:3-9"}
    return row | {"created_at": "2026-03-01T10:00:00", "valid_at": "2026-03-01T10:00:00"} | columns


def test_facts_keep_their_standing_and_seeded_ones_are_left(tmp_path):
    rows = [
        fact("a", "The port is 8080", status="superseded", invalid_at="2026-04-01T00:00:00", source_tool="codex"),
        fact("b", "The port is 9090", confirmer="user", derived_from='["a"]'),
        fact("c", "Jitter ended the retry storm", evidence_type="bug_fix", influence_state="pending_review"),
        fact("d", "function run exists in src/app.py"),
    ]
    write_tables(tmp_path / STORE / "facts.db", facts=rows)
    write_tables(tmp_path / STORE / "entities.db", entities=[{"id": "e"}])
    harvest = harvested("world-model-mcp", tmp_path)
    old, new, fix = harvest.facts.values()
    assert (old.lifecycle, str(old.author), old.files) == ("superseded", "codex", ("src/app.py",))
    assert old.valid_until > old.valid_from
    assert (new.settled, fix.kind, fix.lifecycle) == (True, "bug_fix", "candidate")
    assert links(harvest) == {("The port is 9090", "derived_from", "The port is 8080")}
    assert account(harvest) == {"facts": (3, 1), "entities": (0, 1)}


def write_corrections(root):
    pairs = [("a.py", "import requests", "import httpx"), ("", "npm install", "pnpm install"), ("a.md", "Hi", "Hello")]
    decisions = [
        {"id": wrong, "decision_type": "correction", "file_path": path, "reasoning": f"we like {right}"}
        | {"agent_proposal": json.dumps({"content": wrong}), "human_correction": json.dumps({"content": right})}
        for path, wrong, right in pairs
    ]
    examples = json.dumps([{"incorrect": wrong, "correct": right} for _, wrong, right in pairs])
    constraints = [
        {"id": "1", "rule_name": "user_preference", "file_pattern": "a.py", "examples": examples},
        {"id": "2", "rule_name": "no-console", "file_pattern": "src/**/*.ts", "severity": "warning"}
        | {"examples": json.dumps([{"incorrect": "console.log(...)", "correct": "logger.debug(...)"}])},
    ]
    write_tables(root / STORE / "facts.db", facts=[fact("a", "The port is 8080")])
    write_tables(root / STORE / "decisions.db", decisions=decisions)
    write_tables(root / STORE / "constraints.db", constraints=constraints)


def test_a_heap_of_corrections_becomes_a_rule_or_a_lesson_each(tmp_path):
    write_corrections(tmp_path)
    harvest = harvested("world-model-mcp", tmp_path)
    assert [rule.severity for rule in harvest.rules] == ["strong", "strong", "advisory"]
    assert harvest.rules[1].text.endswith("we like pnpm install")
    assert harvest.rules[2].patterns[0].paths == ("src/**/*.ts",)
    assert by_text(harvest)["we like Hello. Not: Hi. But: Hello."].kind == "lesson"


def test_its_rules_are_enforced_and_one_that_the_user_removes_stays_removed(box):
    project = box.project()
    write_corrections(project)
    assert len(box.json("import", "--from", "world-model-mcp", cwd=project)["constraints"]) == 3
    with box.client(project) as client:
        (reason,) = client.call(ValidateChange("npm ci")).reasons
        assert reason.decision == "deny"
        client.call(RemoveConstraint(reason.constraint))
    assert box.json("import", "--from", "world-model-mcp", cwd=project)["constraints"] == []
