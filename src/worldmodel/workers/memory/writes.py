"""The steps of a write, each inside the caller's transaction. Importing this loads the contradiction detector."""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from anyio.lowlevel import checkpoint
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.memory import changes
from worldmodel.memory.drafts import fact_from, fingerprint, label, original_of
from worldmodel.memory.facts import Draft, Fact, Link, Source
from worldmodel.memory.lineage import LINEAGE
from worldmodel.memory.rivals import RIVALS_A_KEY, can_conflict, contradictions, keys_of
from worldmodel.store import facts, history, links, purge
from worldmodel.store.sql import Sql, to_json


class Outcome(NamedTuple):
    fact: Fact
    before: Fact | None
    """None if the fact is new."""
    flagged: bool = False
    """It was found to contradict another."""


class Writer(NamedTuple):
    db: Sql
    project: str
    by: Source
    now: float
    redacts_contacts: bool

    def label(self, text: str) -> str:
        return label(text, contacts=self.redacts_contacts)

    async def record(self, draft: Draft, links: Iterable[Link] = (), was_told: Container[str] = ()) -> Outcome:
        """Repeating a fact that one `was_told` is no new evidence for it."""
        outcome = await self.absorb(fact_from(draft, self.now, contacts=self.redacts_contacts), was_told)
        for link in () if outcome.fact.forgotten else links:
            await self.link(replace(link, source=link.source or outcome.fact.id, target=link.target or outcome.fact.id))
        return outcome

    async def absorb(self, new: Fact, was_told: Container[str] = ()) -> Outcome:
        mark = fingerprint(new)
        old = original_of(new, (await facts.by_fingerprint(self.db, self.project, [mark])).get(mark, ()))
        if old is None:
            await self.put(new, "added")
            return Outcome(new, None, await self._flag(new))
        if old.id in was_told:
            return Outcome(old, old)
        return Outcome(await self.update(old, changes.corroborated(old, new), "corroborated"), old)

    async def fold(self, id: str) -> bool:
        """If a stored fact only repeats another, that one takes its sources and its place."""
        fact = (await facts.find(self.db, self.project, id)).fact
        mark = fingerprint(fact)
        same = (await facts.by_fingerprint(self.db, self.project, [mark])).get(mark, ())
        if old := original_of(fact, (each for each in same if each.current and each.id != id)):
            await self.update(old, changes.corroborated(old, fact), "corroborated")
            await self.link(Link(old.id, "supersedes", id, reason="both say the same"))
        return old is not None

    async def change(self, id: str, edit: Callable[[Fact], Fact], change: str) -> Fact:
        fact = (await facts.find(self.db, self.project, id)).fact
        return await self.update(fact, edit(fact), change)

    async def forget(self, id: str) -> int:
        """The turns and summaries that quote it go too. Returns how many did."""
        fact = await self.change(id, lambda fact: replace(fact, forgotten=True), "forgotten")
        ids = await purge.quoting(self.db, fact.text)
        ids += await history.erase_behind(self.db, [fact.id, *ids])
        quotes = (await facts.by_id(self.db, self.project, ids)).values()
        others = [each.fact for each in quotes if not each.fact.forgotten]
        for other in others:
            await self.update(other, replace(other, forgotten=True), "forgotten")
        return len(others)

    async def update(self, before: Fact, after: Fact, change: str) -> Fact:
        assert (after.id, after.text, after.created_at) == (before.id, before.text, before.created_at)
        if after != before:
            after = changes.revised(before, after)
            await self.put(after, change)
            if after.current and (not before.current or after.key != before.key):
                await self._flag(after)
        return after

    async def put(self, fact: Fact, change: str) -> None:
        row = facts.row(facts.owner(self.project, fact), fact, fingerprint(fact), examined=True)
        await facts.save(self.db, to_json([row]), change, self.now, str(self.by))

    async def _flag(self, fact: Fact) -> bool:
        if not can_conflict(fact) or not (keys := keys_of(fact)).filed:
            return False
        owner = facts.owner(self.project, fact)
        rivals: list[Fact] = []
        for key in sorted(await facts.keys_in_use(self.db, keys.sought)):
            rivals += await facts.filed_under(self.db, owner, key, RIVALS_A_KEY)
        for rival in rivals:  # Reading a text is the costly part, and is cached. Checks get a turn after each.
            keys_of(rival)
            await checkpoint()
        found = contradictions(fact, rivals, self.now)
        await facts.file_keys(self.db, to_json([(owner, fact.id, keys.filed)]))
        await links.save(self.db, owner, found, self.now, "detector")
        return bool(found)

    async def link(self, link: Link) -> Link:
        """`supersedes` and `refutes` also change their target, if the writer has the right to."""
        source = await facts.find(self.db, self.project, link.source)
        target = await facts.find(self.db, self.project, link.target)
        link = Link(source.fact.id, link.relation, target.fact.id, self.now, self.label(link.reason), link.dismissed)
        if link.source == link.target:
            raise UserError("A fact cannot be linked to itself.")
        if not link.dismissed:
            await self._take_effect(link, source.fact, target.fact)
        await links.save(self.db, source.project or target.project, [link], self.now, str(self.by))
        return link

    async def _take_effect(self, link: Link, source: Fact, target: Fact) -> None:
        if link.relation in LINEAGE and await links.leads_to(
            self.db, self.project, target.id, link.relation, source.id
        ):
            raise UserError(f"That link would make {source.id} its own ancestor by {link.relation}.")
        if link.relation == "supersedes":
            await self.update(target, changes.superseded(target, source, self.by, self.now), "superseded")
        elif link.relation == "refutes":
            await self.update(target, changes.refuted(target, self.by, self.now), "refuted")
