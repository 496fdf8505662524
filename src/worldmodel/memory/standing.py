"""How far a fact is believed now, and whether it still holds. Nothing here is stored."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from worldmodel.belief.claims import Testimony, weigh, worth
from worldmodel.belief.credibility import TrackRecord, credibility
from worldmodel.belief.odds import BeliefSettings, Probability
from worldmodel.memory.dates import DAY
from worldmodel.memory.facts import Assertion, EvidenceType, Fact

Days = Annotated[float, Meta(gt=0)]

HALF_LIFE_DAYS: dict[EvidenceType, float] = {
    "user_correction": 730,
    "source_code": 365,
    "bug_fix": 365,
    "test": 180,
    "other": 90,
    "session": 14,
}
STARTING_CREDIBILITY = 0.9
"""Of the user's own agents and workers. It is above the cap on their word, so only a poor record costs them."""


class MemorySettings(Struct, frozen=True):
    half_life_days: dict[EvidenceType, Days] = {}
    """Replaces the defaults that it names."""
    retire_below: Probability = 0.2
    retire_corroborated_below: Probability = 0.1
    session_layer_days: Days = 7
    user_layer_days: Days = 90
    session_budget: Annotated[int, Meta(ge=500, le=9000)] = 6000
    """Characters of context at the start of a session. Claude Code cuts a hook's context at 10,000."""
    prompt_budget: Annotated[int, Meta(ge=0, le=9000)] = 1500


class Standing(Struct, frozen=True):
    """All that is needed, besides a fact, to say where it stands."""

    now: float
    settings: MemorySettings = MemorySettings()
    belief: BeliefSettings = BeliefSettings()
    records: Mapping[str, TrackRecord] = {}
    """By the name of an agent's runtime or a worker."""

    def _testimony(self, assertion: Assertion) -> Testimony:
        source = assertion.source
        if source.role == "user":
            return Testimony(source.identity, assertion.confidence, assertion.affirms)
        trust = credibility(self.records.get(str(source), TrackRecord()), STARTING_CREDIBILITY, self.belief)
        return Testimony(source.identity, assertion.confidence, assertion.affirms, trust, from_agent=True)

    def fresh_confidence(self, fact: Fact) -> float:
        if fact.verification == "refuted":
            return 0.0
        return _believed(tuple(map(self._testimony, fact.assertions)), self.belief)

    def confidence(self, fact: Fact) -> float:
        half_life = self.settings.half_life_days.get(fact.evidence_type, HALF_LIFE_DAYS[fact.evidence_type])
        return self.fresh_confidence(fact) * math.pow(0.5, max(0.0, self.now - fact.affirmed_at) / DAY / half_life)

    def should_retire(self, fact: Fact) -> bool:
        floor = self.settings.retire_corroborated_below if sources(fact) > 1 else self.settings.retire_below
        return fact.current and not fact.settled and self.confidence(fact) < floor

    def holds(self, fact: Fact) -> bool:
        """Whether it is recalled by default."""
        starts, ends = validity(fact)
        return fact.current and starts <= self.now < min(ends, expiry(fact, self.settings))

    def labels(self, fact: Fact) -> tuple[str, ...]:
        """Whatever a reader should know before relying on it."""
        starts, ends = validity(fact)
        marks = {
            fact.lifecycle: fact.lifecycle != "accepted",
            fact.verification: fact.verification in ("disputed", "refuted"),
            "expired": self.now >= expiry(fact, self.settings),
            "not yet valid": self.now < starts,
            "no longer valid": self.now >= ends and fact.lifecycle != "superseded",
            "possibly stale": bool(fact.stale),
        }
        return tuple(label for label, applies in marks.items() if applies)


@lru_cache(maxsize=256)
def _believed(testimonies: tuple[Testimony, ...], settings: BeliefSettings) -> float:
    """Most facts have one source, and the same few recur."""
    if (belief := weigh(testimonies, settings)).log_odds:
        return belief.probability
    # Doubtful words are no evidence, but they must not be rounded up to an even chance.
    return min(0.5, max((worth(each, settings) for each in testimonies if each.affirms), default=0.5))


def sources(fact: Fact) -> int:
    """How many independent sources affirm it."""
    return sum(each.affirms for each in fact.assertions)


def validity(fact: Fact) -> tuple[float, float]:
    return fact.valid_from or 0.0, math.inf if fact.valid_until is None else fact.valid_until


def expiry(fact: Fact, settings: MemorySettings) -> float:
    if fact.settled or fact.layer == "project":
        return math.inf
    return fact.affirmed_at + DAY * (
        settings.session_layer_days if fact.layer == "session" else settings.user_layer_days
    )
