"""Static word vectors: WordLlama's table, mapped straight from its wheel.

The package itself is never imported. That would load a tokenizer runtime and an HTTP client to read two files.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 256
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
        weights = np.memmap(package / "weights/l2_supercat_256.safetensors", mode="r")
        self._table = np.asarray(weights[-2 * DIMENSIONS * len(self._pieces) :]).view("<f2").reshape(-1, DIMENSIONS)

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
        return self._table.take(np.array(pieces, np.intp), axis=0).astype(np.float32)

    def sums(self, texts: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """One vector for each text's pieces. Widening half-floats is slow, so each distinct row is widened once."""
        distinct, places = np.unique([piece for text in texts for piece in text], return_inverse=True)
        rows, start = self.rows(distinct.tolist()), 0
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            np.add.reduce(rows.take(places[start : start + len(text)], axis=0), axis=0, out=vector)
            start += len(text)
        return vectors
