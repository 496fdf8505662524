"""Runs in a worker process: the recall that finds facts, over the theorems of Lean's standard library."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from worldmodel.memory.recall.index import Entry, Index, Traits
from worldmodel.memory.recall.lexicon import Lexicon
from worldmodel.memory.recall.query import read
from worldmodel.memory.recall.ranking import rank

_PAGE = 1000
_ALWAYS = Traits(0, 0, 0, 0, 0.0, 0.0, math.inf, math.inf)
# Type-class instances, and lemmas that Lean generates, say nothing of what a statement is about.
_INSTANCE = re.compile(r"(?:^|\.)(?:inst[A-Z]|to[A-Z]\w*$)")
_GENERATED = re.compile(r"\.(?:injEq|inj|sizeOf_spec|eq_def|congr_simp|(?:fun_)?(?:induct|cases)\w*)$|\bInternal\b")


def _words(constants: Sequence[str]) -> str:
    """Lemmas are named for the last parts of the constants in them: `HAdd.hAdd` is `add`."""
    names = (name.rpartition(".")[2] for name in constants if not _INSTANCE.search(name))
    return " ".join(dict.fromkeys(re.sub(r"^h(?=[A-Z])", "", name) for name in names))


@lru_cache(maxsize=1)
def _shelf(listing: Path) -> tuple[list[str], Index]:
    rows = [row for line in listing.read_text("utf-8").splitlines() if (row := line.split())]
    rows = [row for row in rows if not _GENERATED.search(row[0])]
    index = Index(Lexicon())
    entries = [Entry(number, _words(row[1:]), "", _ALWAYS) for number, row in enumerate(rows)]
    for start in range(0, len(entries), _PAGE):
        index.extend(entries[start : start + _PAGE])
    return [row[0] for row in rows], index


def suggest(listing: Path, statements: Sequence[Sequence[str]], limit: int) -> list[tuple[str, ...]]:
    """A statement is the constants in it. So is each line of the listing, after a lemma's name."""
    names, index = _shelf(listing)
    everything = np.ones(len(index), bool)
    queries = (read(index, _words(each)) for each in statements)
    return [tuple(names[hit.number] for hit in rank(index, query, everything, limit)) for query in queries]
