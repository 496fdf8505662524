"""core-memory: logs of JSON lines and an index of them. The two diverge after a crash, so both are read."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from worldmodel.integrations.importers.harvest import LOG, Harvest, find_store, text_of, when
from worldmodel.memory.facts import USER, Draft, Evidence, Kind, Lifecycle, Relation
from worldmodel.store.foreign import Row

T = TypeVar("T")

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("decision", "precedent"), "decision"),
    **dict.fromkeys(("lesson", "reflection", "design_principle"), "lesson"),
    **dict.fromkeys(("outcome", "tool_call", "checkpoint", "operational_event", "transcript"), "outcome"),
    **dict.fromkeys(("evidence", "structured_observation", "data_insight", "incident", "blocked"), "observation"),
    "goal": "goal",
    "hypothesis": "hypothesis",
}
_RELATIONS: dict[str, Relation] = {
    **{name: name for name in get_args(Relation)},
    "invalidates": "refutes",
    "unblocks": "enables",
    "applies_pattern_of": "derived_from",
}
_REVERSED: dict[str, Relation] = {"precedes": "follows", "superseded_by": "supersedes"}
_APPROVALS: dict[str, Lifecycle] = {"pending": "candidate", "rejected": "rejected"}


class _Bead(Struct):
    id: str
    type: str = ""
    title: str = ""
    summary: list[str] | str = ""
    because: list[str] | str = ""
    detail: str = ""
    status: str = ""
    approval_status: str = ""
    authority: str = ""
    confidence: float = 1.0
    session_id: str = ""
    tags: tuple[str, ...] = ()
    source_turn_ids: tuple[str, ...] = ()
    links: list[Row] = []
    supersedes: list[str] = []
    derived_from_bead_ids: list[str] = []
    created_at: str = ""
    observed_at: str = ""
    effective_from: str = ""
    effective_to: str = ""


class _Association(Struct):
    source_bead: str
    target_bead: str
    relationship: str = ""
    explanation: str = ""
    status: str = ""
    created_at: str = ""


class _Turn(Struct):
    session_id: str
    turn_id: str
    ts: str = ""
    user_query: str = ""
    assistant_final: str = ""


class _Index(Struct):
    beads: dict[str, Row] = {}
    associations: list[Row] = []
    entities: Row = {}


class _Payload(Struct):
    association: Row = {}
    association_id: str = ""
    bead_id: str = ""


class _Event(Struct):
    event_type: str = ""
    payload: _Payload = field(default_factory=_Payload)


class _Archived(Struct):
    snapshot: Row


def _lines(harvest: Harvest, folder: Path, glob: str, shape: type[T]) -> Iterator[T]:
    for path in sorted(folder.glob(glob)):
        for line in filter(str.strip, text_of(path).split("\n")):
            try:
                yield msgspec.json.decode(line, type=shape)
            except (ValueError, RecursionError):
                harvest.skip("lines", f"damaged, in {path.name}")


def read(harvest: Harvest, place: Path) -> None:
    folder = find_store(place.parent if place.name == ".beads" else place, ".core-memory", ".beads") / ".beads"
    try:
        index = msgspec.json.decode(text_of(folder / "index.json") or "{}", type=_Index)
    except ValueError:
        index = _Index()
        harvest.skip("index.json", "damaged; the logs were read without it")
    events = [
        event
        for glob in ("global.jsonl", "session-*.jsonl")
        for event in _lines(harvest, folder / "events", glob, _Event)
    ]
    ended = {
        event.payload.association_id or event.payload.bead_id
        for event in events
        if event.event_type in ("bead_removed", "association_retracted")
    }
    logged = list(_lines(harvest, folder, "session-*.jsonl", Row))
    logged += (each.snapshot for each in _lines(harvest, folder, "archive.jsonl", _Archived))
    linked = [event.payload.association for event in events if event.event_type == "association_created"]
    beads, associations = _latest([*logged, *index.beads.values()]), _latest([*linked, *index.associations])
    for kind, records in (("beads", beads), ("associations", associations)):
        harvest.skip(kind, "removed there", sum(records.pop(name, None) is not None for name in ended))
    inline: list[_Association] = []
    harvest.take(
        "turns", _lines(harvest, folder.parent / ".turns", "session-*.jsonl", Row), _Turn, partial(_turn, harvest)
    )
    harvest.take("beads", beads.values(), _Bead, partial(_bead, harvest, inline))
    harvest.take("associations", [*associations.values(), *inline], _Association, partial(_association, harvest))
    harvest.skip("entities", "rebuilt from the facts", len(index.entities))
    harvest.skip("events", LOG, len(events))


def _latest(copies: list[Row]) -> dict[str, Row]:
    """Later copies win field by field. Compaction blanks fields in the index, so a blank wins nothing."""
    records: dict[str, Row] = {}
    for number, copy in enumerate(copies):
        filled = {name: value for name, value in copy.items() if value not in (None, "", [], {})}
        records.setdefault(str(copy.get("id", number)), {}).update(filled)
    return records


def _turn(harvest: Harvest, row: _Turn) -> str | None:
    name = f"{row.session_id}/{row.turn_id}"
    said = Draft(text=row.user_query, source=USER, kind="turn", observed_at=when(row.ts), session=row.session_id)
    answer = replace(said, text=row.assistant_final, source=harvest.agent(session=row.session_id))
    refusals = harvest.fact(f"{name}/prompt", said), harvest.fact(name, replace(answer, evidence_type="other"))
    return refusals[0] if all(refusals) else None


def _bead(harvest: Harvest, inline: list[_Association], row: _Bead) -> str | None:
    if row.type in ("session_start", "session_end"):
        return "only marks a session's start or end"
    summary, because = (text if isinstance(text, str) else "; ".join(text) for text in (row.summary, row.because))
    confirmed = row.authority == "user_confirmed" or row.approval_status == "approved"
    sentences = dict.fromkeys((row.title, summary, row.detail, because and f"Because: {because}"))
    draft = Draft(
        text="\n".join(filter(None, sentences)),
        source=USER if confirmed else harvest.agent(session=row.session_id),
        kind=_KINDS.get(row.type, "fact"),
        layer="session" if row.status == "transient" else "project",
        confidence=row.confidence,
        observed_at=when(row.observed_at or row.created_at),
        valid_from=when(row.effective_from),
        valid_until=when(row.effective_to),
        session=row.session_id,
        tags=row.tags,
        evidence=tuple(Evidence("note", f"turn {turn}") for turn in row.source_turn_ids),
    )
    inline += [_Association(row.id, str(each.get("bead_id")), str(each.get("type"))) for each in row.links]
    inline += [_Association(row.id, older, "supersedes") for older in row.supersedes]
    inline += [_Association(row.id, origin, "derived_from") for origin in row.derived_from_bead_ids]
    # "archived" there means compacted, and such a record is still recalled.
    lifecycle = _APPROVALS.get(row.approval_status, "accepted")
    return harvest.fact(row.id, draft, "superseded" if row.status == "superseded" else lifecycle)


def _association(harvest: Harvest, row: _Association) -> str | None:
    if row.status in ("retracted", "superseded"):
        return "removed there"
    name, at = row.relationship, when(row.created_at)
    if name in _REVERSED:
        return harvest.link(row.target_bead, _REVERSED[name], row.source_bead, row.explanation, at)
    reason = row.explanation if name in _RELATIONS else f"{name}: {row.explanation}".strip(": ")
    return harvest.link(row.source_bead, _RELATIONS.get(name, "associated_with"), row.target_bead, reason, at)
