import json

from tests.support.box import write_files
from tests.support.importing import account, by_text, harvested, links


def bead(id, title, **fields):
    return {"id": id, "type": "decision", "title": title, "created_at": "2026-03-01T10:00:00+00:00"} | fields


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def association(id, source, relationship, target):
    return {"id": id, "source_bead": source, "relationship": relationship, "target_bead": target}


def test_the_logs_and_the_index_together_give_every_record(tmp_path):
    logged = [bead("a", "Use Postgres", detail="Locks under load", because=["many writers"]), bead("b", "Only logged")]
    index = {
        "beads": {
            "a": bead("a", "Use Postgres", detail="", status="archived"),
            "c": bead(
                "c", "Only indexed", approval_status="pending", links=[{"type": "similar_pattern", "bead_id": "b"}]
            ),
        },
        "associations": [association("1", "b", "precedes", "c")],
    }
    events = [
        {"event_type": "association_created", "payload": {"association": association("2", "c", "invalidates", "b")}},
        {"event_type": "bead_removed", "payload": {"bead_id": "d"}},
    ]
    turn = {
        "session_id": "s",
        "turn_id": "t",
        "ts": "2026-03-02T00:00:00Z",
        "user_query": "Why?",
        "assistant_final": "Locks.",
    }
    files = {
        ".beads/session-s.jsonl": lines(*logged, bead("d", "Removed")) + '{"id": "cut sho',
        ".beads/index.json": json.dumps(index),
        ".beads/events/global.jsonl": lines(*events),
        ".turns/session-s.jsonl": lines(turn),
    }
    write_files(tmp_path, files)
    harvest = harvested("core-memory", tmp_path)
    assert {text: (fact.kind, fact.lifecycle) for text, fact in by_text(harvest).items()} == {
        "Why?": ("turn", "accepted"),
        "Locks.": ("turn", "accepted"),
        "Use Postgres\nLocks under load\nBecause: many writers": ("decision", "accepted"),
        "Only logged": ("decision", "accepted"),
        "Only indexed": ("decision", "candidate"),
    }
    assert links(harvest) == {
        ("Only indexed", name, "Only logged") for name in ("follows", "refutes", "associated_with")
    }
    counts = {"beads": (3, 1), "associations": (3, 0), "turns": (1, 0), "lines": (0, 1), "events": (0, 2)}
    assert account(harvest) == counts


def test_a_damaged_index_is_reported_and_the_logs_are_still_read(tmp_path):
    write_files(tmp_path, {".beads/session-s.jsonl": lines(bead("a", "Kept")), ".beads/index.json": '{"beads'})
    assert account(harvested("core-memory", tmp_path, tmp_path / ".beads")) == {"beads": (1, 0), "index.json": (0, 1)}
