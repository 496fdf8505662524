"""Going through many stored facts, in a worker process."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from worldmodel.memory.facts import Fact, Link
from worldmodel.memory.rivals import RIVALS_A_KEY, can_conflict, contradictions, keys_of
from worldmodel.memory.standing import Standing
from worldmodel.store import facts
from worldmodel.store.direct import read_directly
from worldmodel.store.sql import Sql, to_json

PAGE = 500


class Examined(Struct, frozen=True):
    numbers: list[int]
    keys: str
    """For `facts.file_keys`."""
    links: list[tuple[str, Link]]
    """Each with its project."""


def examine(database: Path, now: float) -> Examined:
    """Compare the next facts that came in bulk with those that are filed, and with each other."""

    async def work(db: Sql) -> Examined:
        page = await facts.unexamined(db, PAGE)
        in_page: defaultdict[tuple[str, int], list[Fact]] = defaultdict(list)
        filed, found = [], []
        for _, project, fact in page:
            if not can_conflict(fact) or not (keys := keys_of(fact)).filed:
                continue
            if fact.current or fact.lifecycle == "candidate":
                rivals = [rival for key in keys.sought for rival in in_page[project, key][-RIVALS_A_KEY:]]
                for key in keys.sought:
                    rivals += await facts.filed_under(db, project, key, RIVALS_A_KEY)
                found += [(project, link) for link in contradictions(fact, rivals, now)]
                for key in keys.filed:
                    in_page[project, key].append(fact)
            filed.append((project, fact.id, keys.filed))
        return Examined([each.number for each in page], to_json(filed), found)

    return read_directly(database, work)


def faded(database: Path, project: str | None, standing: Standing) -> list[int]:
    """The numbers of the facts that are due to retire. A project of None means all of them."""

    async def work(db: Sql) -> list[int]:
        found, number = [], 0
        while page := await facts.unsettled(db, number, PAGE):
            here = [each for each in page if project is None or each.project in (project, "")]
            found += [each.number for each in here if standing.should_retire(each.fact)]
            number = page[-1].number
        return found

    return read_directly(database, work)
