"""Listing, adding and removing constraints."""

import os
from collections.abc import Iterator, Sequence

import anyio
import msgspec

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.constraints import new_constraint
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import operation
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.declarations import rule_from
from worldmodel.guard.prose import compile_text
from worldmodel.guard.rulebook import Page
from worldmodel.guard.sources import instruction_folders
from worldmodel.ipc.messages.guard import (
    AddConstraint,
    Entries,
    Entry,
    GetAgentsMdConstraints,
    GetConstraintHistory,
    GetConstraints,
    ListConstraints,
    RemoveConstraint,
    Revision,
    Revisions,
)
from worldmodel.ipc.request import Done
from worldmodel.runtimes.payload import absolute
from worldmodel.store import journal
from worldmodel.text import code_line, one_line
from worldmodel.workers.events import EventLog

AGENT_LIMIT = 100
TEXT_LIMIT = 500


def entries(context: Context, constraints: Sequence[Constraint]) -> list[Entry]:
    stored = context.daemon.service(Guard).stored
    muted, counts = stored.muted(context.project.id), stored.violations[context.project.id]
    narrowings = [each for each in stored.overrides(context.project.id) if each.exception]
    return [
        Entry(
            status="muted" if constraint.id in muted else "enforced",
            text=one_line(constraint.rule.text, TEXT_LIMIT),
            source=constraint.origin.source,
            origin=str(constraint.origin),
            id=constraint.id,
            file=constraint.origin.file,
            line=constraint.origin.line,
            severity=constraint.rule.severity,
            asks=constraint.rule.asks,
            how=code_line("; ".join(pattern.describe() for pattern in constraint.rule.patterns), TEXT_LIMIT),
            instead=one_line(constraint.rule.instead, TEXT_LIMIT),
            violations=counts[constraint.id],
            exceptions=tuple(each.exception for each in narrowings if each.rule == constraint.id),
        )
        for constraint in constraints
    ]


def _page_entries(context: Context, page: Page) -> Iterator[Entry]:
    enforced = dict(zip(page.constraints, entries(context, list(page.constraints.values())), strict=True))
    for index, line in enumerate(page.source.reading.lines):
        yield enforced.get(index) or Entry(
            status=line.status,
            text=one_line(line.text, TEXT_LIMIT),
            source="file",
            origin=f"{page.name}:{line.number}",
            file=page.name,
            line=line.number,
            why=line.why,
        )


async def all_pages(context: Context) -> list[Page]:
    """Every instruction file of the checkout, nested ones included, and the user's own."""
    folders = await anyio.to_thread.run_sync(instruction_folders, context.checkout)
    books = await context.daemon.service(Guard).books(context.checkout, [*folders, os.path.realpath(context.cwd)])
    return list({page.source.path: page for book in reversed(books) for page in reversed(book.pages)}.values())[::-1]


async def find_constraint(context: Context, code: str) -> Constraint:
    guard, code = context.daemon.service(Guard), code.strip().lower()
    known = [*guard.stored.of(context.project.id).values(), *guard.stored.of("").values(), *guard.builtins()]
    if not any(constraint.id == code for constraint in known):
        known = [constraint for page in await all_pages(context) for constraint in page.constraints.values()]
        # It may come from another checkout, which a session here reached into.
        known += [constraint for _, constraint in guard.last_stopped[context.project.id].values()]
    for constraint in known:
        if constraint.id == code:
            return constraint
    raise UserError(
        f"No constraint here has the code {one_line(code, 40)!r}. `worldmodel constraints list` shows them."
    )


def _bounded(found: list[Entry]) -> Entries:
    return Entries(found[:AGENT_LIMIT], max(0, len(found) - AGENT_LIMIT))


@operation(tools="default", read_only=True)
async def get_constraints(context: Context, request: GetConstraints) -> Entries:
    path = os.path.realpath(absolute(request.file_path.replace("\0", ""), context.cwd))
    constraints = await context.daemon.service(Guard).in_force(
        context, [path if os.path.isdir(path) else os.path.dirname(path)]
    )
    return Entries(entries(context, constraints[:AGENT_LIMIT]), max(0, len(constraints) - AGENT_LIMIT))


@operation(tools="rules", read_only=True)
async def get_agents_md_constraints(context: Context, request: GetAgentsMdConstraints) -> Entries:
    return _bounded([entry for page in await all_pages(context) for entry in _page_entries(context, page)])


@operation(read_only=True)
async def list_constraints(context: Context, request: ListConstraints) -> Entries:
    guard = context.daemon.service(Guard)
    lines = [entry for page in await all_pages(context) for entry in _page_entries(context, page)]
    others = [*guard.stored.of(context.project.id).values(), *guard.stored.of("").values()]
    return Entries(lines + entries(context, [*others, *(guard.builtins() if request.builtin else ())]))


def _rules(request: AddConstraint) -> list[Rule]:
    if request.declaration.keys() - {"severity", "instead", "ask"}:
        return [rule_from({"rule": request.text, **request.declaration} if request.text else request.declaration)]
    rules = compile_text(request.text)
    if not rules:
        raise UserError(
            'That names nothing that can be checked. Word it like "Never run `npm publish`", '
            "or say what to match with --command, --path or --content."
        )
    given = {"asks" if key == "ask" else key: value for key, value in request.declaration.items()}
    try:
        return [msgspec.convert(msgspec.to_builtins(rule) | given, Rule) for rule in rules]
    except msgspec.ValidationError as error:
        raise UserError(f"Bad constraint: {error}") from error


@operation()
async def add_constraint(context: Context, request: AddConstraint) -> Entries:
    added = [new_constraint(rule, Origin("user")) for rule in await anyio.to_thread.run_sync(_rules, request)]
    layer = "" if request.everywhere else context.project.id
    await context.daemon.service(Guard).stored.put(layer, added, context.now, context.author)
    return Entries(entries(context, added))


@operation()
async def remove_constraint(context: Context, request: RemoveConstraint) -> Done:
    constraint, stored = await find_constraint(context, request.id), context.daemon.service(Guard).stored
    layers = [layer for layer in (context.project.id, "") if constraint.id in stored.of(layer)]
    if not layers or constraint.origin.source == "team":
        raise UserError(
            f"{constraint.id} is not {'yours' if layers else 'stored'} ({constraint.origin}), so it cannot be removed. "
            f"`worldmodel constraints mute {constraint.id}` silences it."
        )
    await stored.remove(layers[0], constraint.id, context.now, context.author)
    return Done(f"Removed {constraint.id}: {constraint.rule.text}")


@operation(read_only=True)
async def get_constraint_history(context: Context, request: GetConstraintHistory) -> Revisions:
    await context.daemon.service(EventLog).flush()
    changes = await context.daemon.store.read(lambda db: journal.history(db, request.id.lower()))
    history = [Revision(c.at, c.change, c.author) for c in changes if c.project in ("", context.project.id)]
    if not history:
        await find_constraint(context, request.id)
    return Revisions(history)
