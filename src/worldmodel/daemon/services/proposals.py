"""Proposed constraints as a service: tested when they arrive, and again as they are committed."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.services.constraints import new_constraint
from worldmodel.daemon.services.guard import Guard
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Constraint, Origin
from worldmodel.ipc.messages.learning import Proposal, ProposalStatus
from worldmodel.learning.capture import clean
from worldmodel.learning.contents import without_contents
from worldmodel.learning.proposals import Draft, Filed
from worldmodel.learning.sandbox import Gate, Review
from worldmodel.store import proposals as rows
from worldmodel.workers.events import EventLog
from worldmodel.workers.processes import in_process

if TYPE_CHECKING:
    from worldmodel.learning.critics import Candidate, InForce

SURVEYS = "worldmodel.workers.learning.surveys"
WAITING_LIMIT = 100
EVIDENCE_LIMIT = 10


def _reason(review: "Review[Candidate, InForce]") -> str:
    """It may quote an example."""
    return clean(without_contents(review.reason), 1000)


class Proposals:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._guard = daemon, daemon.service(Guard)
        self._changing = anyio.Lock()
        self.on_waiting: list[Callable[[str], None]] = []
        """Called with a project's id when a proposal there begins to wait for an idle window."""

    async def find(self, project: str, *, id: str = "", status: str = "") -> list[Filed]:
        """One whose constraint the user has since removed counts as turned down."""
        found = await self._daemon.store.read(lambda db: rows.find(db, project, id=id, status=status))
        stored = self._guard.stored.of(project)
        return [
            replace(filed, status="rejected", reason="the user removed it", reviewed=True)
            if filed.status in ("advisory", "accepted") and filed.constraint.id not in stored
            else filed
            for filed in found
        ]

    async def submit(self, context: Context, drafts: Sequence[Draft]) -> list[Proposal]:
        """What passes waits for an idle window. What the user has ruled on is not tried again."""
        await self._daemon.service(EventLog).flush()
        async with self._changing:
            return [(await self._file(context, draft)).view() for draft in drafts]

    async def _file(self, context: Context, draft: Draft) -> Filed:
        project, rule = context.project.id, replace(draft.rule, severity="advisory")
        constraint = new_constraint(rule, Origin("proposal", author=context.author))
        for earlier in await self.find(project, id=constraint.id):
            if not earlier.is_refused:
                return earlier
        if len(await self.find(project, status="waiting")) >= WAITING_LIMIT:
            raise UserError(f"{WAITING_LIMIT} proposals are waiting already. `worldmodel proposals` lists them.")
        review = await self._evaluate(context, constraint, draft)
        evidence = tuple(clean(text, 300) for text in draft.evidence[:EVIDENCE_LIMIT])
        status: ProposalStatus = "waiting" if review.passed else "rejected"
        filed = Filed(constraint, status, context.checkout.root, _reason(review), evidence)
        await self._save(context, filed)
        return filed

    async def _in_force(self, context: Context) -> "InForce":
        """With the stored ones that are muted, since a proposal must not take their place either."""
        every = [*await self._guard.in_force(context), *self._guard.stored.of(context.project.id).values()]
        return tuple({constraint.id: constraint for constraint in every}.values())

    async def _evaluate(self, context: Context, constraint: Constraint, draft: Draft) -> "Review[Candidate, InForce]":
        surveys = await load(SURVEYS)
        site = surveys.Site(self._daemon.store.path, context.project.id, context.checkout.root, self._daemon.home)
        candidate = surveys.Candidate(constraint, draft.examples, draft.counter_examples)
        return await in_process(surveys.evaluate, site, await self._in_force(context), candidate)  # type: ignore[no-any-return]

    async def _save(self, context: Context, filed: Filed) -> None:
        await self._daemon.store.write(lambda db: rows.save(db, context.project.id, filed, context.now, context.author))
        for listener in self.on_waiting if filed.status == "waiting" else ():
            listener(context.project.id)

    async def commit_waiting(self, project: str, gate: Gate) -> int:
        """Oldest first, for as long as the gate allows. Returns how many landed."""
        landed = 0
        async with self._changing:
            for filed in reversed(await self.find(project, status="waiting")):
                context = Context(self._daemon, Peer("sandbox"), filed.root, by_agent=True)
                if context.project.id != project:  # Its checkout has gone.
                    continue
                if gate.refusal(context.now):
                    break
                review = await self._evaluate(context, filed.constraint, Draft(filed.constraint.rule))
                if not review.passed:
                    await self._save(context, replace(filed, status="rejected", reason=_reason(review)))
                elif (current := await self._in_force(context)) == review.trial.before:
                    evaluated = gate.commit(review, current, context.now)[-1:]
                    await self._guard.stored.put(project, evaluated, context.now, context.author)
                    await self._save(context, replace(filed, status="advisory"))
                    landed += 1
        return landed

    async def review(self, context: Context, id: str, *, accept: bool) -> Filed:
        """The user's word, which outranks the critics'."""
        project, stored = context.project.id, self._guard.stored
        async with self._changing:
            filed, present = await self._named(project, id), stored.of(project).get(id)
            is_proposed = present is not None and present.origin.source == "proposal"
            if accept and (present is None or is_proposed):
                own = Constraint(id=id, rule=replace(filed.constraint.rule, severity="strong"), origin=Origin("user"))
                await stored.put(project, [own], context.now, context.author)
            elif not accept and present and (is_proposed or filed.status == "accepted"):
                await stored.remove(project, id, context.now, context.author)
            status: ProposalStatus = "accepted" if accept else "rejected"
            filed = replace(filed, status=status, reason="" if accept else "the user turned it down", reviewed=True)
            await self._save(context, filed)
            return filed

    async def reopen(self, context: Context, id: str) -> None:
        """Take back the user's word. The proposal waits again, and is tested again before it warns."""
        project, stored = context.project.id, self._guard.stored
        async with self._changing:
            filed, present = await self._named(project, id), stored.of(project).get(id)
            if not filed.reviewed:
                raise UserError(f"Nothing has been decided about {id}.")
            if present and present.rule == replace(filed.constraint.rule, severity="strong"):
                await stored.remove(project, id, context.now, context.author)
            await self._save(context, replace(filed, status="waiting", reason="", reviewed=False))

    async def _named(self, project: str, id: str) -> Filed:
        if not id or not (found := await self.find(project, id=id)):
            raise UserError(f"No proposal here has the code {id[:40]!r}. `worldmodel proposals` lists them.")
        return found[0]
