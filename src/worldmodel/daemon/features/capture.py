"""Keeping what happens in a session, always behind the reply, and setting off consolidation."""

from functools import lru_cache, partial

import msgspec

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.services.outcomes import TestOutcomes
from worldmodel.daemon.table import operation, reaction
from worldmodel.errors import UserError
from worldmodel.guard.actions import Call, Shell, Write
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.history import History
from worldmodel.guard.scene import Scene
from worldmodel.ids import new_id
from worldmodel.ipc.messages.daemon import Event
from worldmodel.ipc.messages.learning import Did, RecordEvent, RecordTestOutcome, TestRun
from worldmodel.ipc.request import Done
from worldmodel.learning.capture import LINE_LIMIT, TEXT_LIMIT, Captured, Recorder, clean
from worldmodel.learning.contents import without_contents
from worldmodel.runtimes.hooks import AfterCall, Hook, PromptSubmitted, SessionEnded, SessionStarted, TurnEnded
from worldmodel.runtimes.payload import absolute
from worldmodel.workers.events import EventLog
from worldmodel.workers.learning.consolidation import SETTLE_SECONDS, Consolidator


def _recorder(context: Context) -> Recorder:
    recorder = context.session.state(Recorder)
    recorder.contacts = context.daemon.service(Facts).redacts_contacts
    return recorder


def _capture(context: Context, hook: Hook) -> None:
    if context.daemon.service(Consolidator).settings.capture:
        recorder = _recorder(context)
        for captured in recorder.see(hook, context.actions, context.checkout.root):
            _keep(context, captured)
        if context.reply and context.reply.context:
            recorder.told.note(context.reply.context)


def _keep(context: Context, captured: Captured) -> None:
    daemon, project, (kind, outcome, body) = context.daemon, context.project.id, captured
    fields = msgspec.Raw(msgspec.json.encode(body))
    runtime, session = context.peer.runtime, context.session_id
    daemon.service(EventLog).add(Event(project, context.now, kind, runtime, session, captured.summary, outcome, fields))
    consolidator = daemon.service(Consolidator)
    consolidator.stir(project)
    if isinstance(body, TestRun):
        for listener in daemon.service(TestOutcomes).listeners:
            listener(context, body)
    elif isinstance(body, Did):
        settings = consolidator.settings
        if body.committed and settings.on_commit:
            consolidator.trigger(project, "on_commit")
        elif body.changed and settings.on_file:
            watched, scene = _globs(settings.on_file), Scene(body.root, daemon.home, History())
            if any(watched.matching(f"{body.root}/{file}", scene) for file in body.changed):
                consolidator.trigger(project, "on_file")


@lru_cache(maxsize=1)
def _globs(globs: tuple[str, ...]) -> GlobIndex:
    return GlobIndex([globs])


@reaction()
async def capture_start(context: Context, hook: SessionStarted) -> None:
    context.afterwards.append(partial(_capture, context, hook))


@reaction()
async def capture_prompt(context: Context, hook: PromptSubmitted) -> None:
    context.afterwards.append(partial(_capture, context, hook))


@reaction()
async def capture_call(context: Context, hook: AfterCall) -> None:
    context.afterwards.append(partial(_capture, context, hook))


@reaction()
async def capture_reply(context: Context, hook: TurnEnded) -> None:
    context.afterwards.append(partial(_capture, context, hook))


@reaction()
async def end_session(context: Context, hook: SessionEnded) -> None:
    def consolidate() -> None:
        consolidator = context.daemon.service(Consolidator)
        if consolidator.settings.on_session_end:
            consolidator.trigger(context.project.id, "on_session_end")
            consolidator.stir(context.project.id, SETTLE_SECONDS)

    context.afterwards.append(consolidate)


def _reporting(context: Context, session: str) -> None:
    if context.project.ignored or context.daemon.mode == "paused":
        raise UserError("Nothing is recorded: the user has paused worldmodel, or has it ignore this project.")
    context.session_id = clean(session, LINE_LIMIT) or context.session_id


@operation(tools="learning", additive=True)
async def record_event(context: Context, request: RecordEvent) -> Done:
    """A prompt that an agent reports is its word, so it is kept but corrects nothing."""
    _reporting(context, request.session_id)
    kind, text = request.event_type.strip().lower(), request.description
    calls: list[Call] = [Write(absolute(name, context.cwd)) for name in request.entities if kind == "file_edit"]
    calls += [Shell(text, context.cwd)] if kind == "command" else []
    if kind == "prompt":
        _capture(context, PromptSubmitted(name=kind, prompt=text))
    elif kind == "reply":
        _capture(context, TurnEnded(name=kind, message=text))
    elif calls:
        context.actions = await context.daemon.service(Guard).unfold(calls)
        output = (
            request.evidence if isinstance(request.evidence, str) else "\n".join(map(str, request.evidence.values()))
        )
        call = AfterCall(name=kind, tool=kind, cwd=context.cwd, calls=tuple(calls), outcome="failed", output=output)
        _capture(context, msgspec.structs.replace(call, outcome="succeeded") if request.success else call)
    else:
        cleaned = partial(clean, contacts=context.daemon.service(Facts).redacts_contacts)
        entities = [cleaned(name, LINE_LIMIT) for name in request.entities[:20]]
        body = {
            "type": cleaned(kind, LINE_LIMIT),
            "reasoning": cleaned(request.reasoning, TEXT_LIMIT),
            "about": entities,
        }
        context.record("note", text, "succeeded" if request.success else "failed", body)
    await context.daemon.service(EventLog).flush()
    return Done("Recorded.")


@operation(tools="learning", additive=True)
async def record_test_outcome(context: Context, request: RecordTestOutcome) -> Done:
    _reporting(context, request.session_id)
    results, root = request.test_results, context.checkout.root
    passed, command = all(result.passed for result in results), clean(without_contents(request.command), TEXT_LIMIT)
    run = TestRun(key=new_id(), root=root, command=command, passed=passed, results=results)
    _keep(context, _recorder(context).tested(run, root))
    await context.daemon.service(EventLog).flush()
    return Done("Recorded.")
