"""Read a text as claims: what each is about, the values that it gives, and whether it affirms or denies them."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.memory.contradictions.clauses import Clause, read_clauses
from worldmodel.memory.contradictions.terms import read_terms
from worldmodel.memory.contradictions.vocabulary import CHANGES, LINKS, VALUES, VERBS, VOCABULARY, Kind, Term

# A longer text is a story or a chat turn, whose clauses lean on each other in ways that are not read here.
LONGEST_TEXT = 300
MOST_CLAUSES = 4

_NOT_PROSE = re.compile(r"\?|->|::|[{}]|: .*: ")  # a question, code or a list of fields
_SOFT = frozenset(
    {Kind.LIGHT, Kind.SINGLE, Kind.OUTCOME, Kind.MEASURE, Kind.BOUND, Kind.GENERIC, Kind.ROLE, Kind.REMARK}
)
_NOUNS = frozenset({Kind.WORD, Kind.SYNONYM, Kind.ATTRIBUTE, Kind.VERB})
_PHRASE_OPENERS = frozenset({Kind.PREPOSITION, Kind.CONDITION, Kind.QUANTITY})
_GRAMMAR = LINKS | {Kind.PREPOSITION, Kind.ARTICLE, Kind.PRONOUN, Kind.CONJUNCTION, Kind.COMMA}
_WORDLESS = (_SOFT | _GRAMMAR) - {Kind.NEGATION}
_SINGULAR = frozenset({Kind.ATTRIBUTE, Kind.ROLE, Kind.ASSIGNING, Kind.MEASURE})

Words = frozenset[str]


class Room(IntEnum):
    """How readily a claim's value rules out another."""

    MANY = 0  # "supports Linux": never
    AMOUNT = 1  # "reads 3 files", "reads CSV": only another amount
    FAMILY = 2  # "uses Postgres": also another of its family
    ONE = 3  # "is owned by Priya": any other


class Claim(Struct, frozen=True, gc=False):
    subject: Words
    topic: Words  # subject, attribute and qualifiers: all that must match for two values to be compared
    role: Words  # the subject of a plain "X is Y" with the words that Y implies, and so the topic lacks
    values: tuple[Term, ...]
    soft: frozenset[tuple[Kind, str]]  # words that a paraphrase may leave out
    entailed: tuple[Words, ...]  # "jobs are retried 3 times" also says "jobs are retried"
    denied: bool
    room: Room
    passive: bool
    former: tuple[Term, ...]  # what the claim says has been given up

    @property
    def whole(self) -> Words:
        return self.topic.union([value.key for value in self.values])

    @property
    def frames(self) -> set[Words]:
        """The questions that the claim answers: "runs on Node 20" says what it runs on, and which Node."""
        if self.denied or not self.values or self.room is Room.MANY:
            return set()
        names = [value.key for value in self.values if value.kind is not Kind.QUANTITY]
        frames = {self.topic, self.topic | self.role}
        return frames | {self.topic.union(names)} if len(names) < len(self.values) else frames


@lru_cache(maxsize=1 << 10)
def read_claims(text: str) -> tuple[Claim, ...]:
    """The standing claims of a text. Questions, guesses and reports of events make none."""
    if len(text) > LONGEST_TEXT or _NOT_PROSE.search(text):
        return ()
    terms = read_terms(text)
    if Kind.HEDGE in [term.kind for term in terms]:
        return ()
    clauses = list(read_clauses(terms))
    if len(clauses) > MOST_CLAUSES:
        return ()
    claims: list[Claim] = []
    for clause in clauses:
        claim = _claim(clause)
        claims.append(_continued(claims[0], claim) if claims and not clause.subject else claim)
    return tuple(claims)


def _continued(first: Claim, claim: Claim) -> Claim:
    """A clause with no subject speaks of the first clause's; one with only a value, of its whole topic."""
    context = first.subject if claim.topic and first.subject else first.topic
    entailed = tuple(words | context for words in claim.entailed)
    return replace(claim, subject=first.subject, topic=claim.topic | context, entailed=entailed)


def _claim(clause: Clause) -> Claim:
    room = _room(clause)
    predicate = _with_plain_value(clause) if room is Room.ONE else clause.predicate
    implied = _implied(predicate + (clause.former or []))
    subject = [term for term in clause.subject if term.key not in implied]
    predicate = [term for term in predicate if term.key not in implied or term.kind in VALUES]
    about = {key for term in subject for key in _topic_words(term)}
    topic, values, entailed, denied = _read_predicate(predicate, about)
    is_plain = len(predicate) == 2 and predicate[0].kind is Kind.COPULA
    return Claim(
        subject=frozenset(about),
        topic=topic,
        role=frozenset([key for term in clause.subject for key in _topic_words(term)] if is_plain else ()),
        values=values,
        soft=frozenset([(term.kind, term.key) for term in subject + predicate if term.kind in _SOFT]),
        entailed=entailed,
        denied=denied,
        room=room,
        passive=Kind.COPULA in [term.kind for term in predicate],
        former=tuple(term for term in clause.former or () if term.key not in implied and _topic_words(term)),
    )


def _implied(terms: list[Term]) -> set[str]:
    """Words that add nothing beside these values: whoever names pytest speaks of tests."""
    return {word for term in terms if term.family for word in VOCABULARY.jobs.get(term.family, ())}


def _topic_words(term: Term) -> tuple[str, ...]:
    """What a term adds to the topic where it is neither a value nor the claim's own negation."""
    words = () if term.kind in _WORDLESS or term.key in ("can", "for", "when") else (term.key,)
    return (*words, "not") if term.denies else words


def _read_predicate(terms: list[Term], subject: set[str]) -> tuple[Words, tuple[Term, ...], tuple[Words, ...], bool]:
    """The topic, the values, the shorter statements that follow from this one, and whether it is denied."""
    topic = set(subject)
    values: dict[str, Term] = {}
    entailed: list[Words] = []
    denied = qualifying = False
    for at, term in enumerate(terms):
        kind = term.kind
        following = terms[at + 1] if at + 1 < len(terms) else None
        if kind in _PHRASE_OPENERS and _says_something(topic, values, subject):
            entailed.append(frozenset(topic.union(values)))
        if kind is Kind.CONDITION:
            if not qualifying and following and _is_threshold(term, following):
                continue
            qualifying = True
        if qualifying or (term.denies and at and _is_adjective(terms[at - 1], following)):
            topic.update(_topic_words(term))
        elif kind is Kind.NEGATION or term.denies:
            denied = not denied
            topic.update(word for word in _topic_words(term) if word != "not")
        elif kind in VALUES and not _is_modifier(term, following):
            values[term.key] = term
        elif kind in _SOFT and at and terms[at - 1].family == "number" and term.text.endswith("s"):
            topic.add(term.key)  # what is counted cannot be left out: "has 40 endpoints"
        else:
            topic.update(_topic_words(term))
    is_measured = any(term.kind is Kind.MEASURE for term in terms) or _says_something(topic, {}, subject)
    if values and is_measured and all(value.amount for value in values.values()):
        entailed.append(frozenset(topic))
    return frozenset(topic), tuple(values.values()), tuple(entailed), denied


def _is_threshold(condition: Term, following: Term) -> bool:
    """Whether it brings in the claim's value after all: "for 30 days", "after 5 failures"."""
    return following.family == "duration" or (condition.key == "after" and following.family == "number")


def _says_something(topic: set[str], values: dict[str, Term], subject: set[str]) -> bool:
    """Whether the words so far are a statement by themselves, and not just a subject or a common value."""
    if values:
        return bool(topic) or any(value.family in VOCABULARY.jobs or not value.family for value in values.values())
    return len(topic) > len(subject)


def _is_modifier(term: Term, following: Term | None) -> bool:
    """Whether a name only says which thing is meant, as in "the Python tests" but not "the X-Token header"."""
    if term.kind is not Kind.NAME or following is None:
        return False
    return following.kind in _NOUNS and (following.kind is not Kind.ATTRIBUTE or term.family != "")


def _is_adjective(before: Term, following: Term | None) -> bool:
    """Whether a state only says which thing is meant: "on public functions", "returns the public key"."""
    if before.kind is Kind.PREPOSITION:
        return True
    return before.kind not in LINKS and following is not None and following.kind in _NOUNS


def _room(clause: Clause) -> Room:
    if clause.former is not None:
        return Room.ONE
    kinds = {term.kind for term in clause.predicate}
    if not kinds.isdisjoint(CHANGES):
        return Room.MANY
    if Kind.MANY in kinds:
        return Room.AMOUNT if _sets_a_limit(clause.predicate) else Room.MANY
    if Kind.OUTCOME in kinds:
        return Room.ONE if Kind.CONDITION in kinds else Room.FAMILY
    if Kind.SINGLE in kinds or Kind.ASSIGNING in kinds or _names_the_means(clause.predicate):
        return Room.ONE
    if any(left.key in ("to", "into", "run") and right.kind is Kind.NAME for left, right in pairwise(clause.predicate)):
        return Room.FAMILY if Kind.BOUND in kinds else Room.AMOUNT  # things go to many places, and run many tools
    if Kind.COPULA in kinds:
        head = [term for term in clause.subject if _has_one_value(term)]
        return Room.ONE if (head or _is_locating(clause.predicate)) and kinds.isdisjoint(VERBS) else Room.FAMILY
    return Room.AMOUNT if kinds.isdisjoint((Kind.LIGHT, Kind.PREPOSITION)) else Room.FAMILY


def _has_one_value(noun: Term) -> bool:
    is_tool = noun.kind is Kind.VERB and noun.text.endswith("er")  # "the formatter"
    return is_tool or noun.kind in _SINGULAR or noun.key in ("default", "tool")


def _is_locating(predicate: list[Term]) -> bool:
    """Whether it is no more than "is src/main.py" or "are in tests/data"."""
    return predicate[-1].family in ("path", "url") and [term.key for term in predicate[1:-1]] in ([], ["in"], ["at"])


def _sets_a_limit(predicate: list[Term]) -> bool:
    """Whether it says how much, not which: "supports up to 100 users", "includes 5 seats"."""
    return any(
        (left.kind is Kind.BOUND and right.kind is Kind.QUANTITY)
        or (left.family == "number" and right.kind in _NOUNS and right.text.endswith("s"))
        for left, right in pairwise(predicate)
    )


def _names_the_means(predicate: list[Term]) -> bool:
    """Whether it says what a job is done with: "with X", "use X for", "in the X style"."""
    using = any(term.key == "use" for term in predicate[:1])
    return any(
        (left.key == "with" and right.kind is Kind.NAME)
        or (left.kind is Kind.NAME and right.kind is Kind.ROLE)
        or (using and left.kind is Kind.NAME and right.key in ("for", "to", "as"))
        for left, right in pairwise(predicate)
    )


def _with_plain_value(clause: Clause) -> list[Term]:
    """Where there is room for one value, an ordinary last word is that value: "the schema is billing"."""
    predicate = clause.predicate
    if len(predicate) < 2 or any(term.kind in VALUES for term in predicate):
        return predicate
    before, last = predicate[-2:]
    if [term.kind for term in predicate[-4:]] == [Kind.PREPOSITION, Kind.ARTICLE, before.kind, Kind.ATTRIBUTE]:
        is_word = before.kind in _NOUNS  # "in the media bucket"
        return [*predicate[:-2], last, replace(before, kind=Kind.NAME)] if is_word else predicate
    # After a bare "is" the word may as well be an adjective, unless the subject asks for a name.
    asks = not last.text.islower() or any(term.key in ("default", "name", "prefix") for term in clause.subject)
    leads_in = before.kind in (Kind.PREPOSITION, Kind.SINGLE) or before.key.endswith(" by")
    named = leads_in or (before.kind is Kind.COPULA and asks)
    if named and last.kind is Kind.WORD and not last.text.endswith(("ed", "ing", "ble")):
        return [*predicate[:-1], replace(last, kind=Kind.NAME)]
    return predicate
