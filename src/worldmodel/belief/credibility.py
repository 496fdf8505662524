"""A source's credibility follows its record."""

from msgspec import Struct

from worldmodel.belief.odds import DEFAULTS, BeliefSettings, logit, sigmoid

PRIOR_STRENGTH = 10
"""The starting credibility counts as this many claims, so that one slip neither makes nor ruins a source."""


class TrackRecord(Struct, frozen=True):
    """How many of a source's claims were later borne out, and how many proved wrong."""

    right: int = 0
    wrong: int = 0


def credibility(record: TrackRecord, prior: float | None = None, settings: BeliefSettings = DEFAULTS) -> float:
    """The share of the source's claims that can be expected to hold. With no `prior` it starts as a stranger."""
    if prior is None:
        prior = settings.stranger_credibility
    share = (prior * PRIOR_STRENGTH + record.right) / (PRIOR_STRENGTH + record.right + record.wrong)
    return sigmoid(logit(share) * settings.source_credibility_weight)
