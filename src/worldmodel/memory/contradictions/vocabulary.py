"""The terms that a text is made of, and the tables built from `vocabulary.toml` that recognise them."""

import re
import tomllib
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace


class Kind(StrEnum):
    """A term's part in a sentence. `vocabulary.toml` explains those that it lists."""

    FILLER = auto()
    ARTICLE = auto()
    PRONOUN = auto()
    COPULA = auto()
    AUXILIARY = auto()
    PAST = auto()
    NEGATION = auto()
    PREPOSITION = auto()
    CONDITION = auto()
    CONJUNCTION = auto()
    ASIDE = auto()
    PAUSE = auto()
    CONTRAST = auto()
    REPLACEMENT = auto()
    HEDGE = auto()
    MANY = auto()
    LIGHT = auto()
    SINGLE = auto()
    ASSIGNING = auto()
    OUTCOME = auto()
    VERB = auto()
    MEASURE = auto()
    BOUND = auto()
    GENERIC = auto()
    ROLE = auto()
    ATTRIBUTE = auto()
    SETTING = auto()
    LABEL = auto()
    REMARK = auto()
    SYNONYM = auto()
    MOVE = auto()
    REPLACE = auto()
    REMOVE = auto()
    STATE = auto()
    QUALITY = auto()
    COMMA = auto()
    WORD = auto()
    NAME = auto()
    QUANTITY = auto()


VALUES = frozenset({Kind.NAME, Kind.QUANTITY, Kind.QUALITY})
LINKS = frozenset({Kind.COPULA, Kind.AUXILIARY, Kind.PAST, Kind.NEGATION})
CHANGES = frozenset({Kind.MOVE, Kind.REPLACE, Kind.REMOVE})
VERBS = CHANGES | {Kind.MANY, Kind.LIGHT, Kind.SINGLE, Kind.ASSIGNING, Kind.OUTCOME, Kind.VERB, Kind.MEASURE}


class Term(Struct, frozen=True, gc=False):
    key: str  # equal for all spellings of one thing
    kind: Kind
    text: str = ""
    family: str = ""  # values compete only within a family
    denies: bool = False  # "disabled" is "enable", denied
    amount: tuple[float, ...] = ()  # a quantity in its family's base unit, or the parts of a version


_INFLECTION = re.compile(r"(?:(?<=...)ing|(?<=..[^e])ed|(?<=..[^su])s|(?<=...)es)?$")
_PARTICIPLE = re.compile(r"\w*([^e]ed|ing)\b")
_STEM_END = re.compile(r"(?<=...)e$|(?<=..([^aeiousl]))\1$")


def stem(word: str) -> str:
    """Strip inflections only. A search stemmer also joins "general" and "generate", which are different claims."""
    word = _STEM_END.sub("", _INFLECTION.sub("", word, count=1))
    return word[:-1] + "i" if word.endswith("y") and len(word) > 3 else word


def _entries(text: str) -> Iterator[list[str]]:
    return (entry.strip().split("|") for entry in re.split(r"[,\n]", text) if entry.strip())


class Vocabulary:
    """Look-up tables by exact spelling, which win, and by stem. Phrases have single spaces between their words."""

    def __init__(self, source: str) -> None:
        data = tomllib.loads(source)
        self.exact: dict[str, Term] = {}
        self.stemmed: dict[str, Term] = {}
        self.openers: set[tuple[str, str]] = set()  # the first two stems of each phrase
        self.numbers: dict[str, int] = data["numbers"]
        self.acronyms: frozenset[str] = frozenset(data["acronyms"].split())
        self.runners: frozenset[str] = frozenset(data["commands"]["runners"].split())
        self.targets: frozenset[str] = frozenset(data["commands"]["targets"].split())
        self.spelled: dict[str, str] = data["spelled"]
        self.units: dict[str, tuple[str, float]] = {
            stem(spelling): (family, scale)
            for family, units in data["units"].items()
            for spellings, scale in units.items()
            for spelling in spellings.split("|")
        }
        for kind, text in data["grammar"].items():
            self._add(text, Kind(kind), inflected=False)
        for kind, text in (data["words"] | data["change"]).items():
            self._add(text, Kind(kind))
        for section, kind in ("qualities", Kind.QUALITY), ("families", Kind.NAME):
            for family, text in data[section].items():
                self._add(text, kind, family)
        for state, denials in data["opposites"].items():
            self._add(state, Kind.STATE)
            denied = replace(self.exact[state.partition("|")[0]], denies=True)
            for spelling in denials.split("|"):
                self._enter(spelling, denied, inflected=True)
        self.jobs = {
            family: frozenset(self._key(word) for (word,) in _entries(text))
            for families, text in data["jobs"].items()
            for family in families.split("|")
        }

    def find(self, spelling: str, stems: str) -> Term | None:
        return self.exact.get(spelling) or self.exact.get(spelling.lower()) or self.stemmed.get(stems)

    def _key(self, word: str) -> str:
        known = self.find(word, stem(word))
        return known.key if known else stem(word)

    def _add(self, text: str, kind: Kind, family: str = "", *, inflected: bool = True) -> None:
        for spellings in _entries(text):
            term = Term(spellings[0].lower(), kind, family=family)
            for spelling in spellings:
                self._enter(spelling, term, inflected=inflected)

    def _enter(self, spelling: str, term: Term, *, inflected: bool) -> None:
        """The first entry for a spelling stands. A participle or a capitalised word matches only as written."""
        stems = [stem(word) for word in spelling.lower().split()]
        self.exact.setdefault(spelling, term)
        if inflected and not spelling[0].isupper() and not _PARTICIPLE.match(spelling):
            self.stemmed.setdefault(" ".join(stems), term)
        if len(stems) > 1:
            self.openers.add((stems[0], stems[1]))


VOCABULARY = Vocabulary(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
