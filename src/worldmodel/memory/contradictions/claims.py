"""Read a text as claims: what each clause is about, what it says of that, and whether it affirms or denies it."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.memory.contradictions.terms import read_terms
from worldmodel.memory.contradictions.vocabulary import Kind, Term

# A longer text is a story or a chat turn, whose clauses lean on each other in ways that are not read here.
LONGEST_TEXT = 300

_VALUES = frozenset({Kind.NAME, Kind.QUANTITY, Kind.QUALITY})
_CHANGES = frozenset({Kind.MOVE, Kind.REPLACE, Kind.REMOVE})
_LINKS = frozenset({Kind.COPULA, Kind.AUXILIARY, Kind.PAST, Kind.NEGATION})
_VERBS = frozenset({Kind.MANY, Kind.LIGHT, Kind.SINGLE, Kind.OWNING, Kind.OUTCOME, Kind.VERB, Kind.MEASURE}) | _CHANGES
_SOFT = frozenset({Kind.LIGHT, Kind.SINGLE, Kind.OUTCOME, Kind.MEASURE, Kind.BOUND, Kind.GENERIC})
_NOUNS = frozenset({Kind.WORD, Kind.SYNONYM, Kind.ATTRIBUTE, Kind.VERB})
_GRAMMAR = _LINKS | {Kind.ARTICLE, Kind.PREPOSITION, Kind.CONDITION, Kind.CONJUNCTION, Kind.COMMA}
_BREAKS = frozenset({Kind.PAUSE, Kind.ASIDE, Kind.CONTRAST, Kind.COMMA, Kind.CONJUNCTION})


class Room(IntEnum):
    """How readily a claim's value rules out another."""

    MANY = 0  # "supports Linux": never
    FAMILY = 1  # "uses Postgres": within a family
    ONE = 2  # "is owned by Priya": always


class Claim(Struct, frozen=True):
    subject: frozenset[str]
    topic: frozenset[str]  # subject, attribute and qualifiers: all that must match for two claims to be compared
    soft: frozenset[tuple[Kind, str]]  # words that a paraphrase may leave out
    values: tuple[Term, ...]
    denied: bool
    room: Room
    passive: bool
    former: tuple[Term, ...] = ()  # what the claim says has been given up

    @property
    def whole(self) -> frozenset[str]:
        return self.topic.union([value.key for value in self.values])

    @property
    def frames(self) -> set[frozenset[str]]:
        """The questions that this claim answers: "runs on Node 20" says what it runs on, and which Node."""
        if self.denied or not self.values:
            return set()
        return {self.topic, self.topic.union([value.key for value in self.values if value.kind is Kind.NAME])}


@lru_cache(maxsize=1 << 10)
def read_claims(text: str) -> tuple[Claim, ...]:
    """The standing claims of a text. Questions, guesses and reports of events make none."""
    if len(text) > LONGEST_TEXT or "?" in text:
        return ()
    terms = read_terms(text)
    if any(term.kind is Kind.HEDGE for term in terms):
        return ()
    claims: list[Claim] = []
    for clause in _clauses(terms):
        claim = _read_clause(clause)
        if claim and claims and not claim.subject:
            claim = _continued(claims[0], claim)
        if claim:
            claims.append(claim)
    return tuple(claims)


def _clauses(terms: list[Term]) -> Iterator[list[Term]]:
    clause: list[Term] = []
    aside = False
    for at, term in enumerate(terms):
        kind = term.kind
        if kind not in _BREAKS or (kind in (Kind.COMMA, Kind.CONJUNCTION) and not _opens_clause(terms, at, clause)):
            clause.append(term)
            continue
        if clause and not aside:
            yield clause
        aside = kind is Kind.ASIDE
        clause = [Term("not", Kind.NEGATION)] if kind is Kind.CONTRAST else []
    if clause and not aside:
        yield clause


def _opens_clause(terms: list[Term], at: int, clause: list[Term]) -> bool:
    """Whether the comma or "and" at this place starts a new statement, as in "use yarn, never npm"."""
    if at + 1 == len(terms) or _predicate_at(clause) is None or clause[0].kind is Kind.CONDITION:
        return False
    return terms[at + 1].kind in (Kind.NEGATION, Kind.LIGHT, Kind.COPULA)


def _continued(first: Claim, claim: Claim) -> Claim:
    """A clause with no subject speaks of the first clause's; one with only a value, of its whole topic."""
    if any(term.kind is not Kind.QUANTITY for term in first.former):
        return claim
    return replace(claim, subject=first.subject, topic=claim.topic | (first.subject if claim.topic else first.topic))


def _predicate_at(terms: list[Term]) -> int | None:
    """Where the subject ends. Many verbs are also nouns ("test runs are slow"), so the surest sign wins."""
    found = None
    for at, term in enumerate(terms):
        kind = term.kind
        if kind is Kind.CONDITION and found is not None:
            break
        if kind in _LINKS or term.text in ("must", "can", "may", "has", "have"):
            return at
        if kind not in _VERBS or (at and terms[at - 1].kind in (Kind.ARTICLE, Kind.PREPOSITION, Kind.BOUND)):
            continue
        if at == 0 and term.text.endswith("s"):
            continue
        if found is None or (at == found + 1 and (found or kind is not Kind.VERB)):
            found = at
    return found


def _read_clause(terms: list[Term]) -> Claim | None:
    start = _predicate_at(terms)
    if start is None:
        start = next((at for at, term in enumerate(terms) if term.kind is Kind.PREPOSITION), len(terms))
    subject, rest = terms[:start], terms[start:]
    kinds = {term.kind for term in rest}
    change = next((term for term in rest if term.kind in _CHANGES and _is_done(term)), None)
    if change:
        return _read_change(subject, rest, change)
    if (Kind.PAST in kinds and Kind.STATE not in kinds) or (rest and rest[0].kind in _VERBS and _is_done(rest[0])):
        return None
    if _names_value_first(subject, rest):
        return _claim([term for term in rest if term.kind not in _LINKS or term.kind is Kind.NEGATION], [_IS, *subject])
    return _claim(subject, rest)


_IS = Term("is", Kind.COPULA)


def _is_done(verb: Term) -> bool:
    return verb.kind is Kind.REMOVE or verb.text.partition(" ")[0].endswith(("ed", "ten", "ote"))


def _names_value_first(subject: list[Term], rest: list[Term]) -> bool:
    """ "Priya owns billing", "main is the default branch", "Redis is used for sessions"."""
    if not 0 < len(subject) <= 2 or len(rest) < 2 or subject[0].kind is Kind.ARTICLE:
        return False
    if rest[0].kind is Kind.COPULA:
        return rest[1].text in ("the", "our") and any(term.kind in (Kind.ATTRIBUTE, Kind.OWNING) for term in rest)
    return rest[0].kind is Kind.OWNING


def _read_change(subject: list[Term], rest: list[Term], change: Term) -> Claim | None:
    """ "X moved from A to B", "A was renamed to B", "B replaced A", "we replaced A with B", "A was removed"."""
    at = rest.index(change)
    if any(term.kind is Kind.NEGATION for term in rest[:at]):
        return None
    parts: dict[str, list[Term]] = {"": [], "from": [], "to": [], "scope": []}
    part = last if (last := change.text.rpartition(" ")[2]) in ("from", "to") and change.kind is Kind.MOVE else ""
    for term in rest[at + 1 :]:
        if term.key == "from" and change.kind is Kind.MOVE:
            part = "from"
        elif not parts["to"] and (term.key in ("to", "with", "by") or term.kind is Kind.REPLACEMENT):
            part = "to"
        else:
            if term.kind in (Kind.PREPOSITION, Kind.CONDITION) and parts[part]:
                part = "scope"
            parts[part].append(term)
    about, old, new = subject + parts[""], parts["from"], parts["to"]
    if change.kind is Kind.REPLACE and not new:
        about, old, new = [], parts[""], subject
    elif not old and (change.kind is not Kind.MOVE or _is_renamed(about, new, change)):
        about, old = [], about
    claim = _claim(about, [_IS, *new, *parts["scope"]], changed=True)
    former = tuple(term for term in old if term.kind not in _GRAMMAR and term.kind not in _SOFT)
    return replace(claim, former=former)


def _is_renamed(about: list[Term], new: list[Term], change: Term) -> bool:
    """Whether the thing that moved is itself the old value, as in "src/a.py moved to lib/a.py"."""
    paths = [term for term in about + new if term.family == "path"]
    return change.key == "renam" or len(paths) == 2


def _claim(subject: list[Term], rest: list[Term], *, changed: bool = False) -> Claim:
    topic: set[str] = set()
    soft: set[tuple[Kind, str]] = set()
    values: list[Term] = []
    denied = qualifying = False
    room = Room.ONE if changed else _room(subject, rest)
    terms = subject + (_with_plain_value(rest) if room is Room.ONE else rest)
    for at, term in enumerate(terms):
        kind = term.kind
        if kind is Kind.CONDITION:
            following = terms[at + 1] if at + 1 < len(terms) else term
            qualifying = at >= len(subject) and following.family != "duration"
            if term.key not in ("for", "when") and following.family != "duration":
                topic.add(term.key)
        elif term.denies or kind is Kind.NEGATION:
            if qualifying or (term.denies and at < len(subject)):
                topic.add("not")
            else:
                denied = not denied
        if kind in _SOFT:
            soft.add((kind, term.key))
        elif kind in _VALUES and at >= len(subject) and not qualifying and not _modifies(terms, at):
            values.append(term)
        elif kind not in _GRAMMAR and term.key != "can":
            topic.add(term.key)
    return Claim(
        subject=frozenset(topic.intersection([term.key for term in subject])),
        topic=frozenset(topic),
        soft=frozenset(soft),
        values=tuple({value.key: value for value in values}.values()),
        denied=denied,
        room=room,
        passive=any(term.kind is Kind.COPULA for term in rest),
    )


def _modifies(terms: list[Term], at: int) -> bool:
    """Whether a name only says which thing is meant: "the Python tests"."""
    return terms[at].kind is Kind.NAME and at + 1 < len(terms) and terms[at + 1].kind in _NOUNS


def _room(subject: list[Term], rest: list[Term]) -> Room:
    kinds = {term.kind for term in rest}
    if Kind.MANY in kinds:
        return Room.MANY
    if Kind.OUTCOME in kinds:
        return Room.ONE if Kind.CONDITION in kinds else Room.FAMILY
    if Kind.SINGLE in kinds or Kind.OWNING in kinds:
        return Room.ONE
    named = any(term.kind in (Kind.ATTRIBUTE, Kind.OWNING, Kind.BOUND, Kind.MEASURE) for term in subject)
    return Room.ONE if named and Kind.COPULA in kinds and kinds.isdisjoint(_VERBS) else Room.FAMILY


def _with_plain_value(rest: list[Term]) -> list[Term]:
    """Where there is room for one value, an ordinary last word is that value: "the default branch is main"."""
    if len(rest) < 2 or any(term.kind in _VALUES for term in rest):
        return rest
    last = rest[-1]
    bare = rest[-2].kind in (Kind.COPULA, Kind.PREPOSITION, Kind.SINGLE)
    if bare and last.kind is Kind.WORD and not last.text.endswith(("ed", "ing", "ble")):
        return [*rest[:-1], replace(last, kind=Kind.NAME)]
    return rest
