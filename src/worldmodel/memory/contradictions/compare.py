"""Decide whether two texts' claims can both be true."""

from math import isclose

from worldmodel.memory.contradictions.claims import Claim, Room, read_claims
from worldmodel.memory.contradictions.vocabulary import VOCABULARY, Kind, Term

# With room for one value, these families compete with each other: sessions are in Redis or in Postgres.
_PLACES = frozenset({"", "database", "cache", "storage", "secrets", "warehouse"})
_TOOLS = frozenset(VOCABULARY.jobs) - {"language"}
# Known only by their shape, so two of them compete only where there is room for one.
_SHAPES = frozenset({"", "path", "variable", "url", "address", "command", "flag"})
# These can be written without their unit: "the line length is 100".
_UNSCALED = frozenset({"characters", "version", "indentation"})
# A month is 30 days or 31, and a gigabyte 1,000 megabytes or 1,024.
_TOLERANCE = {"duration": 0.035, "interval": 0.035, "size": 0.025}
# A denial with one of these is a plain denial. "Docker is not required" is not: it leaves room for "we use Docker".
_NEUTRAL_VERBS = frozenset({"use", "allow", "have", "prefer", "must", "run"})


def conflict(a: str, b: str) -> str | None:
    """Why two texts contradict each other, in one line, or None if both may be true."""
    claims_a, claims_b = read_claims(a), read_claims(b)
    for first in _without(claims_a, claims_b):
        for second in _without(claims_b, claims_a):
            reason = (
                _other_value(first, second)
                or _denial(first, second)
                or _denial(second, first)
                or _given_up(first, second)
                or _given_up(second, first)
            )
            if reason:
                return reason
    return None


def _without(claims: tuple[Claim, ...], shared: tuple[Claim, ...]) -> list[Claim]:
    return [claim for claim in claims if claim not in shared]


def _given_up(change: Claim, claim: Claim) -> str | None:
    """One claim relies on what the other says was replaced or removed."""
    if not change.former or change.denied or claim.former or claim.denied:
        return None
    old = {term.key for term in change.former}
    new = {term.key for term in change.values} - old
    if not old | change.topic <= claim.whole or new & claim.whole:
        return None
    if not change.topic and len(old) == 1 and change.former[0].kind is not Kind.NAME:
        return None  # one ordinary word does not identify what went
    if change.former[0].key in claim.topic - claim.subject or (old < claim.subject and not change.topic):
        return None  # only mentioned: "the Postgres dumps are archived"
    if claim.room is Room.MANY and new and not old <= claim.subject:
        return None  # "supports Postgres" outlives a move to MySQL
    if ((Kind.REMARK, "still") in claim.soft or "legacy" in claim.subject) and claim.subject - old - change.topic:
        return None  # a known exception: "the importer still uses Postgres"
    return f"one relies on {_quote(*change.former)}, which the other says was given up"


def _denial(denial: Claim, claim: Claim) -> str | None:
    if not denial.denied or claim.denied or not denial.whole:
        return None
    if denial.whole != claim.whole and denial.whole not in claim.entailed:
        return None
    if len(denial.whole) == 1 and not (_has_soft_support(denial) and _has_soft_support(claim)):
        return None
    unsaid = {key for kind, key in denial.soft - claim.soft if kind not in (Kind.GENERIC, Kind.ROLE, Kind.REMARK)}
    if (Kind.LIGHT, "must") in claim.soft:
        unsaid.discard("require")
    if not unsaid <= _NEUTRAL_VERBS or not _same_matter(denial, claim):
        return None
    return "one denies what the other states"


def _has_soft_support(claim: Claim) -> bool:
    """One word is a statement only with a soft verb or subject: "we use Docker", "jobs are retried"."""
    return any(kind in (Kind.LIGHT, Kind.MEASURE, Kind.GENERIC) for kind, _ in claim.soft)


def _other_value(a: Claim, b: Claim) -> str | None:
    frames = a.frames & b.frames
    if not frames or not _same_matter(a, b):
        return None
    # With no topic, "we use Python" and "we use Go" answer no one question; "we use npm" and "we use yarn" do.
    has_topic = any(frames) or _share_a_noun(a, b)
    only_a = [value for value in a.values if value.key not in b.whole]
    only_b = [value for value in b.values if value.key not in a.whole]
    if any(value.kind is Kind.NAME for value in only_a + only_b):
        only_a, only_b = ([value for value in only if value.family != "version"] for only in (only_a, only_b))
    # A second name may be a qualifier, as in "CRLF in .bat files".
    if min(len(only_a), len(only_b)) != 1 or sum(value.kind is Kind.NAME for value in only_a + only_b) > 2:
        return None
    for first in only_a:
        for second in only_b:
            if first.amount and second.amount:
                rivals = len(only_a) == len(only_b) and _amounts_differ(first, second, a, b)
            else:
                rivals = _names_compete(first, second, a, b)
            if rivals and (has_topic or (first.family == second.family and first.family in _TOOLS)):
                return f"one says {_quote(first)} where the other says {_quote(second)}"
    return None


def _same_matter(a: Claim, b: Claim) -> bool:
    """Whether claims with the same words also give them the same parts, and differ in no soft word that matters."""
    if a.subject and b.subject and a.passive == b.passive and a.subject.isdisjoint(b.subject):
        return False
    nouns_a, nouns_b = ({key for kind, key in claim.soft if kind is Kind.GENERIC} for claim in (a, b))
    if nouns_a and nouns_b and nouns_a != nouns_b:
        return False  # "the service" and "the service's scripts"
    differing = {kind for kind, _ in a.soft - b.soft} & {kind for kind, _ in b.soft - a.soft}
    return differing.isdisjoint((Kind.MEASURE, Kind.BOUND, Kind.ROLE))


def _names_compete(first: Term, second: Term, a: Claim, b: Claim) -> bool:
    families = {first.family, second.family}
    if Kind.QUALITY in (first.kind, second.kind):
        return len(families) == 1
    if Room.AMOUNT in (a.room, b.room):
        return False
    if _is_part_of(first.key, second.key) or _is_part_of(second.key, first.key):
        return False
    if len(families) == 1 and families.isdisjoint(_SHAPES):
        return True
    if len(families) == 1:
        return Room.ONE in (a.room, b.room) and first.family != "flag"
    outcomes = sum(kind is Kind.OUTCOME for kind, _ in a.soft ^ b.soft) == 2  # one returns and the other raises
    # An unknown acronym is more often a property of a known thing than its rival: "the queue is FIFO".
    acronym = any(term.text.isupper() and not term.family for term in (first, second))
    alike = not acronym and (families - _TOOLS == {""} or families <= _PLACES)
    return a.room is b.room is Room.ONE and (outcomes or alike)


def _is_part_of(short: str, long: str) -> bool:
    """Whether one name is the other in more detail: "db" and "db/migrations", "cli.py" and "src/cli.py"."""
    is_start = long.startswith(short) and not long[len(short) :][:1].isalnum()
    return is_start or long.endswith((f"/{short}", f" {short}"))


def _share_a_noun(a: Claim, b: Claim) -> bool:
    """Whether claims made only of soft words still speak of one thing: "the library is MIT licensed"."""
    shared = a.soft & b.soft
    if (Kind.LIGHT, "use") in shared:
        return any(kind is Kind.MEASURE for kind, _ in shared)
    return any(kind in (Kind.GENERIC, Kind.ROLE, Kind.MEASURE) and key != "value" for kind, key in shared)


def _amounts_differ(first: Term, second: Term, a: Claim, b: Claim) -> bool:
    families = {first.family, second.family}
    if families == {"interval", "duration"} and (Kind.MEASURE, "interval") in a.soft | b.soft:
        families.discard("interval")  # "the interval is 30 s" is "every 30 s"
    if len(families) > 1 and families - _UNSCALED != {"number"}:
        return False
    x, y = first.amount, second.amount
    if "version" in families:
        if any(claim.room is Room.AMOUNT and (Kind.LIGHT, "run") not in claim.soft for claim in (a, b)):
            return False  # "CI tests Python 3.11" leaves room for 3.12
        x, y = (tuple(map(float, term.key.split("."))) for term in (first, second))
    if all(isclose(p, q, rel_tol=_TOLERANCE.get(first.family, 0)) for p, q in zip(x, y, strict=False)):
        return False
    return not (_respects(b, y, a, x) or _respects(a, x, b, y))


def _respects(claim: Claim, amount: tuple[float, ...], bounded: Claim, limit: tuple[float, ...]) -> bool:
    """Whether a claim's amount merely lies within the other's bound: "runs on 3.12" and "needs 3.9 or later"."""
    if any(key in ("require", "must", "threshold") for _, key in claim.soft):
        return False
    bounds = {key for _, key in bounded.soft - claim.soft}
    return ("maximum" in bounds and amount <= limit) or ("minimum" in bounds and amount >= limit)


def _quote(*terms: Term) -> str:
    return repr(" ".join(term.text for term in terms))
