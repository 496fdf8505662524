"""Decide whether two claims can both be true."""

from math import isclose

from worldmodel.memory.contradictions.claims import Claim, Room, read_claims
from worldmodel.memory.contradictions.vocabulary import Kind, Term

# With room for one value, these families compete with each other: sessions are in Redis or in Postgres.
_PLACES = frozenset({"", "database", "cache", "storage", "secrets", "warehouse"})
# These can be written without their unit: "the line length is 100".
_UNSCALED = frozenset({"characters", "version", "indentation"})
# A month is 30 days or 31, and a gigabyte 1,000 megabytes or 1,024.
_TOLERANCE = {"duration": 0.035, "interval": 0.035, "size": 0.025}


def conflict(a: str, b: str) -> str | None:
    """Why two texts contradict each other, in one line, or None if they may both be true."""
    claims_a, claims_b = read_claims(a), read_claims(b)
    if not set(claims_a).isdisjoint(claims_b):
        claims_a, claims_b = _without(claims_a, claims_b), _without(claims_b, claims_a)
    for first in claims_a:
        for second in claims_b:
            reason = (
                _given_up(first, second)
                or _given_up(second, first)
                or _denial(first, second)
                or _denial(second, first)
                or _other_value(first, second)
            )
            if reason:
                return reason
    return None


def _without(claims: tuple[Claim, ...], others: tuple[Claim, ...]) -> tuple[Claim, ...]:
    return tuple(claim for claim in claims if claim not in others)


def _given_up(change: Claim, claim: Claim) -> str | None:
    """One claim relies on what the other says was replaced or removed."""
    if not change.former or claim.former or claim.denied or claim.room is Room.MANY:
        return None
    old = {term.key for term in change.former}
    new = {term.key for term in change.values} - old
    if not old | change.topic <= claim.whole or new & claim.whole or claim.topic & {"legaci", "still"}:
        return None
    if not change.topic and any(term.kind is Kind.QUANTITY for term in change.former[:1]):
        return None
    return f"one relies on {_quote(change.former)}, which the other says was given up"


def _denial(denial: Claim, claim: Claim) -> str | None:
    if not denial.denied or claim.denied or not denial.whole or denial.whole != claim.whole:
        return None
    # "Docker is not required" denies less than "we use Docker" affirms.
    needed = {word for word in denial.soft if word[0] is not Kind.GENERIC and word[1] not in ("use", "allow", "hav")}
    if not needed - {(Kind.LIGHT, "requir")} <= claim.soft or not _same_matter(denial, claim):
        return None
    return "one denies what the other states"


def _other_value(a: Claim, b: Claim) -> str | None:
    room = min(a.room, b.room)
    if room is Room.MANY or a.frames.isdisjoint(b.frames) or not _same_matter(a, b):
        return None
    only_a = [value for value in a.values if value.key not in b.whole]
    only_b = [value for value in b.values if value.key not in a.whole]
    if len(only_a) != 1 or len(only_b) != 1:
        only_a, only_b = ([value for value in only if value.family != "version"] for only in (only_a, only_b))
    if len(only_a) != 1 or len(only_b) != 1:
        return None
    first, second = only_a[0], only_b[0]
    if not _are_rivals(first, second, max(a.room, b.room)):
        return None
    if _is_within(first, second, a, b) or _is_within(second, first, b, a):
        return None
    return f"one says {_quote((first,))} where the other says {_quote((second,))}"


def _same_matter(a: Claim, b: Claim) -> bool:
    """Whether claims with the same words also give them the same parts, and differ in no soft word that matters."""
    if a.subject and b.subject and a.passive == b.passive and a.subject.isdisjoint(b.subject):
        return False
    differing = {kind for kind, _ in a.soft - b.soft} & {kind for kind, _ in b.soft - a.soft}
    return differing.isdisjoint((Kind.MEASURE, Kind.BOUND, Kind.GENERIC))


def _are_rivals(a: Term, b: Term, room: Room) -> bool:
    if a.amount and b.amount:
        families = {a.family, b.family}
        if len(families) > 1 and families - _UNSCALED != {"number"}:
            return False
        tolerance = _TOLERANCE.get(a.family, 0)
        return not all(isclose(x, y, rel_tol=tolerance) for x, y in zip(a.amount, b.amount, strict=False))
    if a.key in b.key or b.key in a.key:
        return a.key.isalpha() and b.key.isalpha() and a.family == b.family != ""  # else one is the other, in detail
    if a.family == b.family and a.family not in ("", "path", "flag", "variable", "url"):
        return True
    return room is Room.ONE and (a.family == b.family or {a.family, b.family} <= _PLACES)


def _is_within(limit: Term, value: Term, bounded: Claim, other: Claim) -> bool:
    """Whether one claim sets a bound that the other's value respects: "3.9 or later" and "runs on 3.12"."""
    bounds = {key for _, key in bounded.soft - other.soft}
    if not limit.amount:
        return False
    return ("maximum" in bounds and value.amount <= limit.amount) or (
        "minimum" in bounds and value.amount >= limit.amount
    )


def _quote(terms: tuple[Term, ...]) -> str:
    return repr(" ".join(term.text for term in terms))
