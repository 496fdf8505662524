from datetime import datetime

import pytest

from tests.support.importing import NOW, account, by_text, harvested, links, write_tables
from worldmodel.errors import UserError
from worldmodel.memory.facts import Evidence
from worldmodel.memory.standing import Standing

MADE = "2024-03-01T10:00:00"


def memory(id, content, **columns):
    return {"id": id, "content": content, "layer": "project", "source": "mcp", "created_at": MADE} | columns


def read(root, *memories, **tables):
    write_tables(root / ".memctrl/memories.db", memories=memories, **tables)
    return harvested("memctrl", root)


def test_times_sources_states_evidence_and_relations_carry_over(tmp_path):
    harvest = read(
        tmp_path,
        memory("a", "We use Flask", lifecycle_state="superseded", updated_at="2024-04-01T00:00:00"),
        memory("b", "We use FastAPI", claim_type="decision", source="manual", tags='["stack"]'),
        memory("c", "It is the cache", lifecycle_state="rejected", verification_state="refuted", layer="session"),
        memory_relations=[
            {"from_memory_id": "b", "to_memory_id": "a", "relation_type": "supersedes"},
            {"from_memory_id": "b", "to_memory_id": "gone", "relation_type": "supports"},
        ],
        memory_evidence=[{"memory_id": "b", "source_system": "heli", "source_id": "t1", "source_revision": "abc123"}],
        triggers_log=[{"id": "t"}],
    )
    old, new, wrong = harvest.facts.values()
    assert (old.lifecycle, old.valid_until) == ("superseded", datetime(2024, 4, 1).timestamp())
    assert (new.kind, new.settled, new.tags, str(old.author)) == ("decision", True, ("stack",), "mcp")
    assert new.created_at == new.observed_at == datetime.fromisoformat(MADE).timestamp()
    assert {Evidence("commit", "abc123"), Evidence("note", "imported from memctrl: b")} < set(new.evidence)
    assert (wrong.lifecycle, wrong.verification, wrong.layer) == ("rejected", "refuted", "session")
    assert links(harvest) == {("We use FastAPI", "supersedes", "We use Flask")}
    counts = {"memories": (3, 0), "memory_relations": (1, 1), "memory_evidence": (1, 0), "triggers_log": (0, 1)}
    assert account(harvest) == counts


def test_an_old_memory_is_not_retired_on_arrival(tmp_path):
    (fact,) = read(tmp_path, memory("a", "Prefers tabs", layer="user")).facts.values()
    assert Standing(NOW).holds(fact)
    assert not Standing(NOW).should_retire(fact)


def test_a_faulty_row_costs_only_itself_and_is_reported(tmp_path):
    rows = [memory("a", "Fine"), memory("b", "Fine"), memory("c", " "), memory("d", "Odd", created_at="soon")]
    harvest = read(tmp_path, *rows, memory("e", None), memory("f", "Bad tags", tags="{"))
    assert list(by_text(harvest)) == ["Fine"]
    assert account(harvest) == {"memories": (1, 5)}
    assert any("'soon'" in reason for reason in harvest.accounts["memories"].skipped)


def test_a_long_text_is_kept_whole_in_linked_parts(tmp_path):
    text = " ".join(f"word{number}" for number in range(3000))
    harvest = read(tmp_path, memory("a", text))
    assert " ".join(by_text(harvest)) == text
    assert [relation for _, relation, _ in harvest.links] == ["part_of", "part_of"]


def test_the_store_can_be_named_in_any_way_and_a_missing_or_broken_one_is_named(tmp_path):
    with pytest.raises(UserError, match=r"no \.memctrl/memories\.db"):
        harvested("memctrl", tmp_path)
    ids = list(read(tmp_path, memory("a", "Fine")).facts)
    for place in (".memctrl", ".memctrl/memories.db"):
        assert list(harvested("memctrl", tmp_path, tmp_path / place).facts) == ids
    (tmp_path / ".memctrl/memories.db").write_text("not a database")
    with pytest.raises(UserError, match="cannot be read"):
        harvested("memctrl", tmp_path)
