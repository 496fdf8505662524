"""The labelled pairs, and texts shuffled from their words."""

import json
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

FILES = sorted(Path(__file__).with_name("pairs").glob("*.jsonl"))
PAIRS = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
TEXTS = sorted({pair[side] for pair in PAIRS for side in "ab"})
ODDITIES = {*"`\"'():;,-.#٣²", "``", "9e9", "'S"}
WORDS = sorted({word for text in TEXTS for word in text.split()} | ODDITIES)

quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)
sentences = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)


@st.composite
def near_pairs(draw):
    """A labelled pair with a word put into one side or both, so that many still conflict."""
    pair, word, at = draw(st.sampled_from(PAIRS)), draw(st.sampled_from(WORDS)), draw(st.integers(0, 8))
    a, b = pair["a"].split(), pair["b"].split()
    for words in (a, b)[: draw(st.integers(1, 2))]:
        words.insert(at, word)
    return " ".join(a), " ".join(b)
