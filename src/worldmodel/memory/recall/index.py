"""One project's facts as arrays: postings for exact BM25, and a small vector each. It lives only in memory.

A fact's text never changes, so rows are only appended; a later change touches their traits alone.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.recall.embeddings import DIMENSIONS, Embeddings
from worldmodel.memory.recall.words import parts_of, terms_of, words_of

SATURATION = 1.2
LENGTH_WEIGHT = 0.5
MAX_EMBEDDED_PIECES = 512
_COUNT_BITS = 4
"""A posting is a row number with the term's count in its low bits."""
_MAX_COUNT = 2**_COUNT_BITS - 1
_SCALE, _MIDDLE = 46, 7.5
"""These turn a unit vector's components, which seldom pass 0.16, into four bits each."""
_SIGNS = 128
"""The model was trained so that its first components tell the most."""
_CACHED_WORDS = 20_000

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]


NO_ROW = -1


class Traits(NamedTuple):
    """What a search filters on. All of it may change."""

    state: int
    kind: int
    layer: int
    worktree: int
    observed_at: float
    valid_from: float
    valid_until: float
    expires_at: float


class Entry(NamedTuple):
    number: int
    """Rises in the order in which facts were stored."""
    text: str
    conversation: str
    """Set for turns alone: other facts of one session have nothing to do with their neighbours."""
    traits: Traits


_COLUMNS = dict(zip(Traits._fields, "BBBIdddd", strict=True)) | {
    "length": "f",
    "conversation": "i",
    "before": "i",
    "after": "i",
    "asks": "B",
}


class Word(NamedTuple):
    terms: tuple[str, ...]
    pieces: tuple[int, ...]


class Lexicon(dict[str, Word]):
    """Analyses a word on first sight. Most words of most texts have been seen before."""

    def __init__(self) -> None:
        self.embeddings = Embeddings()

    def __missing__(self, word: str) -> Word:
        if len(self) > _CACHED_WORDS:
            self.clear()
        # The vectors are of English. To them, any two texts in another script look alike.
        pieces = chain.from_iterable(map(self.embeddings.pieces_of, filter(str.isascii, parts_of(word))))
        found = self[word] = Word(tuple(terms_of(word)), tuple(pieces))
        return found


def unit(vectors: Scores) -> Scores:
    scaled: Scores = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return scaled


def _signs(vectors: Scores) -> NDArray[np.uint64]:
    return np.packbits(vectors[..., :_SIGNS] > 0, axis=-1).view(np.uint64)


class Index:
    """It is stored in the standard library's arrays, which grow in place, and computed on through NumPy's views."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.numbers = array("q")
        self._columns: dict[str, array[Any]] = {name: array(code) for name, code in _COLUMNS.items()}
        self._postings: dict[str, array[int]] = {}
        self._vectors = bytearray()
        self._signs = [bytearray() for _ in range(_SIGNS // 64)]
        self._last_turns: dict[str, int] = {}
        self._damping: Scores | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, column: str) -> NDArray[Any]:
        """The index cannot grow while this view is held."""
        return np.asarray(self._columns[column])

    def update(self, number: int, traits: Traits) -> None:
        row = bisect_left(self.numbers, number)
        if row < len(self) and self.numbers[row] == number:
            for column, value in zip(self._columns.values(), traits, strict=False):
                column[row] = value

    def extend(self, entries: Sequence[Entry]) -> None:
        """Append some entries, which come in the order of their numbers."""
        vectors = unit(self.lexicon.embeddings.sums([self._append(entry) for entry in entries]))
        low, high = np.hsplit(np.rint(vectors * _SCALE + _MIDDLE).clip(0, 15).astype(np.uint8), 2)
        self._vectors += (low | high << 4).tobytes()
        for signs, more in zip(self._signs, _signs(vectors).T, strict=True):
            signs.extend(more.tobytes())
        for column, values in zip(self._columns.values(), zip(*(e.traits for e in entries), strict=True), strict=False):
            column.extend(values)
        self._damping = None

    def _append(self, entry: Entry) -> list[int]:
        """Index an entry's words, and return the pieces to embed."""
        row, columns = len(self), self._columns
        self.numbers.append(entry.number)
        words = list(map(self.lexicon.__getitem__, words_of(entry.text)))
        posting = row << _COUNT_BITS
        for word in words:
            for term in word.terms:
                if (postings := self._postings.get(term)) is None:
                    self._postings[term] = array("I", (posting + 1,))
                elif postings[-1] < posting:
                    postings.append(posting + 1)
                elif postings[-1] < posting + _MAX_COUNT:
                    postings[-1] += 1
        before, conversation = NO_ROW, NO_ROW
        if entry.conversation:
            before, conversation = self._last_turns.get(entry.conversation, NO_ROW), row
            self._last_turns[entry.conversation] = row
            if before != NO_ROW:
                columns["after"][before], conversation = row, columns["conversation"][before]
        columns["length"].append(len(words))
        columns["conversation"].append(conversation)
        columns["before"].append(before)
        columns["after"].append(NO_ROW)
        columns["asks"].append("?" in entry.text[-80:])
        return [piece for word in words for piece in word.pieces][:MAX_EMBEDDED_PIECES]

    def frequency(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def rarity(self, term: str, at_least: int = 0) -> float:
        """BM25's inverse document frequency, as if there were `at_least` so many rows."""
        count = self.frequency(term)
        return math.log(1 + (max(len(self), at_least) - count + 0.5) / (count + 0.5))

    def postings(self, terms: Sequence[str]) -> tuple[Rows, Rows, Scores]:
        """For each occurrence of these indexed terms: which term, in which row, and its BM25 score."""
        if self._damping is None:
            lengths = self["length"]
            self._damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(lengths.mean(), 1))
        packed = np.frombuffer(b"".join(self._postings[term] for term in terms), np.uint32)
        sizes = [self.frequency(term) for term in terms]
        rows, counts = (packed >> _COUNT_BITS).astype(np.intp), (packed & _MAX_COUNT).astype(np.float32)
        weights = np.array([self.rarity(term) * (SATURATION + 1) for term in terms], np.float32).repeat(sizes)
        return np.arange(len(terms)).repeat(sizes), rows, weights * counts / (counts + self._damping.take(rows))

    def similarity(self, vector: Scores, rows: Rows) -> Scores:
        packed = np.frombuffer(self._vectors, np.uint8).reshape(-1, DIMENSIONS // 2).take(rows, axis=0)
        cosines: Scores = (
            np.hstack((packed & 15, packed >> 4)).astype(np.float32) @ vector - _MIDDLE * vector.sum()
        ) / _SCALE
        return cosines

    def roughly_near(self, vector: Scores, allowed: NDArray[np.bool_], count: int) -> Rows:
        """About `count` rows whose signs agree best: a scan of 16 bytes a row, where exact cosines read 128."""
        agreement = np.zeros(len(self), np.uint8)
        for column, signs in zip(self._signs, _signs(vector), strict=True):
            agreement += np.bitwise_count(np.frombuffer(column, np.uint64) ^ ~signs)
        return best(agreement * allowed, count)


def best(scores: NDArray[np.number], count: int) -> Rows:
    """The places of the highest positive scores, in no order."""
    # A sample's cut-off discards nearly everything in one comparison, and cannot be too high.
    sample = scores[:: max(1, math.isqrt(len(scores) // count))].astype(np.float32)
    floor = np.sort(sample)[-count].astype(scores.dtype) if len(sample) > count else 0
    places = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    if len(places) <= count:
        return places
    return places[np.argpartition(scores[places].astype(np.float32), -count)[-count:]]
