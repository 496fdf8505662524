"""The hook front: decode a runtime's payload, gather every feature's reaction, and encode the reply.

A reaction that fails costs only its own part of the reply, and the user is told.
"""

import re
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager

import structlog

from worldmodel.daemon import control
from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.fronts import delivery
from worldmodel.daemon.services.delegation import Delegation
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import REACTIONS, WORDS, Reaction
from worldmodel.errors import UserError
from worldmodel.guard.actions import Opaque
from worldmodel.guard.canary import CANARY_SESSION
from worldmodel.hooks_cli.replies import Answer
from worldmodel.runtimes.hooks import BeforeCall, Hook, PromptSubmitted, Reply, SessionEnded, SessionStarted, ToolHook
from worldmodel.runtimes.registry import runtime_named
from worldmodel.store.actor import StoreError
from worldmodel.workers.telemetry import Telemetry

log = structlog.get_logger()

_WORD = re.compile(r"\s*`?/?world-?model[ \t]+([a-z-]+)(?:[ \t]+([^\n`]*))?`?\s*", re.IGNORECASE)


class Route:
    """What is known of how a session's hooks reach us."""

    awaits_relay = False
    """It began, and nothing has come through the relay since."""


@asynccontextmanager
async def answering(daemon: Daemon, peer: Peer, payload: bytes, *, relay: bool = False) -> AsyncIterator[Answer]:
    """Yield the answer, for the caller to send. Bookkeeping follows, when the agent is no longer waiting."""
    started = time.perf_counter()
    if not relay:
        peer = delivery.sender(peer, payload)
    try:
        runtime = runtime_named(peer.runtime or "claude-code")
    except UserError as error:
        yield 0, b"", str(error).encode()
        return
    try:
        hook = runtime.decode(payload, peer.about)
    except ValueError as error:
        log.warning("unreadable hook payload", runtime=runtime.name, error=str(error), size=len(payload))
        yield runtime.encode(
            None, Reply(notice=f"worldmodel could not read a hook's input, so did not check it: {error}")
        )
        return
    if hook is None:
        yield runtime.encode(None, Reply())
        return
    if not daemon.ready.is_set():
        await daemon.ready.wait()
    context = Context(daemon, peer, hook.cwd, hook.session, by_agent=not isinstance(hook, PromptSubmitted))
    fitted = runtime.carriers is not None
    reply = await (delivery.deliver(runtime, context, hook, react) if fitted else react(context, hook))
    context.reply = reply
    answer = runtime.encode(hook, reply)
    context.seconds = time.perf_counter() - started
    yield answer
    if hook.session != CANARY_SESSION:
        context.session.ended = isinstance(hook, SessionEnded)
        if relay:
            context.session.state(Route).awaits_relay = False
        name, outcome = ("check", reply.decision) if isinstance(hook, BeforeCall) else (type(hook).__name__, "")
        daemon.service(Telemetry).time(name, context.seconds, outcome, runtime.name)
        context.finish()


async def react(context: Context, hook: Hook, only: Sequence[Reaction] | None = None) -> Reply:
    """With `only`, no other reaction runs and no typed word is obeyed."""
    if isinstance(hook, PromptSubmitted) and await context.daemon.service(Delegation).scheduled(context, hook.prompt):
        return Reply()
    said = _WORD.fullmatch(hook.prompt[:1000]) if isinstance(hook, PromptSubmitted) and not only else None
    if said and said[1].lower() in WORDS:
        return await _guarded(_obey(context, said[1].lower(), (said[2] or "").strip())) or Reply()
    if hook.session != CANARY_SESSION:
        if context.daemon.mode == "paused":
            return Reply(notice=control.MODE_NOTICES["paused"] if isinstance(hook, SessionStarted) else "")
        if context.project.ignored:
            return Reply()
    if isinstance(hook, ToolHook):
        await _guarded(_unfold(context, hook))
    reply = Reply()
    for each in only or REACTIONS[type(hook)]:
        if part := await _guarded(each(context, hook)):
            reply = reply.joined(part)
    return reply


async def _unfold(context: Context, hook: ToolHook) -> None:
    context.actions = [Opaque("reading the call failed")]
    context.actions = await context.daemon.service(Guard).actions_of(context, hook)


async def _obey(context: Context, word: str, rest: str) -> Reply:
    try:
        answer = await WORDS[word](context, rest)
    except UserError as error:
        answer = str(error)
    return Reply(block=answer) if isinstance(answer, str) else answer


async def _guarded(reaction: Awaitable[Reply | None]) -> Reply | None:
    try:
        return await reaction
    except StoreError as error:  # The start of each session reports it; every call need not.
        log.warning("reaction needs the store", error=str(error))
        return None
    except Exception as error:
        log.exception("reaction crashed")
        return Reply(notice=f"Part of worldmodel failed with {type(error).__name__}. Run `worldmodel doctor`.")
