"""A text as an index is searched for it: its terms by rarity, and its words' vectors."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from worldmodel.memory.recall.embeddings import DIMENSIONS
from worldmodel.memory.recall.index import Index, Scores, unit
from worldmodel.memory.recall.lexicon import Word
from worldmodel.memory.recall.postings import Keys
from worldmodel.memory.recall.words import words_of

MAX_TERMS = 48
"""A long prompt is searched by its rarest terms."""
PASSAGE = 8
"""Distinct words. A much longer text's meaning is a blur, so each passage of it gets a vector of its own."""
MAX_WORDS = 160
"""Of a longer text, only the beginning and the end give vectors."""
SMALL_STORE = 60
"""Among a handful of facts every word is common, and a query's unknown words would outweigh those that match."""


class Query(NamedTuple):
    terms: Keys
    """Those that the index holds."""
    spellings: list[str]
    """The word that each came from."""
    rarities: Scores
    shares: Scores
    """Of the whole query, unknown terms included."""
    meanings: Scores
    """Vectors: that of the whole text and, if it is long, those of its passages."""
    word_vectors: Scores
    """Empty for a long text."""
    weights: Scores
    """Each word's share of the query."""
    understood: float
    """The share of the query that the vectors stand for."""
    length: int
    """In distinct words."""


def read(index: Index, text: str) -> Query:
    lexicon = index.lexicon
    words = {spelling: word for spelling in dict.fromkeys(words_of(text)) if (word := lexicon[spelling]).terms}
    spellings = {term: spelling for spelling, word in reversed(words.items()) for term in word.terms}
    terms = np.fromiter(spellings, np.uint64, len(spellings))
    counts = index.postings.frequencies(terms)
    rarities = index.rarities(counts, SMALL_STORE)
    held = np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :][:MAX_TERMS]
    spelled = [spellings[term] for term in terms[held].tolist()]
    # A word in another script has no vector to speak for it, so it counts twice.
    shares = rarities[held] * np.array([2 - word.isascii() for word in spelled], np.float32) / (rarities.sum() or 1)

    meaning = _meaning(index, words, dict(zip(spellings, counts.tolist(), strict=True)))
    return Query(terms[held], spelled, rarities[held], shares, *meaning, len(words))


def _meaning(index: Index, words: dict[str, Word], counts: dict[int, int]) -> tuple[Scores, Scores, Scores, float]:
    read = list(words.items())
    del read[MAX_WORDS // 2 : max(MAX_WORDS // 2, len(read) - MAX_WORDS // 2)]
    weights = index.rarities(np.array([counts[word.terms[0]] for _, word in read], np.intp), SMALL_STORE)
    # Gibberish falls into many short pieces, whose sum resembles any other gibberish, such as a hash.
    real = [counts[word.terms[-1]] > 0 or len(word.pieces) <= 1 + len(spelling) // 4 for spelling, word in read]
    weights = (weights / (weights.sum() or 1))[real]
    each = [index.lexicon.vector_of(spelling) for spelling, _ in compress(read, real)]
    vectors = np.array(each, np.float32).reshape(-1, DIMENSIONS)
    if len(each) <= 2 * PASSAGE:
        return unit(weights[None] @ vectors), unit(vectors), weights, float(weights.sum())
    offsets = np.arange(len(each)) - np.arange(0, len(each) - PASSAGE // 2, PASSAGE // 2)[:, None]
    passages = np.vstack((weights, weights * ((offsets >= 0) & (offsets < PASSAGE))))
    return unit(passages @ vectors), vectors[:0], weights[:0], float(weights.sum())
