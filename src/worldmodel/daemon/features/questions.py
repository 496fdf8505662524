"""The review queue, as the dashboard and `worldmodel review` both work it."""

from typing import TYPE_CHECKING

from worldmodel.daemon.context import Context
from worldmodel.daemon.features import proposals, review
from worldmodel.daemon.services.facts import Facts, source_of
from worldmodel.daemon.services.proposals import Proposals
from worldmodel.daemon.table import operation
from worldmodel.errors import UserError
from worldmodel.ipc.messages.learning import ListProposals, Proposal, ReviewProposal
from worldmodel.ipc.messages.memory import (
    FactView,
    FindContradictions,
    ListCandidates,
    ResolveContradiction,
    ReviewFact,
    StrategyName,
    UndoFactChange,
)
from worldmodel.ipc.messages.overview import AnswerQuestion, ListQuestions, Question, Questions, Statement
from worldmodel.ipc.request import Done
from worldmodel.store import facts as rows
from worldmodel.store import journal, links

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Writer

UNDO = "u"
CHOICES = {
    "candidate": {"a": "Accept", "r": "Reject"},
    "proposal": {"a": "Enforce", "r": "Reject"},
    "contradiction": {"1": "Keep the first", "2": "Keep the second", "b": "Both hold"},
}
_STRATEGIES: dict[str, StrategyName] = {"1": "supersede_b", "2": "supersede_a", "b": "keep_both"}


def _statement(fact: FactView) -> Statement:
    about = fact.kind.replace("_", " "), f"from {fact.source}", fact.observed_at[:10], f"{fact.confidence:.0%} sure"
    return Statement(fact.id, fact.text, " · ".join(about))


async def open_proposals(context: Context) -> list[Proposal]:
    found = await proposals.list_proposals(context, ListProposals())
    return [each for each in found.proposals if each.status in ("waiting", "advisory")]


@operation(read_only=True)
async def list_questions(context: Context, request: ListQuestions) -> Questions:
    found = []
    for pair in (await review.find_contradictions(context, FindContradictions(limit=request.limit))).contradictions:
        statements = [_statement(pair.fact_a), _statement(pair.fact_b)]
        found.append(Question("contradiction", statements, pair.reason, CHOICES["contradiction"]))
    for each in (await open_proposals(context))[: request.limit]:
        statements = [Statement(each.id, each.text, f"proposed by {each.author}")]
        found.append(Question("proposal", statements, f"It would stop {each.how}", CHOICES["proposal"]))
    for fact in (await review.list_candidates(context, ListCandidates(request.limit))).facts:
        found.append(Question("candidate", [_statement(fact)], "", CHOICES["candidate"]))
    return Questions(found)


@operation()
async def answer_question(context: Context, request: AnswerQuestion) -> Done:
    kind, ids, choice = request.kind, request.ids, request.choice
    if len(ids) != (2 if kind == "contradiction" else 1):
        raise UserError("A contradiction is named by two ids, and anything else by one.")
    if choice not in CHOICES[kind] and choice != UNDO:
        raise UserError(f"The choices for a {kind} are {', '.join(CHOICES[kind])}.")
    if kind == "proposal" and choice != UNDO:
        return await proposals.review_proposal(context, ReviewProposal(ids[0], choice == "a"))
    if kind == "proposal":
        await context.daemon.service(Proposals).reopen(context, ids[0])
    elif kind == "candidate" and choice == UNDO:
        await review.undo_fact_change(context, UndoFactChange(ids[0]))
    elif kind == "candidate":
        await review.review_fact(context, ReviewFact(ids[0], "accept" if choice == "a" else "reject"))
    elif choice == UNDO:
        await context.daemon.service(Facts).write(context.project.id, source_of(context), lambda w: _reopen(w, ids))
    else:
        await review.resolve_contradiction(context, ResolveContradiction(ids[0], ids[1], _STRATEGIES[choice]))
    done = {"a": "Accepted", "r": "Rejected", "1": "Kept the first", "2": "Kept the second", "b": "Kept both"}
    return Done(f"{done.get(choice, 'Undone')}.")


async def _reopen(writer: "Writer", ids: tuple[str, ...]) -> None:
    """A resolution changes the loser and the winner at one instant, which tells it from their other changes."""
    found = [await rows.find(writer.db, writer.project, id_) for id_ in ids]
    if not await links.reopen(writer.db, writer.project, [each.fact.id for each in found], writer.now, str(writer.by)):
        raise UserError("Nothing has been decided between those two facts.")
    pasts = [
        [e for e in await journal.history(writer.db, fact.id) if (e.entity, e.project) == ("fact", project)]
        for _, project, fact in found
    ]
    resolved_at = {past[-1].at for past in pasts if past[-1].change == "superseded"}
    for each, past in zip(found, pasts, strict=True):
        if len(past) > 1 and past[-1].at in resolved_at:
            await writer.update(each.fact, rows.snapshot(past[-2]), "undone")
