"""Bringing rules in from review comments, and spreading them to other projects."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from worldmodel.codebase.github import fetch_comments, split_repository
from worldmodel.daemon.context import Context
from worldmodel.daemon.features.constraints import find_constraint
from worldmodel.daemon.features.keeping import project_named
from worldmodel.daemon.services.constraints import new_constraint
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.services.proposals import Proposals
from worldmodel.daemon.table import operation
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Origin, Rule
from worldmodel.ipc.messages.codebase import IngestPrReviews, PromoteConstraint, Reviews
from worldmodel.ipc.messages.daemon import Project
from worldmodel.ipc.request import Done
from worldmodel.learning.proposals import Draft
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported

if TYPE_CHECKING:
    from worldmodel.codebase import reviews
else:
    reviews = Unimported("worldmodel.codebase.reviews")

MAX_PROPOSALS = 25


@operation(tools="code")
async def ingest_pr_reviews(context: Context, request: IngestPrReviews) -> Reviews:
    if not (request.repo or context.checkout.remote.count("/") == 2):
        raise UserError("This checkout's origin is not a GitHub repository. Name one, as owner/name.")
    host, repository = split_repository(request.repo or context.checkout.remote)
    # `gh` would send its token there, so neither a checkout's configuration nor an agent may choose the host.
    if host != "github.com" and (context.by_agent or not request.repo):
        raise UserError(f"Only the user can have {host} read, with `worldmodel reviews {host}/{repository}`.")
    comments, note = await fetch_comments(host, repository, request.count)
    trusted = [comment for comment in comments if comment.is_trusted]
    found = await in_process(reviews.rules_in, trusted) if trusted else []
    drafts = [Draft(rule, evidence=credits) for rule, credits in found[:MAX_PROPOSALS]]
    if len(found) > MAX_PROPOSALS:
        note = f"{note} Only the {MAX_PROPOSALS} most repeated of {len(found)} rules were proposed.".strip()
    proposals = await context.daemon.service(Proposals).submit(context, drafts)
    return Reviews(repository, len(comments), len(comments) - len(trusted), proposals, note)


@operation(tools="code")
async def promote_constraint(context: Context, request: PromoteConstraint) -> Done:
    """A copy never replaces a constraint, since that could loosen it."""
    original = await find_constraint(context, request.constraint_id)
    if original.origin.source == "builtin":
        raise UserError(f"{original.id} is built in, so it holds everywhere already.")
    targets = {p.id: p for p in (project_named(context, name) for name in request.target_projects)}
    if context.by_agent:
        return Done(await _propose_in(context, original.rule, targets.values()))
    copy, stored = new_constraint(original.rule, Origin("user")), context.daemon.service(Guard).stored
    lines = []
    for layer, name in ({id_: p.name for id_, p in targets.items()} or {"": "all your projects"}).items():
        if copy.id in stored.of(layer):
            lines.append(f"{copy.id} is already in {name}.")
        else:
            await stored.put(layer, [copy], context.now, context.author)
            lines.append(f"Copied to {name} as {copy.id}.")
    return Done(" ".join(lines))


async def _propose_in(context: Context, rule: Rule, projects: Collection[Project]) -> str:
    """An agent's copy is tested against each project's own rules and history, as any proposal is."""
    if not projects:
        raise UserError("Name the projects. Only the user can make a rule hold in all, with `worldmodel promote`.")
    lines = []
    for project in projects:
        there = Context(context.daemon, context.peer, project.root, by_agent=True)
        if project.ignored or there.project.id != project.id:
            lines.append(f"Not proposed in {project.name}: it is ignored, or its checkout has gone.")
            continue
        (filed,) = await context.daemon.service(Proposals).submit(there, [Draft(rule)])
        lines.append(f"Proposed in {project.name} as {filed.id}: {filed.reason or filed.status}.")
    return " ".join(lines)
