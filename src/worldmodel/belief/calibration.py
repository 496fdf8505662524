"""How well predicted probabilities matched what then happened."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

BANDS = (0.0, 0.05, 0.15, 0.3, 0.5, 0.8, 1.0)


class Band(Struct, frozen=True):
    """The settled predictions whose probability lay in one range."""

    low: float
    high: float
    count: int
    predicted: float
    observed: float


class Calibration(Struct, frozen=True, omit_defaults=True):
    settled: int
    """How many predictions have met their outcome."""
    predicted: float | None = None
    """Their mean probability."""
    observed: float | None = None
    """The share of them that came true."""
    brier: float | None = None
    """Their mean squared error."""
    brier_of_base_rate: float | None = None
    """The same for always predicting the observed share. To be of use, `brier` must be lower."""
    bands: list[Band] = []


def _means(rows: Iterable[tuple[float, ...]]) -> list[float]:
    return [round(sum(column) / len(column), 4) for column in zip(*rows, strict=True)]


def calibration(settled: Sequence[tuple[float, bool]]) -> Calibration:
    """From probabilities, each with whether the thing came about."""
    if not settled:
        return Calibration(0)
    groups: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for chance, came in settled:
        groups[min(bisect_right(BANDS, chance), len(BANDS) - 1)].append((chance, came))
    bands = [Band(BANDS[at - 1], BANDS[at], len(group), *_means(group)) for at, group in sorted(groups.items())]
    predicted, observed, brier = _means((chance, came, (chance - came) ** 2) for chance, came in settled)
    return Calibration(len(settled), predicted, observed, brier, round(observed * (1 - observed), 4), bands)
