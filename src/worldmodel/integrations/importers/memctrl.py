"""memctrl: one SQLite file, whose layers, lifecycles and relations are ours by the same names."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from msgspec import Struct, json

from worldmodel.integrations.importers.harvest import LOG, Harvest, find_store, when
from worldmodel.memory.facts import USER, Draft, Evidence, Kind, Lifecycle, Relation, Verification
from worldmodel.store.foreign import Row, read_tables

_KINDS: dict[str, Kind] = {
    "observation": "observation",
    "hypothesis": "hypothesis",
    "decision": "decision",
    "derived_lesson": "lesson",
}


class _Memory(Struct):
    id: str
    content: str
    layer: str = "project"
    source: str = ""
    confidence: float = 1.0
    tags: str = "[]"
    claim_type: str = ""
    lifecycle_state: Lifecycle = "accepted"
    verification_state: Verification = "unverified"
    created_at: str = ""
    observed_at: str = ""
    updated_at: str = ""
    valid_from: str = ""
    valid_until: str = ""
    expires_at: str = ""


class _Evidence(Struct):
    memory_id: str
    source_system: str
    source_id: str
    source_revision: str = ""


class _Relation(Struct):
    from_memory_id: str
    to_memory_id: str
    relation_type: Relation
    created_at: str = ""
    metadata_json: str = "{}"


def read(harvest: Harvest, place: Path) -> None:
    path = place if place.is_file() else find_store(place, ".memctrl", "memories.db") / "memories.db"
    tables: dict[str, list[Row]] = {"memories": [], "memory_evidence": [], "memory_relations": []}
    for name, size, rows in read_tables(path, tables):
        if name in tables:
            tables[name] = rows
        else:
            harvest.skip(name, "rebuilt from the facts" if name == "tree_nodes" else LOG, size)
    evidence: defaultdict[str, list[Evidence]] = defaultdict(list)
    stored = {row.get("id") for row in tables["memories"]}

    def note(row: _Evidence) -> str | None:
        evidence[row.memory_id].append(Evidence("note", f"{row.source_system} {row.source_id}"))
        evidence[row.memory_id].append(Evidence("commit", row.source_revision))
        return None if row.memory_id in stored else "its memory is gone"

    harvest.take("memory_evidence", tables["memory_evidence"], _Evidence, note)
    harvest.take("memories", tables["memories"], _Memory, partial(_memory, harvest, evidence))
    harvest.take("memory_relations", tables["memory_relations"], _Relation, partial(_relation, harvest))


def _memory(harvest: Harvest, evidence: dict[str, list[Evidence]], row: _Memory) -> str | None:
    if row.source.startswith("checkpoint:"):
        return "a LangGraph checkpoint"
    ends = [row.valid_until, row.expires_at, row.updated_at if row.lifecycle_state == "superseded" else ""]
    draft = Draft(
        text=row.content,
        source=USER if row.source == "manual" else harvest.agent(row.source),
        kind=_KINDS.get(row.claim_type, "fact"),
        layer="user" if row.layer == "user" else "session" if row.layer == "session" else "project",
        confidence=row.confidence,
        observed_at=when(row.observed_at or row.created_at),
        valid_from=when(row.valid_from),
        valid_until=min(filter(None, map(when, ends)), default=None),
        tags=json.decode(row.tags or "[]", type=tuple[str, ...]),
        evidence=tuple(evidence[row.id]),
    )
    return harvest.fact(row.id, draft, row.lifecycle_state, row.verification_state)


def _relation(harvest: Harvest, row: _Relation) -> str | None:
    reason = json.decode(row.metadata_json or "{}", type=dict[str, object]).get("reason") or ""
    return harvest.link(row.from_memory_id, row.relation_type, row.to_memory_id, str(reason), when(row.created_at))
