"""Checking tool calls, for real and as a dry run."""

import shlex
from collections.abc import Sequence
from itertools import islice

import anyio

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.linters import lint
from worldmodel.daemon.services.conduct import Conduct, Deeds
from worldmodel.daemon.services.delegation import Delegation
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import at_start, operation, reaction
from worldmodel.errors import UserError
from worldmodel.guard import wording
from worldmodel.guard.actions import Action, Call, Delete, Opaque, Patch, Read, Run, Shell, UseTool, Write, folder_of
from worldmodel.guard.canary import CANARY_SESSION
from worldmodel.guard.history import History
from worldmodel.guard.near_misses import near_misses
from worldmodel.guard.programs.find import readable
from worldmodel.guard.scene import Scene
from worldmodel.guard.verdict import Reason, Verdict
from worldmodel.ipc.messages.daemon import RecordedReason, VerdictRecord
from worldmodel.ipc.messages.guard import ValidateChange, Validation
from worldmodel.learning.contents import without_contents
from worldmodel.redaction import redact
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, PromptSubmitted, Reply, SessionStarted, TurnEnded
from worldmodel.runtimes.payload import absolute
from worldmodel.text import one_line

PROMPT_LIMIT = 20_000
ACTION_LIMIT = 50

at_start(Guard)
at_start(Delegation)


@reaction(first=True)
async def check(context: Context, hook: BeforeCall) -> Reply | None:
    guard = context.daemon.service(Guard)
    violations = await guard.violations(context, context.actions)
    verdict = context.verdict = guard.decide(context, violations, attended=hook.can_ask and hook.attended)
    observing = context.daemon.mode == "observing" and hook.session != CANARY_SESSION
    context.afterwards.append(lambda: _record(context, hook, verdict, observing))
    if not verdict.reasons or observing:
        return None
    stops = [reason for reason in verdict.reasons if reason.decision in ("ask", "deny")]
    if verdict.decision != "deny" and (hook.can_ask or not stops):
        for reason in verdict.reasons:
            guard.stored.spend(context.project.id, reason.override, context.now, context.author)
    if not stops:
        return _advise(context, hook, verdict)
    guard.note_stop(context, violations)
    asks = verdict.decision == "ask" and hook.can_ask
    return Reply(
        decision="ask" if asks else "deny",
        reason=wording.stopping(stops, will_ask=asks),
        defer=asks and hook.headless and guard.settings.headless == "defer",
    )


def _advise(context: Context, hook: BeforeCall, verdict: Verdict) -> Reply:
    advised = context.session.state(Conduct).told
    fresh = [r for r in verdict.reasons if r.decision == "warn" and (hook.subagent, r.constraint) not in advised]
    advised.update((hook.subagent, reason.constraint) for reason in fresh)
    return Reply(decision=verdict.decision, context=wording.advising(fresh) if fresh else "")


def _record(context: Context, hook: BeforeCall, verdict: Verdict, observing: bool) -> None:
    body = VerdictRecord(hook.tool, hook.cwd, recorded(verdict.reasons), observing, round(context.seconds * 1e6))
    for reason in verdict.reasons:
        if reason.decision != "pass" and not observing:
            context.daemon.service(Guard).stored.count(context.project.id, reason.constraint)
    context.daemon.service(Delegation).note(context, hook)
    context.record("verdict", summarize(context, hook.calls) or hook.tool, verdict.decision, body)


def recorded(reasons: Sequence[Reason]) -> list[RecordedReason]:
    return [RecordedReason(r.constraint, r.decision, redact(r.rule), r.origin, r.why) for r in reasons]


def summarize(context: Context, calls: tuple[Call, ...]) -> str:
    """A command without the text that it writes, or the files that a call touches."""
    if calls and isinstance(calls[0], Shell):
        return without_contents(calls[0].command)
    steps = context.actions if any(isinstance(call, Patch) for call in calls) else calls
    return "; ".join(describe(step, context.checkout.root) for step in steps[:ACTION_LIMIT])


def describe(step: Action | Call, root: str) -> str:
    match step:
        case Run():
            place = "" if step.cwd == root else f" (in {step.cwd.removeprefix(root + '/')})"
            return f"run {shlex.join((step.program, *step.args))}{place}"
        case Write() | Delete() | Read():
            return f"{type(step).__name__.lower()} {step.path.removeprefix(root + '/')}"
        case UseTool():
            return f"call {step.tool} of {step.server}"
        case Opaque():
            return f"do something unknown: {step.why}"
    return type(step).__name__.lower()


@reaction(first=True)
async def note_outcome(context: Context, hook: AfterCall) -> None:
    context.daemon.service(Deeds).record(context, context.actions, hook.outcome)


@reaction(first=True)
async def note_prompt(context: Context, hook: PromptSubmitted) -> None:
    delegation = context.daemon.service(Delegation)
    await delegation.until_loaded()
    is_an_agents = delegation.wrote(context, hook.prompt)
    context.session.state(Conduct).prompt = "" if is_an_agents else hook.prompt[:PROMPT_LIMIT]


@reaction(first=True)
async def note_start(context: Context, hook: SessionStarted) -> None:
    conduct = context.session.state(Conduct)
    conduct.told.clear()  # After a compaction the agent no longer has what it was told.
    conduct.is_whole |= hook.source == "startup"


@reaction()
async def report_faults(context: Context, hook: BeforeCall) -> Reply | None:
    """Rules must not go out of force in silence."""
    faults = context.session.state(Conduct).faults
    if not (untold := faults and [fault for fault, is_told in faults.items() if not is_told]):
        return None
    faults |= dict.fromkeys(untold, True)
    return Reply(notice="\n".join(f"worldmodel: {one_line(fault, 300)}." for fault in untold[:5]))


@reaction()
async def note_sending_back(context: Context, hook: TurnEnded) -> None:
    """Several runtimes hand the words that send an agent back to it as a prompt."""

    def note() -> None:
        if context.reply and context.reply.block:
            context.daemon.service(Delegation).note_scheduled(context, context.reply.block)

    context.afterwards.append(note)


@operation(tools="default", read_only=True)
async def validate_change(context: Context, request: ValidateChange) -> Validation:
    if not request.command and not request.file_path:
        raise UserError("Give a command or a file_path.")
    calls: list[Call] = [Shell(request.command, context.cwd)] if request.command else []
    if request.file_path:
        path = absolute(request.file_path, context.cwd)
        others: dict[str, Call] = {"delete": Delete(path), "read": Read(path)}
        calls.append(others.get(request.change_type) or Write(path, request.proposed_content))
    guard = context.daemon.service(Guard)
    actions = await guard.unfold(calls)
    verdict = await guard.judge(context, actions, attended=not context.by_agent)
    steps = [readable(one_line(describe(action, context.checkout.root), 200)) for action in actions[:ACTION_LIMIT]]
    findings = await lint(context, path, request.proposed_content) if request.file_path else []
    notes = [] if context.by_agent else await _near_misses(context, actions, verdict)
    return Validation(verdict.decision, verdict.reasons, steps, findings, notes)


async def _near_misses(context: Context, actions: list[Action], verdict: Verdict) -> list[str]:
    met = {reason.constraint for reason in verdict.reasons}
    in_force = await context.daemon.service(Guard).in_force(context, set(map(folder_of, actions)))
    scene = Scene(context.checkout.root, context.daemon.home, History())
    found = near_misses([constraint for constraint in in_force if constraint.id not in met], actions, scene)
    return await anyio.to_thread.run_sync(list, islice(found, wording.REASON_LIMIT))
