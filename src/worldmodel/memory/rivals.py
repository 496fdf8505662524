"""Which stored facts a new one must be compared with, and whether two facts, and not just their texts, conflict."""

from collections.abc import Iterable

from worldmodel.memory.contradictions import Keys, conflict, keys
from worldmodel.memory.drafts import about_different_files, digest
from worldmodel.memory.facts import EPISODES, Fact, Link
from worldmodel.memory.standing import validity

RIVALS_A_KEY = 12
FLAGS_A_FACT = 5


def can_conflict(fact: Fact) -> bool:
    return fact.kind not in (*EPISODES, "hypothesis", "goal") and not fact.forgotten


def keys_of(fact: Fact) -> Keys:
    found = keys(fact.text)
    named = (digest("key", fact.key),) if fact.key else ()
    return Keys(found.filed + named, found.sought + named)


def _contradiction(one: Fact, other: Fact, now: float) -> Link | None:
    """The link runs from the later fact to the earlier, so that every replica makes the same one."""
    starts, ends = zip(validity(one), validity(other), strict=True)
    apart = max(starts) >= min(ends) or (one.worktree and other.worktree and one.worktree != other.worktree)
    if apart or one.id == other.id or one.text == other.text:
        return None
    earlier, later = sorted((one, other), key=lambda fact: (fact.created_at, fact.id))
    if one.key and other.key:
        reason = f"both give a value for {one.key}" if one.key == other.key else None
    else:
        reason = None if about_different_files(one, other) else conflict(earlier.text, later.text)
    return Link(later.id, "contradicts", earlier.id, now, reason) if reason else None


def contradictions(fact: Fact, rivals: Iterable[Fact], now: float) -> list[Link]:
    distinct = {rival.id: rival for rival in rivals}.values()
    return list(filter(None, (_contradiction(fact, rival, now) for rival in distinct)))[:FLAGS_A_FACT]
