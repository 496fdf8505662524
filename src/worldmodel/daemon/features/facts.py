"""Recording, recalling and tracing facts."""

import os
from typing import TypeVar, get_args

from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts, Told, source_of
from worldmodel.daemon.table import operation, word
from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.ipc.messages.memory import (
    MAX_LIMIT,
    FactDetail,
    FactViews,
    GetDecisionLog,
    LinkFacts,
    ListFacts,
    QueryAllProjects,
    QueryFact,
    RecordDecision,
    Recorded,
    RecordFact,
    Revision,
    Selection,
    ShowFact,
    Trace,
    TraceFact,
)
from worldmodel.ipc.request import Done
from worldmodel.memory.dates import end_of, read_time
from worldmodel.memory.facts import Draft, Kind, Layer, Link
from worldmodel.memory.lineage import grounding
from worldmodel.memory.packet import KINDS, fact_line
from worldmodel.memory.search import MAX_QUERY, Search
from worldmodel.memory.topics import topic_of
from worldmodel.redaction import PLACEHOLDER
from worldmodel.store import facts as rows
from worldmodel.store import journal
from worldmodel.text import labelled

Name = TypeVar("Name", bound=str)

MAX_LINKS = 50
MAX_TRACED = 40
MAX_HISTORY = 100


def _relative(context: Context, path: str) -> str:
    real, root = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else "", context.checkout.root
    return os.path.relpath(real, root) if real and is_within(real, root) else os.path.normpath(path)


async def _record(context: Context, draft: Draft, links: list[Link]) -> Recorded:
    if context.project.ignored:
        raise UserError("The user has told worldmodel to ignore this project, so nothing is remembered here.")
    if len(links) > MAX_LINKS:
        raise UserError(f"A fact can be recorded with {MAX_LINKS} links, not {len(links):,}.")
    facts, project = context.daemon.service(Facts), context.project.id
    was_told = context.session.state(Told).ever if context.by_agent else set()
    fact, before, flagged = await facts.write(project, draft.source, lambda w: w.record(draft, links, was_told))
    if fact != before:
        await facts.affirmed(context, fact)
    redacted = fact.text.count(PLACEHOLDER) > draft.text.count(PLACEHOLDER)
    if before is None and not flagged:
        return Recorded(fact.id, "added", redacted=redacted)
    (seen,) = await facts.views(project, [fact])
    if before is None:
        return Recorded(fact.id, "added", seen.labels, seen.contradicted_by, redacted)
    return Recorded(fact.id, "known" if fact == before else "corroborated", seen.labels, seen.contradicted_by, redacted)


@operation(tools="default", additive=True)
async def record_fact(context: Context, request: RecordFact) -> Recorded:
    draft = Draft(
        text=request.text,
        source=source_of(context),
        kind=request.kind,
        layer=request.layer,
        confidence=request.confidence,
        observed_at=read_time(request.observed_at, "observed_at"),
        valid_from=read_time(request.valid_from, "valid_from"),
        valid_until=read_time(request.valid_until, "valid_until"),
        session=context.session_id,
        worktree=context.checkout.root,
        key=request.key,
        tags=request.tags,
        files=tuple(_relative(context, path) for path in request.files),
        symbols=request.symbols,
        evidence=request.evidence,
    )
    return await _record(context, draft, [Link("", link.relation, link.target) for link in request.links])


def _one_of(value: str, names: tuple[Name, ...], field: str) -> tuple[Name, ...]:
    if value and value not in names:
        raise UserError(f"There is no {field} {value[:40]!r}. Use one of {', '.join(names)}.")
    return tuple(name for name in names if name == value)


def _search(context: Context, request: QueryFact) -> Search:
    return Search(
        project=context.project.id,
        text=request.query[:MAX_QUERY],
        limit=min(request.limit, MAX_LIMIT),
        kinds=_one_of(request.kind, get_args(Kind), "kind"),
        layers=_one_of(request.layer, get_args(Layer), "layer"),
        worktree=context.checkout.root,
        history=request.history,
        as_of=end_of(request.as_of, "as_of"),
        explain=request.explain,
    )


@operation(tools="default", read_only=True)
async def query_fact(context: Context, request: QueryFact) -> FactViews:
    found = await context.daemon.service(Facts).search(_search(context, request))
    context.session.state(Told).ever.update(fact.id for fact in found.facts if context.by_agent)
    return found


@operation(read_only=True)
async def query_all_projects(context: Context, request: QueryAllProjects) -> FactViews:
    found = await context.daemon.service(Facts).search(replace(_search(context, request.search), project=None))
    names = {id_: project.name for id_, project in context.daemon.projects.by_id.items()}
    return replace(found, facts=[replace(fact, project=names.get(fact.project, "")) for fact in found.facts])


@operation(read_only=True)
async def list_facts(context: Context, request: ListFacts) -> FactViews:
    facts, project = context.daemon.service(Facts), context.project.id
    selection = replace(
        request.selection,
        limit=min(request.selection.limit, MAX_LIMIT),
        files=tuple(_relative(context, path) for path in request.selection.files),
    )
    found, standing = await facts.select(project, selection), await facts.standing()
    kept = [fact for fact in found if request.history or fact.lifecycle != "accepted" or standing.holds(fact)]
    return FactViews(await facts.views(project, kept))


@operation(tools="memory", read_only=True)
async def show_fact(context: Context, request: ShowFact) -> FactDetail:
    facts, project = context.daemon.service(Facts), context.project.id
    fact, standing = await facts.find(project, request.id), await facts.standing()
    entries = await context.daemon.store.read(lambda db: journal.history(db, fact.id))
    own = [entry for entry in entries if entry.entity == "fact" and entry.project in (project, "")][-MAX_HISTORY:]
    history = [
        Revision(e.at, e.change, e.author, round(replace(standing, now=e.at).confidence(rows.snapshot(e)), 2))
        for e in own
    ]
    links = await facts.links_of(project, [fact.id])
    there = await facts.get(project, {end for link in links for end in (link.source, link.target)})
    (seen,) = await facts.views(project, [fact])
    links = [link for link in links if link.source in there and link.target in there]
    return FactDetail(replace(seen, path=f"{fact.layer}/{topic_of(fact)}"), fact, links, history)


@operation(tools="default", read_only=True)
async def trace_fact(context: Context, request: TraceFact) -> Trace:
    facts, project = context.daemon.service(Facts), context.project.id
    fact = await facts.find(project, request.id)
    reached, frontier = {fact.id: fact}, [fact.id]
    links: dict[Link, None] = {}
    for _ in range(request.depth):
        links |= dict.fromkeys(await facts.links_of(project, frontier))
        ends = dict.fromkeys(end for link in links for end in (link.source, link.target) if end not in reached)
        found = await facts.get(project, list(ends)[: 2 * MAX_TRACED])
        frontier = list(found)[: MAX_TRACED - len(reached)]
        reached |= {id_: found[id_] for id_ in frontier}
        if (truncated := len(frontier) < len(found)) or not frontier:
            break
    between = [link for link in links if link.source in reached and link.target in reached]
    wrong = [id_ for id_, each in reached.items() if each.verification == "refuted" or each.lifecycle == "rejected"]
    shown = await facts.views(project, list(reached.values()))
    return Trace(grounding(fact, between, wrong), shown, between, fact.evidence, truncated)


@operation(tools="memory", additive=True)
async def link_facts(context: Context, request: LinkFacts) -> Done:
    link = Link(request.source, request.relation, request.target, reason=request.reason)
    link = await context.daemon.service(Facts).link(context.project.id, link, source_of(context))
    return Done(f"{link.source} {link.relation} {link.target}")


@operation(tools="memory", additive=True)
async def record_decision(context: Context, request: RecordDecision) -> Recorded:
    parts = {
        "Tool": request.tool_name,
        "Proposed": request.agent_proposal,
        "Corrected to": request.human_correction,
        "Because": request.reasoning,
    }
    if not any(parts.values()):
        raise UserError("Give the agent_proposal, the human_correction or the reasoning.")
    draft = Draft(
        text=labelled(request.decision_type.capitalize(), parts),
        source=source_of(context),
        kind="decision",
        session=request.session_id or context.session_id,
        tags=(request.decision_type,),
        files=(_relative(context, request.file_path),) if request.file_path else (),
    )
    return await _record(context, draft, [])


@operation(tools="memory", read_only=True)
async def get_decision_log(context: Context, request: GetDecisionLog) -> FactViews:
    selection = Selection(
        lifecycles=("accepted", "superseded"),
        kinds=("decision",),
        tag=request.decision_type,
        session=request.session_id,
        files=(request.file_path,) if request.file_path else (),
        limit=request.limit,
    )
    return await list_facts(context, ListFacts(selection))


@word("recent")
async def recent(context: Context, rest: str) -> str:
    """recent: the last ten facts"""
    found = await list_facts(context, ListFacts(Selection(kinds=(*KINDS, "hypothesis", "outcome"), limit=10)))
    return "\n".join(map(fact_line, found.facts)) or "Nothing is remembered in this project yet."
