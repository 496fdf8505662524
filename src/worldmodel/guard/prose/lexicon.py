"""The vocabulary, loaded from `vocabulary/*.toml` and looked up by longest phrase.

A table is a role, a key is a value in that role, and its string lists the phrases that have that value. In a phrase,
`{a|b|}` is a choice, and `~` marks a verb that also takes `-ing`. Articles and hyphens count for nothing.
The keys of the tables `words`, `names` and `topic` are roles of their own.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import product

from worldmodel.guard.content.concepts import PHRASES
from worldmodel.guard.content.languages import LANGUAGE_NAMES

ARTICLES = frozenset({"a", "an", "the"})
_IRREGULAR = {"write": "written", "rewrite": "rewritten", "overwrite": "overwritten", "make": "made", "throw": "thrown"}


class Phrases:
    """The phrases of one role, in a trie of words."""

    def __init__(self, entries: Iterable[tuple[str, str]] = ()) -> None:
        self.value = ""
        self.next: dict[str, Phrases] = {}
        for phrase, value in entries:
            node = self
            for word in _words(phrase):
                node = node.next.get(word) or node.next.setdefault(word, Phrases())
            node.value = node.value or value

    def longest(self, words: Sequence[str], start: int) -> tuple[str, int]:
        """The value of the longest phrase at `start`, and where it ends. The value is empty if there is none."""
        node, found = self, ("", start)
        for at in range(start, len(words)):
            if (child := node.next.get(words[at])) is None:
                break
            node = child
            if node.value:
                found = (node.value, at + 1)
        return found


def _words(phrase: str) -> list[str]:
    return [word for word in phrase.replace("-", " ").split() if word not in ARTICLES]


def _listed(text: str) -> Iterator[str]:
    for phrase in text.replace("|\n", "|").split(","):
        choices = [part.split("|") for part in re.split(r"[{}]", phrase)]
        yield from filter(None, (" ".join("".join(choice).split()) for choice in product(*choices)))


def _inflected(phrase: str, ending: str) -> list[str]:
    """Every way in which English might add the ending. The wrong ones never occur, so they do no harm."""
    head, marked, tail = phrase.partition("~")
    if not marked:
        return []
    stems = (head, head.removesuffix("e"), head + head[-1], head.removesuffix("y") + "i")
    return [stem + ending + tail for stem in stems]


def _active(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    for value, text in table.items():
        for phrase in _listed(text):
            yield from ((form, value) for form in (phrase.replace("~", ""), *_inflected(phrase, "ing")))


def _passive(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    for value, text in table.items():
        for phrase in _listed(text):
            plain = phrase.replace("~", "")
            yield from ((form, value) for form in (_IRREGULAR.get(plain, plain), *_inflected(phrase, "ed")))


def _load(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "vocabulary" / f"{name}.toml").read_text(encoding="utf-8"))


_TABLES = _load("grammar") | _load("things")
_NAMES = {kind: frozenset(_listed(text)) for kind, text in _TABLES.pop("names").items()}

PROGRAMS = _NAMES["programs"]
COMMON_PROGRAMS = _NAMES["common_programs"]
SUBCOMMANDS = _NAMES["subcommands"]
LIBRARIES = _NAMES["libraries"]
KEYWORDS = _NAMES["keywords"]
BARE_KEYWORDS = _NAMES["bare_keywords"]
PLAIN_KEYWORDS = _NAMES["plain_keywords"]
NAMING_STYLES = _NAMES["naming_styles"]
STAND_INS = _NAMES["stand_ins"]
GENERATED_GLOBS = tuple(sorted(_NAMES["generated_globs"]))
APIS = _NAMES["apis"]
EXTENSIONS = _NAMES["extensions"]
FILE_NAMES = _NAMES["file_names"]
FOLDER_NAMES = _NAMES["folder_names"]
RIVALS = {job: tuple(_listed(text)) for job, text in _TABLES.pop("rivals").items()}
WRAPPED = {wrapper: tuple(_listed(text)) for wrapper, text in _TABLES.pop("wrapped").items()}
FLAG_OWNERS = {flag: command for command, text in _TABLES.pop("flag_owner").items() for flag in _listed(text)}
GLOSSES = {
    phrase: english
    for language in _load("languages").values()
    for english, text in language.items()
    for phrase in _listed(text)
}

ROLES = {
    role: Phrases(_active({role: text})) for table in ("words", "topic") for role, text in _TABLES.pop(table).items()
}
ROLES |= {role: Phrases(_active(table)) for role, table in _TABLES.items()}
ROLES["participle"] = Phrases(_passive(_TABLES["verb"]))
ROLES["deed_start"] = Phrases((word, "deed") for role in ("act", "deed") for word in ROLES[role].next)
_CONCEPTS = [(phrase.replace("/", " / "), name) for phrase, name in PHRASES.items()]
ROLES["concept"] = Phrases([*_CONCEPTS, *_active(_TABLES["alias"])])
ROLES["language"] = Phrases(LANGUAGE_NAMES.items())
