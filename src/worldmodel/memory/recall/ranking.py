"""Rank an index's rows for a query: words and meaning fused by score, then dates and neighbouring turns.

Two cheap scans of the whole index choose a few hundred candidates; everything else looks only at those.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.dates import DAY, Period
from worldmodel.memory.recall.index import NO_ROW, Index, Rows, Scores, best, unit
from worldmodel.memory.recall.words import words_of

MAX_QUERY_TERMS = 48
"""A long prompt is searched by its rarest terms."""
LEXICAL_CANDIDATES = 150
ROUGH_CANDIDATES = 400
SEMANTIC_CANDIDATES = 80

MEANING_WEIGHT = 0.4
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

MIN_SIMILARITY = 0.2
"""What a fact needs to be returned with no word in common."""
MIN_RELEVANCE = 0.3
"""If no hit reaches this, nothing that is known bears on the query."""
MIN_SHARE_OF_BEST = 0.25
SMALL_STORE = 60
"""Among a handful of facts every word is common, and a query's unknown words would outweigh those that match."""


class Hit(NamedTuple):
    number: int
    score: float
    words: list[str]
    """The query's words that it holds."""
    coverage: float
    """Their share of the query, by rarity."""
    similarity: float
    in_period: bool
    length: float
    """In words."""


class _Query(NamedTuple):
    terms: list[str]
    """Those that the index holds."""
    spellings: dict[str, str]
    shares: Scores
    vector: Scores


def _read(index: Index, text: str) -> _Query:
    spellings: dict[str, str] = {}
    pieces: list[int] = []
    weights: list[float] = []
    for spelling in dict.fromkeys(words_of(text)):
        word = index.lexicon[spelling]
        for term in word.terms:
            spellings.setdefault(term, spelling)
        # Gibberish falls into many short pieces, whose sum resembles any other gibberish, such as a hash.
        if word.terms and (index.frequency(word.terms[-1]) or len(word.pieces) <= 1 + len(spelling) // 4):
            pieces += word.pieces
            weights += [index.rarity(word.terms[0], SMALL_STORE)] * len(word.pieces)
    rarities = {term: index.rarity(term, SMALL_STORE) for term in spellings}
    terms = sorted(filter(index.frequency, spellings), key=index.frequency)[:MAX_QUERY_TERMS]
    # A word in another script has no vector to speak for it, so it counts twice.
    held = [rarities[term] * (1 if term.isascii() else 2) for term in terms]
    shares = np.array(held, np.float32) / (sum(rarities.values()) or 1)
    vector = np.array(weights, np.float32) @ index.lexicon.embeddings.rows(pieces)
    return _Query(terms, spellings, shares, unit(vector))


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
    before: Rows
    after: Rows


def _gather(
    index: Index, query: _Query, allowed: NDArray[np.bool_], in_period: NDArray[np.bool_], limit: int
) -> _Candidates:
    which, posted, weights = index.postings(query.terms)
    lexical = np.zeros(len(index), np.float32)
    np.add.at(lexical, posted, weights)
    rough = index.roughly_near(query.vector, allowed, ROUGH_CANDIDATES) if query.vector.any() else posted[:0]
    chosen = [
        best(lexical * allowed, max(limit, LEXICAL_CANDIDATES)),
        rough[best(index.similarity(query.vector, rough), SEMANTIC_CANDIDATES)],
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
    return _Candidates(rows, matches, np.append(index.similarity(query.vector, rows), np.float32(0)), before, after)


def _in_context(found: _Candidates) -> Scores:
    """A turn may lean on its neighbours for a word that it leaves unsaid."""
    matches = found.matches
    for share, neighbour in zip(BORROWED, (found.before, found.before[found.before], found.after), strict=True):
        matches = np.maximum(matches, share * found.matches[neighbour])
    return matches


def _fuse(index: Index, found: _Candidates, lexical: Scores, best_coverage: float) -> Scores:
    semantic = np.maximum(found.similarity, 0)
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


def rank(index: Index, text: str, allowed: NDArray[np.bool_], limit: int, period: Period | None = None) -> list[Hit]:
    """The best of the allowed rows; the newer first where two score alike."""
    if not allowed.any():
        return []
    query, within = _read(index, text), _within(index, period)
    found = _gather(index, query, allowed, within, limit)
    matches = _in_context(found)
    in_period, similarity = within[found.rows], found.similarity[:-1]
    coverage = ((matches[:-1] > 0) * query.shares).sum(axis=1)
    if not (in_period | (coverage + similarity >= MIN_RELEVANCE)).any():
        return []
    scores = _fuse(index, found, matches.sum(axis=1), float(coverage.max()))
    scores = np.where(in_period, scores * PERIOD_FACTOR + PERIOD_BONUS, scores)
    scores *= in_period | (coverage > 0) | (similarity >= MIN_SIMILARITY)
    order = np.argsort(scores, kind="stable")[::-1][:limit]
    hits = []
    for place in order[scores[order] > MIN_SHARE_OF_BEST * scores.max()].tolist():
        held = np.flatnonzero(found.matches[place])
        words = list(dict.fromkeys(query.spellings[query.terms[term]] for term in held.tolist()))
        measures = float(query.shares[held].sum()), float(similarity[place]), bool(in_period[place])
        row = found.rows[place]
        hits.append(Hit(index.numbers[row], float(scores[place]), words, *measures, float(index["length"][row])))
    return hits
