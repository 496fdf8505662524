"""One project's facts as arrays: postings for exact BM25, and a small vector each.

A fact's text never changes, so rows are only appended; a later change touches their traits alone.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.recall.embeddings import DIMENSIONS
from worldmodel.memory.recall.lexicon import Lexicon
from worldmodel.memory.recall.postings import Keys, Postings, Rows, key_of
from worldmodel.memory.recall.words import words_of

SATURATION = 1.2
LENGTH_WEIGHT = 0.5
MAX_EMBEDDED_PIECES = 512
_SCALE, _MIDDLE = 46, 7.5
"""These turn a unit vector's components, which seldom pass 0.16, into four bits each."""
_SIGNS = 128
"""The model was trained so that its first components tell the most."""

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
        self.postings = Postings()
        self._vectors = bytearray()
        self._signs = [bytearray() for _ in range(_SIGNS // 64)]
        self._last_turns: dict[int, int] = {}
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
        terms, pieces = zip(*map(self._append, entries), strict=True)
        rows = np.arange(len(self) - len(entries), len(self)).repeat(list(map(len, terms)))
        self.postings.add(np.fromiter(chain.from_iterable(terms), np.uint64, len(rows)), rows)
        vectors = unit(self.lexicon.embeddings.sums(pieces))
        low, high = np.hsplit(np.rint(vectors * _SCALE + _MIDDLE).clip(0, 15).astype(np.uint8), 2)
        self._vectors += (low | high << 4).tobytes()
        for signs, more in zip(self._signs, _signs(vectors).T, strict=True):
            signs.extend(more.tobytes())
        for column, values in zip(self._columns.values(), zip(*(e.traits for e in entries), strict=True), strict=False):
            column.extend(values)
        self._damping = None

    def _append(self, entry: Entry) -> tuple[list[int], list[int]]:
        """Give an entry its row. Returns its terms, and the pieces to embed."""
        row, columns = len(self), self._columns
        self.numbers.append(entry.number)
        words = list(map(self.lexicon.__getitem__, words_of(entry.text)))
        before, conversation = NO_ROW, NO_ROW
        if entry.conversation:
            before, conversation = self._last_turns.get(key := key_of(entry.conversation), NO_ROW), row
            self._last_turns[key] = row
            if before != NO_ROW:
                columns["after"][before], conversation = row, columns["conversation"][before]
        columns["length"].append(len(words))
        columns["conversation"].append(conversation)
        columns["before"].append(before)
        columns["after"].append(NO_ROW)
        columns["asks"].append("?" in entry.text[-80:])
        pieces = [piece for word in words for piece in word.pieces]
        return [term for word in words for term in word.terms], pieces[:MAX_EMBEDDED_PIECES]

    def _buffers(self) -> dict[str, "array[Any] | bytearray"]:
        signs = {f"signs{place}": signs for place, signs in enumerate(self._signs)}
        return {"numbers": self.numbers, "vectors": self._vectors, **signs, **self._columns}

    def arrays(self) -> dict[str, NDArray[Any]]:
        """All that it holds, for `restored`. No word can be read from it."""
        turns = np.array(list(self._last_turns.items()), np.uint64).reshape(-1, 2)
        raw = {name: np.frombuffer(buffer, np.uint8) for name, buffer in self._buffers().items()}
        return {**raw, "postings": self.postings.packed(), "last_turns": turns}

    @classmethod
    def restored(cls, lexicon: Lexicon, arrays: Mapping[str, NDArray[Any]]) -> Self:
        index = cls(lexicon)
        for name, buffer in index._buffers().items():
            (buffer.extend if isinstance(buffer, bytearray) else buffer.frombytes)(arrays[name].data)
        index.postings, index._last_turns = Postings(arrays["postings"]), dict(arrays["last_turns"].tolist())
        return index

    def rarities(self, frequencies: Rows, at_least: int = 0) -> Scores:
        """BM25's inverse document frequency, as if there were `at_least` so many rows."""
        rarities: Scores = np.log((max(len(self), at_least) + 1) / (frequencies + 0.5), dtype=np.float32)
        return rarities

    def matches(self, terms: Keys) -> tuple[Rows, Rows, Scores]:
        """For each occurrence of these terms: which term, in which row, and its BM25 score."""
        if self._damping is None:
            lengths = self["length"]
            self._damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(lengths.mean(), 1))
        sizes, (rows, counts) = self.postings.frequencies(terms), self.postings.of(terms)
        weights = (self.rarities(sizes) * (SATURATION + 1)).repeat(sizes)
        weights *= counts / (counts + self._damping.take(rows))
        return np.arange(len(terms)).repeat(sizes), rows, weights

    def similarity(self, vectors: Scores, rows: Rows) -> Scores:
        """The cosine of each row with one vector, or with each of several."""
        packed = np.frombuffer(self._vectors, np.uint8).reshape(-1, DIMENSIONS // 2).take(rows, axis=0)
        products = np.hstack((packed & 15, packed >> 4)).astype(np.float32) @ vectors.T
        cosines: Scores = (products - _MIDDLE * vectors.sum(axis=-1)) / _SCALE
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
