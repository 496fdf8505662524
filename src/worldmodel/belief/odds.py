"""Evidence adds in log-odds, under a few bounded settings whose defaults change nothing."""

import math
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

LOG_ODDS_LIMIT = 20.0
"""Certainty is finite, so that opposite certainties cancel rather than give infinity minus infinity."""

Probability = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=100)]


class BeliefSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    acceptance_threshold: float = 0.0
    """The log-odds that a claim must pass to be answered yes; its denial must pass the same to be answered no."""
    counter_evidence_weight: Weight = 1.0
    """Scales evidence against. Above 1 is wary, below 1 credulous."""
    source_credibility_weight: Weight = 1.0
    """Scales how far a source's credibility stands from one half. At 0 all sources are alike."""
    max_source_log_odds: Weight = LOG_ODDS_LIMIT
    """The most that one source can add or take away."""
    agent_confidence_cap: Probability = 0.7
    """The most that a language model's word is worth."""
    stranger_credibility: Probability = 0.2
    """The credibility of a source with no name and no record."""


DEFAULTS = BeliefSettings()


def _clamp(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


def logit(probability: float) -> float:
    if not 0 < probability < 1:
        return LOG_ODDS_LIMIT if probability >= 1 else -LOG_ODDS_LIMIT
    return _clamp(math.log(probability / (1 - probability)), LOG_ODDS_LIMIT)


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-_clamp(log_odds, LOG_ODDS_LIMIT)))


def combine_log_odds(evidence: Iterable[float], settings: BeliefSettings = DEFAULTS) -> float:
    """Add up one figure for each independent source."""
    weighted = (value * settings.counter_evidence_weight if value < 0 else value for value in evidence)
    return _clamp(math.fsum(_clamp(value, settings.max_source_log_odds) for value in weighted), LOG_ODDS_LIMIT)
