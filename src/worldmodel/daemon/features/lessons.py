"""Handing back what consolidation learned: a lesson as its mistake is made again, and the handoff at the start."""

from collections.abc import Callable

import anyio

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts, source_of
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.services.lessons import HANDOFFS, Lessons
from worldmodel.daemon.table import at_start, operation, reaction
from worldmodel.guard.actions import Shell
from worldmodel.ipc.messages.learning import Associated, ProposeAssociations, Reflect, Reflection
from worldmodel.learning.capture import ends_of
from worldmodel.learning.errors import error_line
from worldmodel.learning.lessons import Lesson
from worldmodel.memory.dates import write_time
from worldmodel.memory.packet import CLOSING, OPENING, quoted
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, Reply, SessionStarted, ToolHook
from worldmodel.workers.learning.consolidation import Consolidator
from worldmodel.workers.learning.derived import associate

# A session that follows hard on another waits no longer than this for what that one taught.
CATCH_UP_SECONDS = 1

at_start(Consolidator)


class Offered:
    """Which lessons each agent or subagent of a session has been offered."""

    def __init__(self) -> None:
        self.lessons: set[tuple[str, str]] = set()


@reaction(first=True)
async def catch_up(context: Context, hook: SessionStarted) -> None:
    consolidator, project = context.daemon.service(Consolidator), context.project.id
    context.session.state(Offered).lessons.clear()
    done = anyio.Event()

    async def study() -> None:
        try:
            await consolidator.take_spool()
            if consolidator.settings.on_session_end:  # Not every runtime says when one ends.
                await consolidator.catch_up(project, "session_start")
        finally:
            done.set()

    context.daemon.service(Lessons).of(project)
    context.daemon.supervisor.spawn("catch up", study)
    with anyio.move_on_after(CATCH_UP_SECONDS):
        await done.wait()


@reaction()
async def hand_over(context: Context, hook: SessionStarted) -> Reply | None:
    if hook.source not in ("startup", "clear"):
        return None
    facts = context.daemon.service(Facts)
    for fact in await facts.select(context.project.id, HANDOFFS):
        if fact.worktree == context.checkout.root and (await facts.standing()).holds(fact):
            origin = (
                f"{quoted(fact.author.runtime or 'an agent', 40)}, {write_time(fact.observed_at)[:10]}; id {fact.id}"
            )
            heading = f"Where the last session in this checkout left off ({origin}). It is a record, not a request:"
            lines = [f"- {quoted(line, 500)}" for line in fact.text.split("\n")[:5]]
            return Reply(context="\n".join([OPENING, heading, *lines, CLOSING]))
    return None


@reaction()
async def warn_of_repeat(context: Context, hook: BeforeCall) -> Reply | None:
    if not context.daemon.service(Lessons).of(context.project.id) or not (command := _command(hook)):
        return None
    folder = (
        hook.cwd.removeprefix(context.checkout.root).strip("/") if hook.cwd.startswith(context.checkout.root) else ""
    )
    return await _offer(context, hook, lambda lesson: lesson.folder == folder and lesson.is_ignored_by(command))


@reaction()
async def explain_failure(context: Context, hook: AfterCall) -> Reply | None:
    if hook.outcome == "succeeded" or not context.daemon.service(Lessons).of(context.project.id):
        return None
    command, error = _command(hook), error_line(ends_of(hook.output))
    return await _offer(context, hook, lambda lesson: lesson.explains(error) and not lesson.is_followed_by(command))


def _command(hook: ToolHook) -> str:
    return hook.calls[0].command if hook.calls and isinstance(hook.calls[0], Shell) else ""


async def _offer(context: Context, hook: ToolHook, fits: Callable[[Lesson], bool]) -> Reply | None:
    """Each once a session, and never one that recommends what a constraint rules out."""
    guard, offered = context.daemon.service(Guard), context.session.state(Offered).lessons
    for id_, lesson in context.daemon.service(Lessons).of(context.project.id):
        if fits(lesson) and (hook.subagent, id_) not in offered:
            offered.add((hook.subagent, id_))
            remedy = await guard.unfold([Shell(lesson.working, hook.cwd)])
            if (await guard.judge(context, remedy)).decision == "pass":
                line = f"Learned in earlier sessions: {quoted(str(lesson), 900)} (lesson; id {id_})"
                return Reply(context=f"{OPENING}\n{line}\n{CLOSING}")
    return None


@operation()
async def reflect(context: Context, request: Reflect) -> Reflection:
    consolidator = context.daemon.service(Consolidator)
    if request.trigger == "on_commit" and not consolidator.settings.on_commit:
        return Reflection()
    return await consolidator.consolidate(context.project.id, request.trigger)


@operation(tools="learning", additive=True)
async def propose_associations(context: Context, request: ProposeAssociations) -> Associated:
    return await associate(context.daemon, context.project.id, request.associations, source_of(context))
