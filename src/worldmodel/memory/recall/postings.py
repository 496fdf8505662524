"""Which rows hold which terms, as sorted integers. Each packs a term's hash, a row and a count."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

_TERM_BITS, _ROW_BITS, _COUNT_BITS = 36, 24, 4
_BELOW_TERM = _ROW_BITS + _COUNT_BITS
_MAX_COUNT = 2**_COUNT_BITS - 1
_RECENT = 1 << 16
"""New postings wait in a second array until there are this many, so that one more fact does not copy them all."""

Keys = NDArray[np.uint64]
Rows = NDArray[np.intp]


def key_of(term: str) -> int:
    """The least posting that the term could have."""
    return int.from_bytes(blake2b(term.encode(), digest_size=8).digest()) >> (64 - _TERM_BITS) << _BELOW_TERM


def _merged(one: Keys, other: Keys) -> Keys:
    return np.insert(one, one.searchsorted(other), other)


class Postings:
    def __init__(self, packed: Keys | None = None) -> None:
        self._recent: Keys = np.empty(0, np.uint64)
        self._settled = self._recent if packed is None else packed

    def add(self, terms: Keys, rows: Rows) -> None:
        """One pair for each occurrence of a term. A row's pairs all come in one call."""
        pairs, counts = np.unique(terms | rows.astype(np.uint64) << _COUNT_BITS, return_counts=True)
        self._recent = _merged(self._recent, pairs | np.minimum(counts, _MAX_COUNT).astype(np.uint64))
        if len(self._recent) > _RECENT:
            self.packed()

    def packed(self) -> Keys:
        self._settled, self._recent = _merged(self._settled, self._recent), self._recent[:0].copy()
        return self._settled

    def _runs(self, terms: Keys) -> list[tuple[Keys, Rows, Rows]]:
        last = terms | (2**_BELOW_TERM - 1)
        return [(part, part.searchsorted(terms), part.searchsorted(last)) for part in (self._settled, self._recent)]

    def frequencies(self, terms: Keys) -> Rows:
        settled, recent = (ends - starts for _, starts, ends in self._runs(terms))
        return settled + recent

    def of(self, terms: Keys) -> tuple[Rows, NDArray[np.float32]]:
        """The rows and counts of the first term, then those of the second, and so on."""
        parts = [
            [part[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
            for part, starts, ends in self._runs(terms)
        ]
        found = np.concatenate([terms[:0], *(run for pair in zip(*parts, strict=True) for run in pair)]).view(np.int64)
        return found >> _COUNT_BITS & (2**_ROW_BITS - 1), (found & _MAX_COUNT).astype(np.float32)
