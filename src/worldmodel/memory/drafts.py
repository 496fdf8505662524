"""From what was said to a fact that may be stored: bounded, redacted, and recognised if it was said before."""

import math
import re
from collections.abc import Iterable
from functools import partial
from hashlib import blake2b

from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.ids import new_id
from worldmodel.memory.changes import MAX_ASSERTIONS, MAX_ITEMS
from worldmodel.memory.contradictions import wording
from worldmodel.memory.dates import LAST_SECOND
from worldmodel.memory.facts import EPISODES, Assertion, Draft, Evidence, EvidenceType, Fact
from worldmodel.redaction import redact, without_private

MAX_TEXT = 10_000
MAX_LABEL = 500
_REWORDED_UP_TO = 1000
_ID = re.compile(r"[a-z0-9-]{4,64}")

_EVIDENCE_TYPES: dict[str, EvidenceType] = {"commit": "source_code", "file": "source_code", "test": "test"}


def _evidence_type(draft: Draft) -> EvidenceType:
    if draft.kind == "turn" or draft.layer == "session":
        return "session"
    if draft.source.role == "user":
        return "user_correction"
    if draft.kind == "bug_fix":
        return "bug_fix"
    return next((_EVIDENCE_TYPES[each.kind] for each in draft.evidence if each.kind in _EVIDENCE_TYPES), "other")


def _is_overfull(item: Draft | Fact) -> bool:
    lists = item.tags, item.files, item.symbols, [each.ref for each in item.evidence], (item.key, item.session)
    return any(len(texts) > MAX_ITEMS or max(map(len, texts)) > MAX_LABEL for texts in lists if texts)


def check_bounds(item: Draft | Fact) -> bool:
    """Refuse what is too large or makes no sense. False if it has no text to store."""
    if len(item.text) > MAX_TEXT:
        raise UserError(f"The text has {len(item.text):,} characters; a fact can have {MAX_TEXT:,}. Split it up.")
    if (item.tags or item.files or item.symbols or item.evidence or item.key or item.session) and _is_overfull(item):
        raise UserError(
            f"A fact can have {MAX_ITEMS} each of tags, files, symbols and evidence; "
            f"each of those, its key and its session can have {MAX_LABEL} characters."
        )
    if item.valid_until is not None and item.valid_until < (item.valid_from or 0):
        raise UserError("valid_until is before valid_from.")
    if isinstance(item, Fact):
        times = (item.created_at, item.observed_at, *(each.at for each in item.assertions))
        if not (0 < len(item.assertions) <= MAX_ASSERTIONS and 0 <= min(times) <= max(times) <= LAST_SECOND):
            raise UserError(f"A fact needs from 1 to {MAX_ASSERTIONS} assertions, and times in Unix seconds.")
        if not _ID.fullmatch(item.id):
            raise UserError("A fact's id must be from 4 to 64 lower-case letters, digits and dashes.")
    return bool(without_private(item.text).replace("\0", "").strip())


def label(text: str, *, contacts: bool) -> str:
    """Any short text that is stored beside a fact."""
    return text and redact(text[:MAX_TEXT], contacts=contacts).strip()[:MAX_LABEL]


def cleaned(fact: Fact, *, contacts: bool) -> Fact:
    """The one way in. Every text in the fact is bounded and redacted."""
    if not check_bounds(fact) or not (text := redact(fact.text.replace("\0", ""), contacts=contacts).strip()):
        raise UserError("There is nothing to remember: the text is empty, or all of it is <private>.")
    clean = partial(label, contacts=contacts)
    return replace(
        fact,
        text=text[:MAX_TEXT],
        key=clean(fact.key).casefold(),
        session=clean(fact.session),
        stale=clean(fact.stale),
        tags=tuple(map(clean, fact.tags)),
        files=tuple(map(clean, fact.files)),
        symbols=tuple(map(clean, fact.symbols)),
        evidence=tuple(sorted({Evidence(each.kind, clean(each.ref)) for each in fact.evidence})),
    )


def fact_from(draft: Draft, now: float, *, contacts: bool = False) -> Fact:
    """What the user says is settled. What anyone else says is unverified."""
    observed_at = now if draft.observed_at is None else draft.observed_at
    settled = draft.source.role == "user" and not draft.candidate
    fact = Fact(
        id=new_id(),
        text=draft.text,
        created_at=now,
        observed_at=observed_at,
        assertions=(Assertion(min(now, observed_at), draft.source, confidence=draft.confidence),),
        kind=draft.kind,
        layer=draft.layer,
        lifecycle="candidate" if draft.candidate else "accepted",
        verification="supported" if settled else "unverified",
        confirmed_by=str(draft.source) if settled else "",
        valid_from=draft.valid_from,
        valid_until=draft.valid_until,
        session=draft.session,
        worktree=draft.worktree if draft.layer == "session" else "",
        key=draft.key,
        tags=draft.tags,
        files=draft.files,
        symbols=draft.symbols,
        evidence_type=draft.evidence_type or _evidence_type(draft),
        evidence=draft.evidence,
    )
    return cleaned(fact, contacts=contacts)


def digest(*parts: str) -> int:
    return int.from_bytes(blake2b("\0".join(parts).encode(), digest_size=8).digest(), "big", signed=True)


def fingerprint(fact: Fact) -> int:
    """Facts that may be the same have the same fingerprint."""
    if fact.kind in EPISODES:
        return digest(fact.text, fact.layer, fact.worktree, fact.kind, fact.session)
    text = wording(fact.text) if len(fact.text) <= _REWORDED_UP_TO else fact.text
    return digest(text, fact.layer, fact.worktree)


def about_different_files(one: Fact, other: Fact) -> bool:
    return bool(one.files and other.files) and set(one.files).isdisjoint(other.files)


def _is_repeat(new: Fact, old: Fact) -> bool:
    if old.forgotten and new.author.role != "worker":  # People may say it anew. Workers must not relearn it.
        return False
    if new.kind in EPISODES:
        return new.observed_at in (old.observed_at, new.created_at)
    if old.lifecycle == "superseded":
        return new.observed_at < (old.valid_until or math.inf)
    return (
        (new.valid_from in (None, old.valid_from) and new.valid_until == old.valid_until)
        and (new.kind == "hypothesis") == (old.kind == "hypothesis")
        and (new.key == old.key or not (new.key and old.key))
        and not about_different_files(new, old)
    )


def original_of(new: Fact, same_fingerprint: Iterable[Fact]) -> Fact | None:
    """The fact that this one only repeats."""
    return next((old for old in same_fingerprint if _is_repeat(new, old)), None)
