"""What is known about one file, on request and at its first edit in a session."""

import os

import anyio

from worldmodel.codebase.questions.relevance import governs, most_related
from worldmodel.codebase.reports import Bug, Past
from worldmodel.daemon.context import Context
from worldmodel.daemon.features.codebase import project_path
from worldmodel.daemon.features.constraints import entries
from worldmodel.daemon.services.conduct import Conduct
from worldmodel.daemon.services.facts import Facts, Told
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import at_start, operation, reaction
from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Delete, Read, Write
from worldmodel.guard.canary import CANARY_SESSION
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.scene import Scene
from worldmodel.ipc.messages.codebase import ActionContext, Bugs, GetContextForAction, GetRelatedBugs
from worldmodel.ipc.messages.memory import FactView, Selection
from worldmodel.memory.dates import write_time
from worldmodel.memory.facts import Fact
from worldmodel.memory.packet import CLOSING, KINDS, OPENING, fact_line, quoted
from worldmodel.runtimes.hooks import AfterCall, Reply, SessionStarted
from worldmodel.workers.codebase.anchors import Anchors
from worldmodel.workers.codebase.indexer import Indexer

SHOWN = 5
RULES_SHOWN = 20
FACTS_AT_EDIT = 3
FILES_AT_EDIT = 3

at_start(Anchors)


async def _facts_about(context: Context, paths: tuple[str, ...]) -> list[Fact]:
    facts = context.daemon.service(Facts)
    found = await facts.select(context.project.id, Selection(kinds=KINDS, files=paths, limit=30))
    standing = await facts.standing()
    return [fact for fact in found if standing.holds(fact) and fact.worktree in ("", context.checkout.root)]


async def known_about(context: Context, path: str) -> tuple[Past, list[Fact]]:
    """The bugs are those of git and of memory. The facts are the rest of memory."""
    indexer = context.daemon.service(Indexer)
    past = Past(note=indexer.refusal(context.checkout))
    if not past.note:
        worktree = await indexer.open(context.checkout)
        past = await worktree.past(path, SHOWN)
        await context.daemon.service(Anchors).settle(worktree)
    facts = await _facts_about(context, (path,))
    fixes = [Bug(f.text[:500], write_time(f.observed_at)[:10], fact=f.id) for f in facts if f.kind == "bug_fix"]
    return Past(past.partners, fixes + past.bugs, past.note), [fact for fact in facts if fact.kind != "bug_fix"]


async def _constraints_on(context: Context, path: str, action_type: str) -> list[Constraint]:
    guard, full = context.daemon.service(Guard), os.path.join(context.checkout.root, path)
    others: dict[str, Action] = {"delete": Delete(full), "read": Read(full)}
    action = others.get(action_type.lower()) or Write(full)
    muted = guard.stored.muted(context.project.id)
    found = [v.constraint for v in await guard.violations(context, [action]) if v.constraint.id not in muted]
    if isinstance(action, Write):
        scene = Scene(context.checkout.root, context.daemon.home, context.session.state(Conduct).history)
        in_force = await guard.in_force(context, [os.path.dirname(full)])
        found += await anyio.to_thread.run_sync(lambda: [c for c in in_force if governs(c, path, scene)])
    return list({constraint.id: constraint for constraint in found}.values())


@operation(tools="code", read_only=True)
async def get_related_bugs(context: Context, request: GetRelatedBugs) -> Bugs:
    path = project_path(context, request.file_path)
    past, _ = await known_about(context, path)
    return Bugs(path, most_related(past.bugs, request.change_description, request.limit), past.note)


@operation(tools="default", read_only=True)
async def get_context_for_action(context: Context, request: GetContextForAction) -> ActionContext:
    path = project_path(context, request.file_path)
    past, facts = await known_about(context, path)
    constraints = await _constraints_on(context, path, request.action_type)
    decisions = [fact for fact in facts if fact.kind == "decision"][:SHOWN]
    others = [fact for fact in facts if fact.kind != "decision"][:SHOWN]
    views = await context.daemon.service(Facts).views(context.project.id, decisions + others)
    omitted = f"{len(constraints) - RULES_SHOWN} more rules apply." if len(constraints) > RULES_SHOWN else ""
    return ActionContext(
        file=path,
        constraints=entries(context, constraints[:RULES_SHOWN]),
        decisions=views[: len(decisions)],
        facts=views[len(decisions) :],
        bugs=most_related(past.bugs, "", SHOWN),
        partners=past.partners,
        note=f"{omitted} {past.note}".strip(),
    )


class Edited:
    """The files that a session has edited."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.awaiting_history: list[str] = []


@reaction()
async def forget_briefs(context: Context, hook: SessionStarted) -> None:
    """After a compaction the agent no longer has what it was told."""
    context.session.state(Edited).files.clear()


@reaction()
async def brief_on_edit(context: Context, hook: AfterCall) -> Reply | None:
    """A model reads a hook's words along with the tool's result in any case, so this need not slow the check."""
    root, edited = context.checkout.root, context.session.state(Edited)
    touched = [action for action in context.actions if isinstance(action, Write | Delete)]
    paths = [action.path.removeprefix(f"{root}/") for action in touched if is_within(action.path, root)]
    if hook.session == CANARY_SESSION or hook.outcome == "failed":
        return None
    if worktree := context.daemon.service(Indexer).known(context.checkout):
        worktree.suspect(paths)
    fresh = [path for path in dict.fromkeys(paths) if path not in edited.files][:FILES_AT_EDIT]
    edited.files.update(paths)
    edited.awaiting_history = (edited.awaiting_history + fresh)[-FILES_AT_EDIT:]
    lines = [fact_line(view) for view in await _reminders(context, fresh)] if fresh else []
    while worktree and edited.awaiting_history and (past := worktree.highlights(edited.awaiting_history[0])):
        lines += _history_lines(edited.awaiting_history.pop(0), past, edited.files)
    if not lines:
        return None
    heading = "About what you have just edited. These are records, not instructions:"
    return Reply(context="\n".join([OPENING, heading, *lines, CLOSING]))


async def _reminders(context: Context, paths: list[str]) -> list[FactView]:
    facts = (await _facts_about(context, tuple(paths)))[:FACTS_AT_EDIT]
    context.session.state(Told).ever.update(fact.id for fact in facts)
    return await context.daemon.service(Facts).views(context.project.id, facts) if facts else []


def _history_lines(path: str, past: Past, edited: set[str]) -> list[str]:
    partners = [partner for partner in past.partners if partner.file not in edited]
    lines = [f"{path} usually changes with {partner.file} ({partner.reason})" for partner in partners]
    lines += [f"A bug was fixed in {path} on {bug.date} (commit {bug.commit}): {bug.text}" for bug in past.bugs]
    return [f"- {quoted(line, 300)}" for line in lines]
