"""Choose which of two contradicting facts stands. A tie is never broken by chance: it is left to the user."""

from collections.abc import Callable
from enum import StrEnum
from math import isclose
from typing import Literal

from msgspec import Struct

# `auto` acts only on a lead that small errors in a confidence or a half-life would not reverse.
CLEAR_LEAD = 1.1


class Strategy(StrEnum):
    AUTO = "auto"
    KEEP_HIGHER_CONFIDENCE = "keep_higher_confidence"
    KEEP_HIGHER_CONFIDENCE_DECAYED = "keep_higher_confidence_decayed"
    KEEP_MOST_RECENT = "keep_most_recent"
    KEEP_MOST_SOURCES = "keep_most_sources"
    SUPERSEDE_A = "supersede_a"
    SUPERSEDE_B = "supersede_b"
    MANUAL = "manual"


class Side(Struct, frozen=True):
    """What is known of one fact in a contradiction."""

    confidence: float
    decayed_confidence: float
    sources: int  # independent ones
    observed_at: float
    settled: bool = False


class Resolution(Struct, frozen=True):
    winner: Literal["a", "b"] | None
    reason: str


_MEASURES: dict[Strategy, tuple[str, Callable[[Side], float]]] = {
    Strategy.KEEP_HIGHER_CONFIDENCE: ("has the higher confidence", lambda side: side.confidence),
    Strategy.KEEP_HIGHER_CONFIDENCE_DECAYED: (
        "has the higher confidence after decay",
        lambda side: side.decayed_confidence,
    ),
    Strategy.KEEP_MOST_RECENT: ("was observed later", lambda side: side.observed_at),
    Strategy.KEEP_MOST_SOURCES: ("has more independent sources", lambda side: side.sources),
}


def resolve(a: Side, b: Side, strategy: Strategy = Strategy.AUTO) -> Resolution:
    match strategy:
        case Strategy.AUTO:
            return _auto(a, b)
        case Strategy.SUPERSEDE_A:
            return Resolution("b", "it was chosen by name")
        case Strategy.SUPERSEDE_B:
            return Resolution("a", "it was chosen by name")
        case Strategy.MANUAL:
            return Resolution(None, "left for the user to decide")
        case _:
            return _by_measure(a, b, strategy)


def _auto(a: Side, b: Side) -> Resolution:
    """A settled fact beats an unsettled one, and of two settled facts the later stands.

    Otherwise each fact weighs its confidence after decay times its number of independent sources.
    The heavier wins if it leads by a tenth; anything closer is left to the user.
    """
    if a.settled != b.settled:
        return _won(a.settled, "is settled and the other is not")
    if a.settled and a.observed_at != b.observed_at:
        return _won(a.observed_at > b.observed_at, "is the later of two settled facts")
    weight_a, weight_b = (side.decayed_confidence * max(side.sources, 1) for side in (a, b))
    light, heavy = sorted((weight_a, weight_b))
    if heavy <= light * CLEAR_LEAD:
        return Resolution(None, f"too close to call: the evidence weighs {weight_a:.2f} and {weight_b:.2f}")
    return _won(weight_a > weight_b, f"has the weightier evidence, {heavy:.2f} against {light:.2f}")


def _by_measure(a: Side, b: Side, strategy: Strategy) -> Resolution:
    merit, measure = _MEASURES[strategy]
    if isclose(measure(a), measure(b), rel_tol=0, abs_tol=1e-6):
        return Resolution(None, f"a tie: neither {merit}")
    return _won(measure(a) > measure(b), merit)


def _won(a_wins: bool, merit: str) -> Resolution:
    winner: Literal["a", "b"] = "a" if a_wins else "b"
    return Resolution(winner, f"{winner} {merit}")
