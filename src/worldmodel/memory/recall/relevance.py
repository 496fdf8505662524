"""Why a hit matched, and whether it is worth saying when no one asked."""

import math
from collections.abc import Sequence

from worldmodel.memory.recall.ranking import MIN_SIMILARITY, Hit
from worldmodel.memory.recall.words import parts_of

CLOSE_ENOUGH = (0.5, 0.36, 0.3)
"""The similarity that is needed with no, one, and more words in common."""
MAX_MARGIN = 0.1
LARGE_PART = 0.3
SHARE_OF_BEST = 0.7
NEAR = 1.0


def why(hit: Hit) -> str:
    reasons = {
        f"has {', '.join(hit.words[:8])}": hit.words,
        f"is close in meaning ({hit.similarity:.2f})": hit.similarity >= MIN_SIMILARITY,
        "dates from the period named": hit.in_period,
    }
    return "; ".join(reason for reason, applies in reasons.items() if applies) or "is next to a turn that matches"


def is_near(hit: Hit) -> bool:
    """Whether it is so like the query that it could affirm or deny it."""
    return hit.coverage + hit.similarity >= NEAR


def _is_clear(hit: Hit, margin: float) -> bool:
    """The fewer words it shares, the closer its meaning must be.

    A long prompt's meaning is a blur, so a name from code, or a large part of the fact's own words, will do too.
    """
    shared = len(hit.words)
    if hit.similarity - margin >= CLOSE_ENOUGH[min(shared, len(CLOSE_ENOUGH) - 1)]:
        return True
    names_code = any(len(parts_of(word)) > 1 for word in hit.words) and hit.similarity >= MIN_SIMILARITY
    return names_code or (shared >= 3 and shared >= LARGE_PART * hit.length)


def worth_saying(hits: Sequence[Hit], among: int) -> list[Hit]:
    """The more facts there are, the closer the nearest is by chance alone."""
    margin = min(MAX_MARGIN, MAX_MARGIN / 2 * math.log10(max(1, among / 100)))
    return [hit for hit in hits if hit.score >= SHARE_OF_BEST * hits[0].score and _is_clear(hit, margin)]
