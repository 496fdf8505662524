"""What of a project is shared and what is not, and the user's choice to share more."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.guard.constraints import Constraint
from worldmodel.ipc.messages.team import ShareWithTeam, Team
from worldmodel.store import teams
from worldmodel.store.sql import to_json
from worldmodel.team.agents_md import add_to_file
from worldmodel.team.sharing import is_own, may_travel
from worldmodel.text import counted, one_line
from worldmodel.workers.processes import in_process
from worldmodel.workers.team.parcels import holdings

if TYPE_CHECKING:
    from worldmodel.workers.team.replica import Replica

SHARED_AT_ONCE = 200
LARGEST_CONSTRAINT = 100_000
"""The server would refuse a push with a far larger one in it, and so every push after that."""


async def _private_constraints(context: Context) -> list[Constraint]:
    project, stored = context.project.id, context.daemon.service(Constraints)
    own = [each for each in stored.of(project).values() if is_own(each)]
    known = await context.daemon.store.read(lambda db: teams.marked(db, project, (each.id for each in own)))
    return [each for each in own if each.id not in known]


async def describe(context: Context, replica: "Replica | None") -> Team:
    facts = await in_process(holdings, context.daemon.store.path, context.project.id)
    private = len(await _private_constraints(context))
    constraints = context.daemon.service(Constraints).of(context.project.id).values()
    team = Team(
        state="not joined",
        remote=context.checkout.remote,
        shared_facts=facts.shared,
        private_facts=len(facts.private),
        shared_constraints=sum(map(is_own, constraints)) - private,
        private_constraints=private,
        teammates_constraints=sum(each.origin.source == "team" for each in constraints),
    )
    if replica is None:
        return team
    return replace(
        team,
        state="offline" if replica.problem else "connected" if replica.synced_at else "connecting",
        remote=replica.member.remote,
        server=replica.member.address,
        name=replica.member.name,
        read_only=replica.read_only,
        problem=replica.problem,
        synced_at=replica.synced_at,
    )


async def _named(context: Context, code: str) -> tuple[str, str]:
    """The id and text of a constraint or fact that may be shared."""
    stored, code = context.daemon.service(Constraints), code.strip().lower()
    if constraint := stored.of(context.project.id).get(code):
        if not is_own(constraint):
            raise UserError(f"{code} is not yours to share ({constraint.origin}).")
        return code, constraint.rule.text
    if code in stored.of(""):
        raise UserError(f"{code} holds in all your projects, and such rules never leave this machine.")
    try:
        fact = await context.daemon.service(Facts).find(context.project.id, code)
    except UserError as error:
        raise UserError(f"{error} No stored constraint has that code either; a file's rules travel by git.") from error
    if not may_travel(fact):
        raise UserError(f"{fact.id} stays here: turns, candidates and the user and session layers are never shared.")
    return fact.id, fact.text


async def share(context: Context, request: ShareWithTeam) -> list[str]:
    """Returns what to tell the user."""
    if bool(request.ids) == request.all:
        raise UserError("Name the constraints or facts to share, or pass --all.")
    project, store = context.project.id, context.daemon.store
    texts, facts = dict([await _named(context, code) for code in request.ids]), []
    if request.all:
        muted = context.daemon.service(Constraints).muted(project)
        texts = {each.id: each.rule.text for each in await _private_constraints(context) if each.id not in muted}
        facts = (await in_process(holdings, store.path, project)).private
    held = context.daemon.service(Constraints).of(project)
    if large := [code for code in texts if code in held and len(to_json(held[code])) > LARGEST_CONSTRAINT]:
        raise UserError(f"{large[0]} is too large to share: a constraint can have {LARGEST_CONSTRAINT:,} characters.")
    ids = [*texts, *facts]
    for start in range(0, len(ids), SHARED_AT_ONCE):
        await store.write(
            partial(teams.share, project=project, ids=ids[start : start + SHARED_AT_ONCE], at=context.now)
        )
    lines = [f"Shared {id_}: {one_line(text, 200)}" for id_, text in texts.items()]
    lines += [f"Shared {counted(len(facts), 'fact')}."] * bool(facts)
    return lines or ["There is nothing more to share."]


async def export(context: Context, codes: Sequence[str]) -> list[str]:
    """Returns what to tell the user."""
    stored, path = context.daemon.service(Constraints), Path(context.checkout.root, "AGENTS.md")
    own = {each.id: each.rule for each in stored.of(context.project.id).values() if is_own(each)}
    chosen = [code.strip().lower() for code in codes] or [c for c in own if c not in stored.muted(context.project.id)]
    if unknown := [code for code in chosen if code not in own]:
        raise UserError(f"No constraint that you added or taught here has the code {one_line(unknown[0], 40)!r}.")
    if not is_within(os.path.realpath(path), context.checkout.root):
        raise UserError(f"{path} is a link to a file outside this checkout, so it was left alone.")
    added = await in_process(add_to_file, path, [own[code] for code in chosen])
    lines = [f"Added: {one_line(rule.text, 200)}" for rule in added]
    return [*lines, f"Review and commit {path}."] if added else [f"There is nothing to add to {path}."]
