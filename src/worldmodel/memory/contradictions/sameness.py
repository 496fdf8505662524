"""When two texts are one fact. A wrong merge loses a fact for good, so only the spelling may differ."""

import unicodedata
from functools import lru_cache

from worldmodel.memory.contradictions.terms import spell_out
from worldmodel.memory.contradictions.vocabulary import VOCABULARY, Kind

_GRAMMAR = frozenset({Kind.ARTICLE, Kind.COPULA, Kind.AUXILIARY, Kind.NEGATION, Kind.PREPOSITION, Kind.CONJUNCTION})


def wording(text: str) -> str:
    """A text without what cannot change its meaning. Texts with equal wordings are the same fact.

    Word order, inflections, signs and the case of names all stay: `-v` is not `-V`, nor `user` the `users` table.
    """
    words = unicodedata.normalize("NFC", text).removeprefix("\ufeff").split()
    if not words:
        return ""
    if words[-1][-1] in ".!" and words[-1][-2:-1].isalnum():
        words[-1] = words[-1][:-1]
    if words[0].isalpha() and words[0].istitle():
        words[0] = words[0].lower()
    return " ".join(filter(None, map(_plain, words))) or " ".join(words)


@lru_cache(maxsize=1 << 15)
def _plain(word: str) -> str:
    lower = word.lower()
    if lower == "the":
        return ""
    known = VOCABULARY.exact.get(lower)
    if known and known.kind in _GRAMMAR and len(word) > 1 and word.istitle():
        return lower
    if lower in VOCABULARY.numbers and word == lower != "single":
        return str(VOCABULARY.numbers[lower])
    return spell_out(word)
