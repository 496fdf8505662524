"""Static word vectors: WordLlama's table, read straight from its wheel.

The package itself is never imported. That would load a tokenizer runtime and an HTTP client to read two files.
"""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 256
_ROW_BYTES = 2 * DIMENSIONS
_LONGEST_PIECE = 16
_WORD_START = "▁"


class _Vocabulary(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Vocabulary


class Embeddings:
    def __init__(self) -> None:
        spec = find_spec("wordllama")
        assert spec and spec.origin, "wordllama is a dependency"
        package = Path(spec.origin).parent
        tokenizer = (package / "tokenizers/l2_supercat_tokenizer_config.json").read_bytes()
        self._pieces = msgspec.json.decode(tokenizer, type=_Tokenizer).model.vocab
        # A safetensors file with one tensor ends with that tensor's bytes.
        self._weights = (package / "weights/l2_supercat_256.safetensors").open("rb", buffering=0)
        self._start = self._weights.seek(-_ROW_BYTES * len(self._pieces), os.SEEK_END)

    def pieces_of(self, word: str) -> list[int]:
        """Split a word into the table's rows, longest first. Characters that it lacks are skipped."""
        rest, found = _WORD_START + word, []
        while rest:
            for size in range(min(len(rest), _LONGEST_PIECE), 0, -1):
                if (piece := self._pieces.get(rest[:size])) is not None:
                    found.append(piece)
                    break
            rest = rest[size:]
        return found

    def rows(self, pieces: Sequence[int]) -> NDArray[np.float32]:
        """Read a few rows. Keeping the table mapped would hold all its 16 MB in memory."""
        file = self._weights.fileno()
        rows = b"".join([os.pread(file, _ROW_BYTES, self._start + _ROW_BYTES * piece) for piece in pieces])
        return np.frombuffer(rows, "<f2").reshape(-1, DIMENSIONS).astype(np.float32)

    def sums(self, texts: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """One vector for each text's pieces. Widening half-floats is slow, so each distinct row is widened once."""
        distinct, places = np.unique(np.fromiter(chain.from_iterable(texts), np.intp), return_inverse=True)
        table = np.memmap(self._weights, "<f2", "r", self._start, (len(self._pieces), DIMENSIONS))
        rows, start = np.asarray(table).take(distinct, axis=0).astype(np.float32), 0
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            np.add.reduce(rows.take(places[start : start + len(text)], axis=0), axis=0, out=vector)
            start += len(text)
        return vectors
