"""When two texts are one fact. A wrong merge loses a fact for good, so only the spelling may differ."""

import re
import unicodedata
from functools import lru_cache

from worldmodel.memory.contradictions.terms import spell_out
from worldmodel.memory.contradictions.vocabulary import LINKS, VOCABULARY, Kind

# Spaces count inside quotes and as the indentation of a later line.
_PIECE = re.compile(r"""`[^`]*`\S*|"[^"]*"\S*|'[^']*'(?!\w)\S*|(?<=\n)[ \t]+(?=\S)|\S+""")
_FULL_STOP = re.compile(r"""(?<=[\w`"')])\.$""")
_GRAMMAR = LINKS | {Kind.ARTICLE, Kind.PREPOSITION, Kind.CONJUNCTION}
# A branch, a module format or a log level can be an identifier, whose case matters; a product's name is not.
_PRODUCTS = VOCABULARY.jobs.keys() - {"branch", "log_level", "indentation", "automation", "paging", "credential"}


def wording(text: str) -> str:
    """A text without what cannot change its meaning. Texts with equal wordings are the same fact.

    Word order, inflections, signs and the case of names all stay: `-v` is not `-V`, nor `user` the `users` table.
    """
    words = _PIECE.findall(unicodedata.normalize("NFC", text).removeprefix("\ufeff").replace("\r\n", "\n").strip())
    if not words:
        return ""
    words[-1] = _FULL_STOP.sub("", words[-1])
    if words[0].isalpha() and words[0].istitle():
        words[0] = words[0].lower()
    return " ".join([*filter(None, map(_plain, words[:-1])), _plain(words[-1]) or words[-1]])


@lru_cache(maxsize=1 << 14)
def _plain(word: str) -> str:
    lower = word.lower()
    if word in ("the", "The"):
        return ""
    if word[0] == word[-1] == "`" and word[1:-1].replace("_", "").isalnum():
        return word[1:-1]
    if word in VOCABULARY.numbers and word != "single":
        return str(VOCABULARY.numbers[word])
    known = VOCABULARY.exact.get(lower)
    is_grammar = known and known.kind in _GRAMMAR and len(word) > 1 and word.istitle()
    if is_grammar or lower in VOCABULARY.acronyms or (known and known.family in _PRODUCTS):
        return lower
    return spell_out(word)
