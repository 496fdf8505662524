"""Rank an index's rows for a query: words and meaning fused by score, then dates and neighbouring turns.

Two cheap scans of the whole index choose a few hundred candidates; everything else looks only at those.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.dates import DAY, Period
from worldmodel.memory.recall.index import NO_ROW, Index, Scores, best
from worldmodel.memory.recall.postings import Rows
from worldmodel.memory.recall.query import Query

LEXICAL_CANDIDATES = 150
ROUGH_CANDIDATES = 400
SEMANTIC_CANDIDATES = 80

MEANING_WEIGHT = 0.5
EACH_WORD_WEIGHT, EACH_WORD_CAP = 1.5, 0.3
"""A fact that is somewhat near each of the query's words beats one that is very near just one of them."""
TELLING_COVERAGE = 0.6
"""When even the best match holds less of the query than this, words count for less and meaning decides."""
BORROWED = (0.6, 0.5, 0.5)
"""What a word is worth to a turn when it stands in the turn before, two before, or after."""
REPLY_WEIGHT = 0.35
"""The share of a question's score that goes to the turn that answers it."""
CONVERSATION_WEIGHT = 0.45
TURN_DISCOUNT = 0.8
"""Turns gain from their neighbours, which must not lift them over a fact that someone chose to record."""
REPORTING_DELAY = 5 * DAY
"""What happened on a day is often told some days later."""
PERIOD_FACTOR, PERIOD_BONUS = 2.0, 0.2

MIN_SIMILARITY = 0.15
"""What a fact needs to be returned with no word in common."""
MIN_SHARE_OF_BEST = 0.25


class Hit(NamedTuple):
    number: int
    score: float
    words: dict[str, float]
    """The query's words that it holds, each with its rarity."""
    coverage: float
    """The share of the query, by rarity, that it or a neighbouring turn holds."""
    similarity: float
    in_period: bool


def _with_neighbours(index: Index, rows: Rows, allowed: NDArray[np.bool_]) -> Rows:
    before, after = index["before"], index["after"]
    following = after[rows]
    rows = np.concatenate([rows, before[rows], following, after[following[following != NO_ROW]]])
    chosen = np.zeros(len(index), bool)
    chosen[rows[rows != NO_ROW]] = True
    return np.flatnonzero(chosen & allowed)


def _within(index: Index, period: Period | None) -> NDArray[np.bool_]:
    if period is None:
        return np.zeros(len(index), bool)
    observed = index["observed_at"]
    within: NDArray[np.bool_] = (observed >= period.start) & (observed <= period.end + REPORTING_DELAY)
    return within


class _Candidates(NamedTuple):
    """Each array but `rows` has one more, empty, place at its end, where a missing neighbour points."""

    rows: Rows
    matches: Scores
    """BM25, by candidate and term."""
    similarity: Scores
    """To the query, or to its nearest passage."""
    each_word: Scores
    before: Rows
    after: Rows


def _gather(
    index: Index, query: Query, allowed: NDArray[np.bool_], in_period: NDArray[np.bool_], limit: int
) -> _Candidates:
    which, posted, weights = index.matches(query.terms)
    lexical = np.zeros(len(index), np.float32)
    np.add.at(lexical, posted, weights)
    vector = query.meanings[0]
    by_meaning = query.word_vectors.any()  # A long text finds its candidates by words alone.
    rough = index.roughly_near(vector, allowed, ROUGH_CANDIDATES) if by_meaning else posted[:0]
    chosen = [
        best(lexical * allowed, max(limit, LEXICAL_CANDIDATES)),
        rough[best(index.similarity(vector, rough), SEMANTIC_CANDIDATES)],
    ]
    if in_period.any():
        chosen.append(best((lexical + 1) * (allowed & in_period), SEMANTIC_CANDIDATES))
    rows = _with_neighbours(index, np.concatenate(chosen), allowed)

    places = np.full(len(index) + 1, len(rows), np.int16)
    places[rows] = np.arange(len(rows))
    kept = np.flatnonzero(places.take(posted) < len(rows))
    matches = np.zeros((len(rows) + 1, len(query.terms)), np.float32)
    matches[places[posted[kept]], which[kept]] = weights[kept]
    before, after = (np.append(places[index[side][rows]], np.intp(len(rows))) for side in ("before", "after"))
    vectors, whole = np.vstack((query.meanings, query.word_vectors)), len(query.meanings)
    cosines = np.zeros((len(rows) + 1, len(vectors)), np.float32)
    cosines[:-1] = index.similarity(vectors, rows)
    each_word = cosines[:, whole:].clip(0, EACH_WORD_CAP) @ query.weights
    return _Candidates(rows, matches, cosines[:, :whole].max(axis=1), each_word, before, after)


def _in_context(found: _Candidates) -> Scores:
    """A turn may lean on its neighbours for a word that it leaves unsaid."""
    matches = found.matches
    for share, neighbour in zip(BORROWED, (found.before, found.before[found.before], found.after), strict=True):
        matches = np.maximum(matches, share * found.matches[neighbour])
    return matches


def _fuse(index: Index, found: _Candidates, lexical: Scores, best_coverage: float) -> Scores:
    semantic = np.maximum(found.similarity, 0) + EACH_WORD_WEIGHT * found.each_word
    words_weight = (1 - MEANING_WEIGHT) * min(1, best_coverage / TELLING_COVERAGE)
    own = words_weight * lexical / (lexical.max() or 1) + MEANING_WEIGHT * semantic / (semantic.max() or 1)

    conversations = index["conversation"][found.rows]
    asked = (own * np.append(index["asks"][found.rows], np.uint8(0)))[found.before[:-1]]
    own = own[:-1]
    _, conversation = np.unique(conversations, return_inverse=True)
    peaks = np.zeros(len(own), np.float32)
    np.maximum.at(peaks, conversation, own)
    as_turn = TURN_DISCOUNT * (own + REPLY_WEIGHT * asked + CONVERSATION_WEIGHT * peaks[conversation])
    scores: Scores = np.where(conversations == NO_ROW, own, as_turn / (1 + CONVERSATION_WEIGHT))
    return scores


def rank(index: Index, query: Query, allowed: NDArray[np.bool_], limit: int, period: Period | None = None) -> list[Hit]:
    """The best of the allowed rows, however poor; the newer first where two score alike."""
    within = _within(index, period)
    if not allowed.any() or not len((found := _gather(index, query, allowed, within, limit)).rows):
        return []
    matches = _in_context(found)
    in_period, similarity = within[found.rows], found.similarity[:-1] * query.understood
    coverage = (matches[:-1] > 0) @ query.shares
    scores = _fuse(index, found, matches.sum(axis=1), float(coverage.max()))
    scores = np.where(in_period, scores * PERIOD_FACTOR + PERIOD_BONUS, scores)
    scores *= in_period | (coverage > 0) | (similarity >= MIN_SIMILARITY)
    order = np.argsort(scores, kind="stable")[::-1][:limit]
    order = order[scores[order] > MIN_SHARE_OF_BEST * scores.max()]
    arrays = found.rows, scores, found.matches, coverage, similarity, in_period
    terms = list(zip(query.spellings, query.rarities.tolist(), strict=True))[::-1]  # A word's rarest term wins.
    return [
        Hit(index.numbers[row], score, dict(compress(terms, held[::-1])), *measures)
        for row, score, held, *measures in zip(*(each[order].tolist() for each in arrays), strict=True)
    ]
