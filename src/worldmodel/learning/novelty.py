"""The novelty gate: keeps out what is already known. A thing is judged by the set of its parts."""

from collections.abc import Hashable, Mapping, Set

NOVELTY_THRESHOLD = 0.2


def similarity(first: Set[Hashable], second: Set[Hashable]) -> float:
    """The share of their parts that both have."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if first or second else 1.0


def refusal(
    parts: Set[Hashable],
    known: Mapping[str, Set[Hashable]],
    *,
    threshold: float = NOVELTY_THRESHOLD,
    capacity: int | None = None,
) -> str:
    """Why a thing may not join those known, by name, or "" if it may. Nothing known is ever pushed out."""
    likeness, nearest = max(((similarity(parts, other), name) for name, other in known.items()), default=(0.0, ""))
    if likeness == 1:
        return f"it repeats {nearest}"
    if likeness > 1 - threshold:
        return f"it is {likeness:.0%} the same as {nearest}"
    if capacity is not None and len(known) >= capacity:
        return f"there is room for only {capacity}"
    return ""
