"""Split a text's terms into clauses, and bring each to one form: a subject, then what is said of it."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from worldmodel.memory.contradictions.vocabulary import CHANGES, LINKS, VALUES, VERBS, Kind, Term

_IS = Term("is", Kind.COPULA)
_FOR = Term("for", Kind.CONDITION)
_NOT = Term("not", Kind.NEGATION)
_STOPS = frozenset({Kind.PAUSE, Kind.ASIDE, Kind.CONTRAST})
_JOINS = frozenset({Kind.COMMA, Kind.CONJUNCTION})
_BEFORE_NOUN = frozenset({Kind.ARTICLE, Kind.PREPOSITION, Kind.BOUND, Kind.CONDITION})
_HELPERS = frozenset({Kind.NEGATION, Kind.AUXILIARY})
_NEEDS_SUBJECT = frozenset({Kind.COPULA, Kind.PAST, Kind.OUTCOME})
_WORDLESS = frozenset({Kind.ARTICLE, Kind.GENERIC})
_BARE_DEFAULTS = (["default", "is"], ["default", "to"], ["default", ":"])
_DESCRIBING = frozenset({"based on", "used", "supported", "called", "named"})
_SURE_VERBS = frozenset({"must", "can", "may", "has", "have"})


class Clause(Struct, frozen=True, gc=False):
    subject: list[Term]
    predicate: list[Term]
    former: list[Term] | None = None  # None unless the clause reports a change


def read_clauses(terms: list[Term]) -> Iterator[Clause]:
    """The clauses that say how things stand. Reasons and reports of events are left out."""
    for at, part in enumerate(_split(terms)):
        if part[0].kind is Kind.PRONOUN or _is_fragment(part):
            if at == 0:
                return  # what it speaks of is outside the text
            if part[0].kind is Kind.PRONOUN and not (part := part[1:]):
                continue
        part = _opening_phrase_last(part)
        start = _verb_at(part)
        if start is None:
            if _is_past(part[0]):
                continue
            start = _complement_at(part)
        if any(term.kind is Kind.PRONOUN for term in part[:start]):
            continue  # "a prompt that returns text" describes a thing and says nothing of it
        if clause := _normalised(part[:start], part[start:]):
            yield clause


def _opening_phrase_last(part: list[Term]) -> list[Term]:
    """Turn "in staging, the flag is on" into "the flag is on in staging"."""
    if part[0].kind in (Kind.CONDITION, Kind.PREPOSITION):
        for at, term in enumerate(part[:-1]):
            if term.kind is Kind.COMMA:
                return part[at + 1 :] + part[:at]
    return part


def _is_fragment(part: list[Term]) -> bool:
    """Whether a subject is missing, as in "cannot be None"; a command such as "never use tabs" needs none."""
    first = next((term for term in part if term.kind not in _HELPERS and term.key not in ("can", "must")), None)
    if first is None or [term.key for term in part if term.kind not in _WORDLESS][:2] in _BARE_DEFAULTS:
        return True
    return first.kind in _NEEDS_SUBJECT or (first.kind in VERBS and first.text.lower() in _DESCRIBING)


def _split(terms: list[Term]) -> Iterator[list[Term]]:
    part: list[Term] = []
    aside = False
    for at, term in enumerate(terms):
        kind = term.kind
        if kind in _STOPS or (kind in _JOINS and _starts_statement(part, terms[at + 1 :])):
            if part and not aside:
                yield part
            aside = kind is Kind.ASIDE
            part = [_NOT] if kind is Kind.CONTRAST else []
        elif kind in VALUES and len(part) > 2 and part[-1].kind is Kind.NEGATION and part[-2].kind in VALUES:
            if not aside:  # "use uv not pip" lacks its comma
                yield part[:-1]
            part = [_NOT, term]
        else:
            part.append(term)
    if part and not aside:
        yield part


def _starts_statement(before: list[Term], after: list[Term]) -> bool:
    """Whether a comma or "and" joins two statements ("use yarn, never npm") and not two items of a list."""
    if not after or _verb_at(before) is None or any(term.kind is Kind.CONDITION for term in before[:1]):
        return False
    if after[0].kind in LINKS or after[0].kind in (Kind.LIGHT, Kind.STATE):
        return True
    return not any(term.kind is Kind.CONDITION for term in before) and any(term.kind in LINKS for term in after[:4])


def _verb_at(terms: list[Term]) -> int | None:
    """Where the subject ends. Many verbs are also nouns ("test runs are slow"), so the surest sign wins."""
    found = None
    for at, term in enumerate(terms):
        kind = term.kind
        if kind is Kind.CONDITION and (term.key in ("when", "unless") or not (found is None or _is_title(terms, at))):
            break
        if kind in LINKS or term.text in _SURE_VERBS or (kind in CHANGES and _is_past(term)):
            return at
        if kind not in VERBS and not (kind is Kind.STATE and at == 0 and len(term.text.split()) > 1):
            continue
        is_noun = terms[at - 1].kind in _BEFORE_NOUN if at else term.text.endswith(("s", "ed")) and kind not in CHANGES
        if not is_noun and (found is None or (found == at - 1 and _yields_to(terms[found], term))):
            found = at
    return found


def _is_title(terms: list[Term], end: int) -> bool:
    """Whether the words up to here name a post, as in "the tech lead for search"."""
    return terms[0].kind is Kind.ARTICLE and terms[end - 1].kind is Kind.ASSIGNING and terms[end].key == "for"


def _yields_to(first: Term, second: Term) -> bool:
    """Whether the first of two possible verbs is a noun: "the build runs", but not "run tests"."""
    return first.kind in (Kind.VERB, Kind.MEASURE) and (second.kind is not Kind.VERB or first.text.islower())


def _complement_at(terms: list[Term]) -> int:
    """With no known verb, the subject ends at the latest where a phrase or a closing value begins."""
    for at, term in enumerate(terms):
        if at and (term.kind in _BEFORE_NOUN or (term.kind in (Kind.QUANTITY, Kind.QUALITY) and at > 1)):
            return at
    return len(terms)


def _is_past(verb: Term) -> bool:
    if verb.denies or verb.kind is Kind.STATE:
        return False  # "we turned it off" says how it stands
    word = verb.text.partition(" ")[0]
    return verb.kind is Kind.REMOVE or (word.endswith(("ed", "itten", "ote")) and not word.endswith("eed"))


def _normalised(subject: list[Term], predicate: list[Term]) -> Clause | None:
    for at, term in enumerate(predicate):
        if term.kind is Kind.CONDITION:
            break
        if term.kind in CHANGES and _is_past(term):
            # "Was removed" reports a change; "is removed" and "may be removed" describe behaviour.
            happened = all(word.kind is Kind.PAST or word.text in ("has", "have") for word in predicate[:at])
            return None if not happened and term.text != "gone" else _change(subject, term, predicate[at + 1 :])
    if len(predicate) < 2:
        return Clause(subject, predicate)
    verb, following = predicate[:2]
    if verb.kind in VERBS and _is_past(verb) and verb.kind is not Kind.SINGLE:
        return None
    if verb.kind is Kind.PAST and following.kind is not Kind.STATE:
        return None
    for at, (left, right) in enumerate(pairwise(subject)):
        if left.kind is Kind.BOUND and right.kind is Kind.QUANTITY:  # "uploads of up to 5 MB are accepted"
            return Clause(subject[:at], [*predicate, *subject[at:]])
    return _value_last(subject, predicate) or Clause(subject, predicate)


def _value_last(subject: list[Term], predicate: list[Term]) -> Clause | None:
    """Turn round "Priya owns billing", "main is the default branch" and "Node 22 is required"."""
    if not 0 < len(subject) <= 2 or subject[0].kind is Kind.ARTICLE:
        return None
    verb, following = predicate[:2]
    if verb.kind is Kind.ASSIGNING:
        return Clause(predicate, [_IS, *subject])
    if verb.kind is not Kind.COPULA:
        return None
    if following.kind is Kind.ASSIGNING and following.text.endswith(("for", "of", "call")):
        return Clause(predicate[1:], [_IS, *subject])
    if following.text in ("the", "our") and (subject[0].kind in VALUES or len(subject) == 1):
        return Clause(predicate[1:], [_IS, *subject])
    if following.kind is Kind.LIGHT and subject[0].kind in VALUES and following.key in ("use", "require", "prefer"):
        return Clause([], [following, *subject, *predicate[2:]])
    return None


def _change(subject: list[Term], verb: Term, rest: list[Term]) -> Clause:
    """Read "X moved from A to B", "A was renamed to B", "B replaced A", "we replaced A with B", "A was removed"."""
    parts: dict[str, list[Term]] = {"": [], "from": [], "to": [], "scope": []}
    particle = verb.text.rpartition(" ")[2]
    part = particle if particle in ("from", "to") and verb.kind is Kind.MOVE else ""
    if verb.key == "rewritten" and rest and rest[0].key == "in":
        part, rest = "to", rest[1:]
    for term in rest:
        if term.key == "from" and verb.kind is Kind.MOVE:
            part = "from"
        elif not parts["to"] and (term.key in ("to", "with", "by") or term.kind is Kind.REPLACEMENT):
            part = "to"
        else:
            if term.kind is Kind.CONDITION or (term.kind is Kind.PREPOSITION and (parts[part] or not part)):
                part = "scope"
            parts[part].append(term)
    about, old, new = subject + parts[""], parts["from"], parts["to"]
    if verb.kind is Kind.REPLACE and not new:
        about, old, new = [], parts[""], subject
    elif not old and (verb.kind is not Kind.MOVE or _is_renaming(about, verb, new)):
        about, old = [], about
    scope = parts["scope"]
    is_date = not scope or any(term.family in ("month", "weekday", "date", "number", "version") for term in scope)
    return Clause(about, [_IS, *new, *([] if is_date else [_FOR, *scope])], old)


def _is_renaming(about: list[Term], verb: Term, new: list[Term]) -> bool:
    """Whether the thing that changed is itself the old value, as in "src/a.py moved to lib/a.py"."""
    if verb.key == "rename":
        return any(term.kind not in _WORDLESS for term in about)
    return sum(term.family == "path" for term in about + new) == 2
