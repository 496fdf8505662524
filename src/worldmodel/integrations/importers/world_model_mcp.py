"""world-model-mcp: a folder of SQLite files. Its rules say nothing of what to match, so that is worked out here."""

import re
from functools import partial
from pathlib import Path
from typing import get_args

from msgspec import Struct, json
from msgspec.structs import replace

from worldmodel.guard.constraints import Rule
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.prose import compile_text
from worldmodel.integrations.importers.harvest import LOG, Harvest, find_store, when
from worldmodel.learning.pairs import rule_from_pair
from worldmodel.memory.facts import USER, Draft, Evidence, EvidenceType, Lifecycle, Source
from worldmodel.redaction import redact
from worldmodel.store.foreign import Row, read_tables
from worldmodel.text import labelled, one_line

EXCERPT = 300
"""A decision may hold a whole file, and we keep no file's contents."""

_REBUILT = "rebuilt from the code and its history"
_FROM_CODE = ("entities", "relationships", "co_edits")
_SEEDED = re.compile(r"\w+ \S+ exists in .+|File .+ seeded with \d+ entities|PR #\d+ review comments ingested from .+")
_INFLUENCE: dict[str, Lifecycle] = {"observed": "candidate", "pending_review": "candidate", "blocked": "rejected"}
_MIXED = "user_preference"
"""Unrelated corrections pile up in this one rule, under the first one's file and the last one's reason."""


class _Fact(Struct):
    id: str
    fact_text: str
    status: str = ""
    influence_state: str = ""
    evidence_type: str = ""
    evidence_path: str = ""
    derived_from: str = ""
    confidence: float = 1.0
    session_id: str = ""
    source_tool: str = ""
    confirmer: str = ""
    content_type: str = ""
    created_at: str = ""
    valid_at: str = ""
    invalid_at: str = ""
    expires_at: str = ""


class _Example(Struct):
    incorrect: str = ""
    correct: str = ""


class _Constraint(Struct):
    id: str
    rule_name: str = ""
    description: str = ""
    file_pattern: str = ""
    examples: str = "[]"
    severity: str = "error"
    created_at: str = ""


class _Decision(Struct):
    id: str
    decision_type: str
    agent_proposal: str = "{}"
    human_correction: str = "{}"
    file_path: str = ""
    reasoning: str = ""
    session_id: str = ""
    timestamp: str = ""


class _Annotation(Struct):
    id: str
    rationale: str
    author: str = ""
    session_id: str = ""
    timestamp: str = ""


def read(harvest: Harvest, place: Path) -> None:
    tables: dict[str, list[Row]] = {"facts": [], "decisions": [], "constraints": [], "annotations": []}
    for path in sorted(find_store(place, ".claude/world-model", "facts.db").glob("*.db")):
        for name, size, rows in read_tables(path, tables):
            if name in tables:
                tables[name] += rows
            else:
                harvest.skip(name, _REBUILT if name in _FROM_CODE else LOG, size)
    derivations: list[tuple[str, str]] = []
    harvest.take("facts", tables["facts"], _Fact, partial(_fact, harvest, derivations))
    for fact, origin in derivations:
        harvest.link(fact, "derived_from", origin)
    occasions: dict[tuple[str, str], _Decision] = {}
    harvest.take("decisions", tables["decisions"], _Decision, partial(_decision, harvest, occasions))
    harvest.take("constraints", tables["constraints"], _Constraint, partial(_constraint, harvest, occasions))
    harvest.take("annotations", tables["annotations"], _Annotation, partial(_annotation, harvest))


def _fact(harvest: Harvest, derivations: list[tuple[str, str]], row: _Fact) -> str | None:
    if row.evidence_type == "source_code" and _SEEDED.fullmatch(row.fact_text):
        return _REBUILT
    derivations += [(row.id, origin) for origin in json.decode(row.derived_from or "[]", type=list[str] | None) or ()]
    in_file = row.evidence_type in ("source_code", "test", "bug_fix") and row.evidence_path != "unknown"
    by_user = row.confirmer or row.source_tool == "user"
    draft = Draft(
        text=row.fact_text,
        source=USER if by_user else harvest.agent(row.source_tool, row.session_id),
        kind="bug_fix" if row.evidence_type == "bug_fix" else "fact",
        confidence=row.confidence,
        observed_at=when(row.created_at),
        valid_from=when(row.valid_at),
        valid_until=min(filter(None, map(when, (row.invalid_at, row.expires_at))), default=None),
        session=row.session_id,
        tags=(row.content_type,),
        files=harvest.files(row.evidence_path.partition(":")[0]) if in_file else (),
        evidence=(Evidence("file" if in_file else "note", row.evidence_path),),
        evidence_type=next((known for known in get_args(EvidenceType) if known == row.evidence_type), None),
    )
    lifecycle = "superseded" if row.status == "superseded" else _INFLUENCE.get(row.influence_state, "accepted")
    return harvest.fact(row.id, draft, lifecycle, "supported" if row.status == "corroborated" else "unverified")


def _content(encoded: str) -> str:
    fields = json.decode(encoded or "{}", type=dict[str, object])
    return str(fields.get("content") or "; ".join(f"{name}: {value}" for name, value in fields.items()))


def _excerpt(text: str) -> str:
    return one_line(redact(text), EXCERPT)


def _decision(harvest: Harvest, occasions: dict[tuple[str, str], _Decision], row: _Decision) -> str | None:
    proposed, corrected = _content(row.agent_proposal), _content(row.human_correction)
    occasions[proposed, corrected] = row
    parts = {"Proposed": _excerpt(proposed), "Corrected to": _excerpt(corrected), "Because": row.reasoning}
    draft = Draft(
        text=labelled(row.decision_type.capitalize(), parts),
        source=harvest.agent(session=row.session_id),
        kind="decision",
        observed_at=when(row.timestamp),
        session=row.session_id,
        tags=(row.decision_type,),
        files=harvest.files(row.file_path),
    )
    return harvest.fact(row.id, draft)


def _constraint(harvest: Harvest, occasions: dict[tuple[str, str], _Decision], row: _Constraint) -> None:
    """Each example gives a rule or, if no rule follows from it, a lesson."""
    for number, example in enumerate(json.decode(row.examples or "[]", type=list[_Example]) or [_Example()]):
        path, reason, scope = row.file_pattern, row.description, row.file_pattern
        if row.rule_name == _MIXED:
            occasion = occasions.get((example.incorrect, example.correct))
            path, reason, scope = (occasion.file_path, occasion.reasoning, "") if occasion else (path, "", "")
        paired = rule_from_pair(example.incorrect, example.correct, path, reason)
        rules = [_fitted(rule, scope, row.severity) for rule in ([paired] if paired else compile_text(reason))]
        if rules and all(redact(text := json.encode(rule.patterns).decode()) == text for rule in rules):
            harvest.rules += rules
            continue
        parts = {"Not": _excerpt(example.incorrect), "But": _excerpt(example.correct), "In": scope}
        text = labelled(reason or row.rule_name, parts)
        draft = Draft(text=text, source=harvest.agent(), kind="lesson", evidence_type="user_correction")
        harvest.fact(f"{row.id}/{number}", replace(draft, observed_at=when(row.created_at)))


def _fitted(rule: Rule, scope: str, severity: str) -> Rule:
    patterns = tuple(
        replace(pattern, paths=(scope,)) if scope and isinstance(pattern, ContentPattern) else pattern
        for pattern in rule.patterns
    )
    return replace(
        rule, text=redact(rule.text), patterns=patterns, severity="strong" if severity == "error" else "advisory"
    )


def _annotation(harvest: Harvest, row: _Annotation) -> str | None:
    author = Source("user", one_line(redact(row.author), 60))
    at = when(f"{row.timestamp}Z" if " " in row.timestamp else row.timestamp)  # SQLite's own stamps are in UTC.
    draft = Draft(text=row.rationale, source=author, kind="observation", observed_at=at, session=row.session_id)
    return harvest.fact(row.id, draft)
