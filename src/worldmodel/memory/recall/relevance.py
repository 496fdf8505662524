"""Whether hits are more than chance, and why they matched.

Rare words in common and a close meaning are both evidence. The more facts there are, the more of it some fact will
have by chance, so the bar rises with their logarithm. The weights were fitted on half of the coding benchmark.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from worldmodel.memory.recall.query import PASSAGE, SMALL_STORE, Query
from worldmodel.memory.recall.ranking import MIN_SIMILARITY, Hit
from worldmodel.memory.recall.words import is_generic


class Bar(NamedTuple):
    """In units of a word's rarity."""

    similarity_weight: float
    base: float
    for_each_tenfold: float


ASKED = Bar(25, -3, 4.4)
UNASKED = Bar(9, 0, 3.5)
"""When no one asked, a miss costs less than noise, and meaning alone will seldom do."""
MEANING_ALONE = 0.25
"""Nonsense comes nearly this close to some fact, even among a few."""
MOST_OF_QUERY = 0.5
SHARE_OF_BEST = 0.7
NEAR = 1.0


def why(hit: Hit) -> str:
    reasons = {
        f"has {', '.join(list(hit.words)[::-1][:8])}": hit.words,
        f"is close in meaning ({hit.similarity:.2f})": hit.similarity >= MIN_SIMILARITY,
        "dates from the period named": hit.in_period,
    }
    return "; ".join(reason for reason, applies in reasons.items() if applies) or "is next to a turn that matches"


def is_near(hit: Hit) -> bool:
    """Whether it is so like the query that it could affirm or deny it."""
    return hit.coverage + hit.similarity >= NEAR


def _clears(hit: Hit, bar: Bar, query: Query, among: int) -> bool:
    if not hit.words and hit.similarity < MEANING_ALONE:
        return False
    chance = math.log(max(1, query.length / PASSAGE))  # A long text is that much likelier to share any one word.
    shared = sum(max(0, rarity - chance) for word, rarity in hit.words.items() if not is_generic(word))
    needed = bar.base + bar.for_each_tenfold * math.log10(max(among, SMALL_STORE))
    return shared + bar.similarity_weight * hit.similarity >= needed


def answering(hits: list[Hit], query: Query, among: int) -> list[Hit]:
    """All of them, unless none bears on the query."""
    bears = any(hit.in_period or hit.coverage >= MOST_OF_QUERY or _clears(hit, ASKED, query, among) for hit in hits)
    return hits if bears else []


def worth_saying(hits: Sequence[Hit], query: Query, among: int) -> list[Hit]:
    clear = [hit for hit in hits if _clears(hit, UNASKED, query, among)]
    return [hit for hit in clear if hit.score >= SHARE_OF_BEST * clear[0].score]
