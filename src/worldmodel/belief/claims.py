"""From what sources say to an honest answer: yes, no or unknown. Silence is not a no."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from worldmodel.belief.odds import DEFAULTS, BeliefSettings, combine_log_odds, logit, sigmoid

Answer = Literal["yes", "no", "unknown"]


class Testimony(Struct, frozen=True):
    """One source's word on one claim."""

    source: str
    """Testimonies that share a source are not independent, and only the last counts."""
    confidence: float = 1.0
    affirms: bool = True
    credibility: float = 1.0
    """Caps the confidence. At one half or less the source is as good as silent, however loud."""
    from_agent: bool = False


class Belief(Struct, frozen=True):
    answer: Answer
    confidence: float
    """In the answer given; 0 when that is unknown."""
    log_odds: float = 0.0
    sources: int = 0

    @property
    def probability(self) -> float:
        """That the claim is true."""
        return sigmoid(self.log_odds)


def worth(testimony: Testimony, settings: BeliefSettings = DEFAULTS) -> float:
    """The confidence that is left under the caps."""
    cap = settings.agent_confidence_cap if testimony.from_agent else 1.0
    return min(testimony.confidence, testimony.credibility, cap)


def judge(log_odds: float, settings: BeliefSettings = DEFAULTS, sources: int = 1) -> Belief:
    if abs(log_odds) <= max(settings.acceptance_threshold, 0.0):
        return Belief("unknown", 0.0, log_odds, sources)
    return Belief("yes" if log_odds > 0 else "no", sigmoid(abs(log_odds)), log_odds, sources)


def weigh(testimonies: Iterable[Testimony], settings: BeliefSettings = DEFAULTS) -> Belief:
    """Combine testimonies, given oldest first. A doubtful source's yes is never evidence for no."""
    latest = {testimony.source: testimony for testimony in testimonies}.values()
    evidence = [max(0.0, logit(worth(each, settings))) * (1 if each.affirms else -1) for each in latest]
    return judge(combine_log_odds(evidence, settings), settings, len(evidence))
