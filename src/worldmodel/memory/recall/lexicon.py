"""What search needs to know of a word, worked out on first sight. Most words of most texts have been seen before."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.recall.embeddings import Embeddings
from worldmodel.memory.recall.postings import key_of
from worldmodel.memory.recall.words import parts_of, terms_of

_CACHED_WORDS = 10_000
_CACHED_VECTORS = 4000


class Word(NamedTuple):
    terms: tuple[int, ...]
    pieces: tuple[int, ...]


class Lexicon(dict[str, Word]):
    def __init__(self) -> None:
        self.embeddings = Embeddings()
        self.vector_of = lru_cache(_CACHED_VECTORS)(self._vector_of)

    def __missing__(self, word: str) -> Word:
        if len(self) > _CACHED_WORDS:
            self.clear()
        # The vectors are of English. To them, any two texts in another script look alike.
        pieces = chain.from_iterable(map(self.embeddings.pieces_of, filter(str.isascii, parts_of(word))))
        found = self[word] = Word(tuple(map(key_of, terms_of(word))), tuple(pieces))
        return found

    def _vector_of(self, word: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self.embeddings.rows(self[word].pieces).sum(axis=0)
        return vector
