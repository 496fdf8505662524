"""A concept, and the parts from which its probes are made."""

from msgspec import Struct

from worldmodel.guard.content.languages import CODE, languages_meant
from worldmodel.guard.content.probe import ANYWHERE, IN_CODE, IN_COMMENTS, Probe, Zone


class Concept(Struct, frozen=True):
    phrases: tuple[str, ...]
    """What people call it, in lower case, singular and plural."""
    probes: tuple[Probe, ...]
    tokens: tuple[str, ...]
    """Quoted code that means this concept, rather than every place where those characters stand."""


def _plural(phrase: str) -> str:
    if phrase.endswith(("ss", "sh", "ch", "x")):
        return phrase + "es"
    return phrase if phrase.endswith("s") else phrase + "s"


def concept(phrases: str, *probes: Probe, tokens: tuple[str, ...] = ()) -> Concept:
    singular = phrases.split(", ")
    spellings = [*singular, *(phrase.replace("-", " ") for phrase in singular)]
    return Concept(tuple(dict.fromkeys([*spellings, *map(_plural, spellings)])), probes, tokens)


def found_in(languages: str, regex: str, zones: frozenset[Zone] = IN_CODE, not_after: str = "") -> Probe:
    return Probe(regex, languages_meant(tuple(languages.split())), zones, not_after)


def everywhere(regex: str) -> Probe:
    return Probe(regex, None, ANYWHERE)


def directive(regex: str) -> Probe:
    return Probe(COMMENT_START + f"(?:{regex})", CODE, IN_COMMENTS)


COMMENT_START = r"(?://+|#+|\*|--)[ \t]*"
MEMBER = r"(?:[^.]\.|->|[$#])$"
JS = "js ts"
MARKUP = "js ts html php"
BRACES = "js ts java kotlin scala groovy csharp cpp swift dart php"
DEFINED = r"(?:[^.]\.|->|::|\$|\b(?:def|function|func|fun|fn|void) +)$"
NAME = r"[A-Za-z_$][\w$]*"
IMPORT_FROM = r"""\b(?:from|import|require)\s*\(?\s*["']"""
