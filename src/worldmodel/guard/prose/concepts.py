"""The words for the concepts of `guard.content.concepts`.

People seldom use a name as a table has it: "decorative section-separator comments" are banner comments. So a phrase
names a concept if it holds the words of a name in order, and every other word in it is known to add nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from worldmodel.guard.content.concepts import Concept, concepts
from worldmodel.guard.prose.lexicon import ARTICLES, ROLES, listed
from worldmodel.guard.prose.scopes import at_boundary
from worldmodel.guard.prose.sentences import tokens_of
from worldmodel.guard.prose.tokens import Cursor, Token

Role = Literal["names", "duties"]

_LONGEST_PHRASE = 16
_LONGEST_NOTE = 9
_WORD = re.compile(r"c\+\+|!important|hard[- ]?cod\w+|[a-z0-9]+|[!=]==|[^\w\s().,:;=/`<>\"'-]+")
_PLURAL = re.compile(r"(?<=..)(?:ies|(?<!s)s)$")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|e)$")
_DOUBLE = re.compile(r"(?<=..)([a-z])\1$")
_IDLE = {"names": ("idle", "idle_in_names"), "duties": ("idle", "idle_in_duties", "language")}
# Other spellings, and words that would share a stem with an unrelated one.
_SAME = {
    "rune": "svelterune",
    "versioning": "semver",
    "colour": "color",
    "|": "pipe",
    "indice": "index",
    "indentation": "indent",
}


class _Name(Struct, frozen=True):
    concept: str
    words: tuple[str, ...]
    is_plural: bool
    """Then only the plural will do: "secrets", "runes"."""


@lru_cache(maxsize=8192)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(_stem(word) for word in _WORD.findall(text.lower()) if word not in ARTICLES)


def _stem(word: str) -> str:
    singular = _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), word.replace(" ", "").replace("-", ""))
    return _DOUBLE.sub(r"\1", _ENDING.sub("", _SAME.get(singular, singular)))


@cache
def _names(role: Role) -> dict[str, list[_Name]]:
    """By their first word."""
    names = defaultdict(list)
    for key, concept in concepts().items():
        for phrase in listed(getattr(concept, role)):
            words = tuple(stem for word in phrase.split() for stem in _stems(word))
            names[words[0]].append(_Name(key, words, bool(re.search(r"[^sj]s$", phrase))))
    return dict(names)


@lru_cache(maxsize=1024)
def _vocabulary(about: str, *roles: str) -> frozenset[str]:
    if about:
        return _vocabulary("", *roles).union(*map(_stems, about.split()))
    return frozenset().union(*(_stems(word) for role in roles for word in ROLES[role].values))


@cache
def _all_words(role: Role) -> frozenset[str]:
    named = (word for names in _names(role).values() for name in names for word in name.words)
    about = " ".join({word: None for concept in concepts().values() for word in concept.about.split()})
    return _vocabulary(about, *_IDLE[role]).union(named)


def _words_of(tokens: Sequence[Token], role: Role) -> list[tuple[str, int]]:
    """Each word that could be part of one name, with the number of the token after it."""
    words: list[tuple[str, int]] = []
    known = _all_words(role)
    for end, token in enumerate(tokens, 1):
        stems = _stems(token.word if token.kind == "word" else token.text)
        if not known.issuperset(stems):
            break
        if token.word in (";", ":", "—", "or") or (role == "names" and (token.word in (",", "and") or _is_code(token))):
            break
        for stem in stems:
            is_split = stem == "cod" and words and words[-1][0] == "hard"
            words[len(words) - bool(is_split) :] = [("hardcod" if is_split else stem, end)]
    return words


def _is_code(token: Token) -> bool:
    """Banned code means only itself: `time.sleep` is not any sleep, nor `Any` the type `any`."""
    if token.kind != "literal" or re.fullmatch(r"\w+/\w+|index\.[jt]s", token.text):
        return False
    return len(_stems(token.text)) > 1 or (not token.word and token.text[0].isupper())


def _named_in(words: Sequence[str], role: Role) -> Iterator[tuple[_Name, int]]:
    """Each name whose words stand among these in order, and how many it takes to hold it."""
    names, present = _names(role), frozenset(words)
    for start, first in enumerate(words):
        for name in (name for name in names.get(first, ()) if present.issuperset(name.words)):
            rest = enumerate(words[start:], start + 1)
            ends = [next((end for end, word in rest if word == wanted), 0) for wanted in name.words]
            if all(ends):
                yield name, ends[-1]


def take_concept(cursor: Cursor, role: Role = "names", *, whole: bool = True) -> str:
    """Move past the fullest name at the cursor. Unless `whole`, the noun phrase may go on after it."""
    tokens = cursor.tokens[cursor.at : cursor.at + _LONGEST_PHRASE]
    _, end, concept = max(_readings(tokens, role, whole=whole), default=(0, 0, ""))
    if not concept and role == "names" and (concept := _with_shared_noun(tokens)):
        end = -1
    cursor.at -= end
    return concept


def _with_shared_noun(tokens: Sequence[Token]) -> str:
    """The concept of the first word in "wildcard or static imports"."""
    is_pair = len(tokens) > 3 and tokens[0].kind == "word" and tokens[1].word in ("or", "and")
    if not is_pair or Cursor(tokens).sees("verb"):
        return ""
    cursor = Cursor(tokens[2:])
    while not at_boundary(cursor) or tokens[cursor.at + 1].text.endswith("-"):
        if cursor.advance().kind != "word":
            return ""
    phrase = [tokens[0], *cursor.tokens[cursor.at - 1 :]]
    size, _, concept = max(_readings(phrase, "names", whole=True), default=(0, 0, ""))
    return concept if size > 1 and cursor.at > 1 else ""


def _readings(tokens: Sequence[Token], role: Role, *, whole: bool) -> Iterator[tuple[int, int, str]]:
    """The size of each name that fits, its end, and its concept. The end is negated, so that the best is greatest."""
    if not (placed := _words_of(tokens, role)):
        return
    ahead = Cursor(tokens)
    words = [word for word, _ in placed]
    for name, least in _named_in(words, role):
        is_singular = not tokens[placed[least - 1][1] - 1].text.lower().endswith("s")
        is_place = not {"for", "in", "insid", "within"}.isdisjoint(words[: words.index(name.words[0])])
        if (name.is_plural and is_singular) or (role == "names" and is_place):  # "calls in async functions"
            continue
        known = _vocabulary(concepts()[name.concept].about, *_IDLE[role])
        for count, (word, ahead.at) in enumerate(placed, 1):
            if word not in known and word not in name.words:
                break
            is_end = count >= least and (count == len(placed) or placed[count][1] > ahead.at)
            if is_end and (not whole or at_boundary(ahead)):
                yield len(name.words), -ahead.at, name.concept


def sees_concept(cursor: Cursor) -> bool:
    return bool(take_concept(Cursor(cursor.rest), whole=False))


def may_name_duty(tokens: Sequence[Token]) -> bool:
    cursor = Cursor(tokens)
    is_order = cursor.sees("verb") or not {":", "—", "go", "belong", "require"}.isdisjoint(cursor.words)
    is_order = is_order or len(tokens) < _LONGEST_NOTE
    return is_order and any(_named_in([stem for token in tokens for stem in _stems(token.text)], "duties"))


def concept_used(condition: str) -> str:
    """The concept that words such as "by using inline styles" name, if they say nothing else."""
    cursor = Cursor(tokens_of(condition))
    name = take_concept(cursor) if cursor.take("preposition") == "with" else ""
    return name if cursor.done else ""


def is_usual(concept: Concept | None, condition: str) -> bool:
    """Whether these words only say what such code is always for, and so limit nothing."""
    return concept is not None and _vocabulary(concept.about, "idle", "idle_in_purposes").issuperset(_stems(condition))
