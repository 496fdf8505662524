"""Judging facts: candidates, contradictions, decay and forgetting."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from worldmodel.belief.credibility import credibility
from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts, source_of
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import at_start, operation, word
from worldmodel.errors import UserError
from worldmodel.ipc.messages.memory import (
    MAX_LIMIT,
    Contradiction,
    Contradictions,
    FactView,
    FactViews,
    FindContradictions,
    ForgetFact,
    GetHealthReport,
    Health,
    ListCandidates,
    ResolveContradiction,
    Resolved,
    Retired,
    ReviewFact,
    RunDecay,
    Selection,
    UndoFactChange,
)
from worldmodel.ipc.request import Done
from worldmodel.memory import changes
from worldmodel.memory.facts import Fact, Link
from worldmodel.memory.resolution import Side, Strategy, resolve
from worldmodel.memory.search import MAX_QUERY, Search
from worldmodel.memory.standing import STARTING_CREDIBILITY, Standing, sources
from worldmodel.store import fact_counts, journal, links
from worldmodel.store import facts as rows
from worldmodel.store.purge import still_holding
from worldmodel.text import counted, one_line
from worldmodel.workers.memory.decay import Decay
from worldmodel.workers.memory.examiner import Examiner
from worldmodel.workers.memory.purging import purge

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Writer

at_start(Decay)
at_start(Examiner)


@operation(tools="memory", read_only=True)
async def list_candidates(context: Context, request: ListCandidates) -> FactViews:
    facts, project = context.daemon.service(Facts), context.project.id
    waiting = await facts.select(project, Selection(lifecycles=("candidate",), limit=min(request.limit, MAX_LIMIT)))
    return FactViews(await facts.views(project, waiting))


async def _view(context: Context, fact: Fact) -> FactView:
    return (await context.daemon.service(Facts).views(context.project.id, [fact]))[0]


@operation(tools="memory")
async def review_fact(context: Context, request: ReviewFact) -> FactView:
    change, review = changes.REVIEWS[request.action]

    async def judge(writer: "Writer") -> Fact:
        note = writer.label(f"{change} by {writer.by}: {request.reason}") if request.reason else ""
        return await writer.change(request.id, lambda f: changes.noted(review(f, writer.by, writer.now), note), change)

    fact = await context.daemon.service(Facts).write(context.project.id, source_of(context), judge)
    if request.action == "accept":
        await context.daemon.service(Facts).affirmed(context, fact)
    return await _view(context, fact)


@operation()
async def undo_fact_change(context: Context, request: UndoFactChange) -> FactView:
    async def undo(writer: "Writer") -> Fact:
        _, project, fact = await rows.find(writer.db, writer.project, request.id)
        past = [e for e in await journal.history(writer.db, fact.id) if (e.entity, e.project) == ("fact", project)]
        if len(past) < 2:
            raise UserError(f"{fact.id} has not changed since it was added.")
        return await writer.update(fact, rows.snapshot(past[-2]), "undone")

    fact = await context.daemon.service(Facts).write(context.project.id, source_of(context), undo)
    return await _view(context, fact)


def _with_quotes(count: int) -> str:
    return f", and {counted(count, 'fact')} that quoted it" if count else ""


@operation()
async def forget_fact(context: Context, request: ForgetFact) -> Done:
    daemon, project, user = context.daemon, context.project.id, source_of(context)
    fact = (await daemon.store.read(lambda db: rows.find(db, project, request.id, forgotten=True))).fact
    if request.purge:
        others = await purge(daemon, project, [fact.id], user) - 1
        left = await daemon.store.read(lambda db: still_holding(db, fact.text))
        warning = f" Its words are also part of other facts, which were kept: {', '.join(left)}." if left else ""
        return Done(f"Purged {fact.id}{_with_quotes(others)}.{warning}")
    if fact.forgotten:
        return Done(f"{fact.id} was forgotten already.")
    others = await daemon.service(Facts).write(project, user, lambda writer: writer.forget(fact.id))
    return Done(f"Forgot {fact.id}{_with_quotes(others)}.")


@operation(tools="default", read_only=True)
async def find_contradictions(context: Context, request: FindContradictions) -> Contradictions:
    facts, store, project = context.daemon.service(Facts), context.daemon.store, context.project.id
    about = None
    if request.query.strip():
        search = Search(project=project, text=request.query[:MAX_QUERY], limit=50, worktree=context.checkout.root)
        about = [fact.id for fact in (await facts.search(search)).facts]
    limit, standing = min(request.limit, MAX_LIMIT), await facts.standing()
    stored = await store.read(lambda db: links.contradictions(db, project, limit, about))
    pairs = [(a, b, reason) for a, b, reason in stored if standing.holds(a) and standing.holds(b)]
    shown = [
        replace(seen, contradicted_by=()) for seen in await facts.views(project, [f for p in pairs for f in p[:2]])
    ]
    found = [Contradiction(a, b, pair[2]) for a, b, pair in zip(shown[::2], shown[1::2], pairs, strict=True)]
    more = len(stored) == limit and about is None
    total = await store.read(lambda db: links.count_contradictions(db, project)) if more else len(found)
    return Contradictions(found, total, await store.read(rows.count_unexamined))


def _side(fact: Fact, standing: Standing) -> Side:
    confidences = standing.fresh_confidence(fact), standing.confidence(fact)
    return Side(*confidences, sources(fact), fact.affirmed_at, fact.settled)


async def _resolve(writer: "Writer", request: ResolveContradiction, standing: Standing) -> Resolved:
    a, b = [(await rows.find(writer.db, writer.project, id_)).fact for id_ in (request.fact_a_id, request.fact_b_id)]
    if a.id == b.id:
        raise UserError("Give the ids of two different facts.")
    if gone := next((fact for fact in (a, b) if not fact.current), None):
        raise UserError(f"{gone.id} is {' and '.join(standing.labels(gone))}, so there is nothing to resolve.")
    if request.strategy == "keep_both":
        for link in await links.touching(writer.db, writer.project, [a.id], MAX_LIMIT, "contradicts"):
            if b.id in (link.source, link.target):
                await writer.link(replace(link, dismissed=True))
        return Resolved(None, None, "both hold")
    resolution = resolve(_side(a, standing), _side(b, standing), Strategy(request.strategy))
    if resolution.winner is None:
        return Resolved(None, None, resolution.reason)
    winner, loser = (a, b) if resolution.winner == "a" else (b, a)
    await writer.link(Link(winner.id, "supersedes", loser.id, reason=request.notes or resolution.reason))
    if writer.by.role == "user":
        await writer.update(winner, changes.accepted(winner, writer.by, writer.now), "accepted")
    return Resolved(winner.id, loser.id, resolution.reason)


@operation(tools="default")
async def resolve_contradiction(context: Context, request: ResolveContradiction) -> Resolved:
    facts = context.daemon.service(Facts)
    standing = await facts.standing()
    return await facts.write(context.project.id, source_of(context), lambda w: _resolve(w, request, standing))


@operation()
async def run_decay(context: Context, request: RunDecay) -> Retired:
    retired = await context.daemon.service(Decay).retire(context.project.id, dry_run=request.dry_run)
    return Retired(len(retired), await context.daemon.service(Facts).views(context.project.id, retired[:50]))


@operation(tools="memory", read_only=True)
async def get_health_report(context: Context, request: GetHealthReport) -> Health:
    store, project = context.daemon.store, context.project.id
    counts = await store.read(lambda db: fact_counts.by_sort(db, project))
    standing = await context.daemon.service(Facts).standing()
    tally: Counter[tuple[str, str]] = Counter()
    for each in counts:
        tally[each.lifecycle, each.verification] += each.count
    return Health(
        facts=sum(tally["accepted", state] for state in ("unverified", "supported", "disputed")),
        candidates=sum(count for (lifecycle, _), count in tally.items() if lifecycle == "candidate"),
        disputed=tally["accepted", "disputed"],
        contradictions=await store.read(lambda db: links.count_contradictions(db, project)),
        unexamined=await store.read(rows.count_unexamined),
        credibility={
            name: round(credibility(record, STARTING_CREDIBILITY, standing.belief), 2)
            for name, record in standing.records.items()
        },
        database_bytes=sum(path.stat().st_size for path in (store.path, Path(f"{store.path}-wal")) if path.exists()),
        decay_ran_at=await context.daemon.service(Decay).last_run(),
        counts=sorted(counts, key=lambda each: -each.count)[:MAX_LIMIT],
    )


@word("status")
async def status(context: Context, rest: str) -> str:
    """status: what is enforced and remembered here"""
    rules = await context.daemon.service(Guard).in_force(context)
    health = await get_health_report(context, GetHealthReport())
    numbers = {
        "rule": len(rules),
        "fact": health.facts,
        "candidate": health.candidates,
        "contradiction": health.contradictions,
    }
    mode = "ignoring" if context.project.ignored else context.daemon.mode
    summary = ", ".join(counted(number, noun) for noun, number in numbers.items())
    return "\n".join([f"worldmodel ({mode}), {context.project.name}: {summary}.", *context.daemon.problems])


@word("contradictions")
async def contradictions(context: Context, rest: str) -> str:
    """contradictions: facts that cannot both be true"""
    found = await find_contradictions(context, FindContradictions(rest, limit=10))
    pairs = [
        "\n".join(f"{fact.id}  {one_line(fact.text, 200)} ({fact.source})" for fact in (pair.fact_a, pair.fact_b))
        for pair in found.contradictions
    ]
    if not pairs:
        return "There are no contradictions."
    return "\n\n".join([*pairs, f"{found.total} in all. `world-model resolve ID` keeps the fact with that id."])


@word("resolve")
async def keep(context: Context, rest: str) -> str:
    """resolve ID [both]: keep this fact over those that contradict it, or keep them all"""
    id_, _, both = rest.partition(" ")
    if not id_ or both.strip() not in ("", "both"):
        raise UserError("Name the fact to keep: `world-model resolve ID`. `world-model contradictions` lists them.")
    facts, project = context.daemon.service(Facts), context.project.id
    kept = await facts.find(project, id_)
    pairs = await context.daemon.store.read(lambda db: links.contradictions(db, project, MAX_LIMIT, [kept.id]))
    for a, b, _ in pairs:
        other = b if a.id == kept.id else a
        await resolve_contradiction(
            context, ResolveContradiction(kept.id, other.id, "keep_both" if both else "supersede_b")
        )
    if not pairs:
        return f"Nothing contradicts {kept.id}."
    return f"Kept {kept.id}, and {'also' if both else 'superseded'} {counted(len(pairs), 'other fact')}."


@word("forget")
async def forget(context: Context, rest: str) -> str:
    """forget ID [--purge]: hide a fact everywhere, or erase it"""
    if not (id_ := rest.replace("--purge", "").strip()):
        raise UserError("Name the fact: `world-model forget ID`. `world-model recent` lists some.")
    return (await forget_fact(context, ForgetFact(id_, purge="--purge" in rest))).message
