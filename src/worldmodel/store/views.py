"""Finding what contradicts the facts that are about to be shown."""

from collections import defaultdict
from collections.abc import Sequence

from worldmodel.ipc.messages.memory import Rival
from worldmodel.memory.standing import Standing
from worldmodel.memory.views import rival
from worldmodel.store import facts, links
from worldmodel.store.sql import Sql

LINKS_A_FACT = 10


async def rivals(db: Sql, project: str, ids: Sequence[str], standing: Standing) -> defaultdict[str, list[Rival]]:
    """For each of these facts, those that contradict it and still hold."""
    found: defaultdict[str, list[Rival]] = defaultdict(list)
    if clashes := await links.touching(db, project, ids, LINKS_A_FACT * len(ids), "contradicts"):
        others = await facts.by_id(db, project, {end for link in clashes for end in (link.source, link.target)})
        for link in clashes:
            for one, other in ((link.source, link.target), (link.target, link.source)):
                if other in others and standing.holds(others[other].fact):
                    found[one].append(rival(others[other].fact, link.reason))
    return found
