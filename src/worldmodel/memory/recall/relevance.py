"""Why a hit matched, and whether it is worth saying when no one asked."""

from worldmodel.memory.recall.ranking import MIN_SIMILARITY, Hit


def why(hit: Hit) -> str:
    reasons = {
        f"has {', '.join(hit.words[:8])}": hit.words,
        f"is close in meaning ({hit.similarity:.2f})": hit.similarity >= MIN_SIMILARITY,
        "dates from the period named": hit.in_period,
    }
    return "; ".join(reason for reason, applies in reasons.items() if applies) or "is next to a turn that matches"


def bears_on(hit: Hit) -> bool:
    return hit.similarity >= 0.4
