"""A fact as it is shown: with its origin, its confidence now, and whatever speaks against it."""

from collections.abc import Sequence

from worldmodel.ipc.messages.memory import FactView, Rival
from worldmodel.memory.dates import write_time
from worldmodel.memory.facts import Fact
from worldmodel.memory.standing import Standing
from worldmodel.text import one_line

SHOWN_TEXT = 2000
SHOWN_RIVALS = 3
SHOWN_ITEMS = 10


def rival(fact: Fact, reason: str) -> Rival:
    return Rival(fact.id, one_line(fact.text, 300), reason)


def view(fact: Fact, standing: Standing, rivals: Sequence[Rival] = ()) -> FactView:
    return FactView(
        id=fact.id,
        text=fact.text if len(fact.text) <= SHOWN_TEXT else fact.text[: SHOWN_TEXT - 1] + "…",
        kind=fact.kind,
        layer=fact.layer,
        verification=fact.verification,
        confidence=round(standing.confidence(fact), 2),
        source=str(fact.author),
        observed_at=write_time(fact.observed_at),
        settled=fact.settled,
        labels=standing.labels(fact),
        stale=fact.stale,
        session=fact.session if fact.kind == "turn" else "",
        tags=fact.tags[:SHOWN_ITEMS],
        files=fact.files[:SHOWN_ITEMS],
        contradicted_by=tuple(rivals[:SHOWN_RIVALS]),
    )
