"""Fitting replies to a runtime that cannot take every part of one at every hook, or that sends an event twice."""

from collections import deque
from collections.abc import Awaitable, Callable

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.services.facts import Told
from worldmodel.hooks_cli import replies
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.hooks import (
    AfterCall,
    BeforeCall,
    BeforeModel,
    Hook,
    PromptSubmitted,
    Reply,
    SessionStarted,
    TurnEnded,
)

Respond = Callable[[Context, Hook], Awaitable[Reply]]

ECHO_SECONDS = 5
HELD_LIMIT = 9000
_ANSWERED = "worldmodel has already carried out the command that the user typed. Show them its answer, and stop:"


class _Heard:
    def __init__(self, context: Context, hook: Hook) -> None:
        # A digest, since a hook may hold megabytes.
        self.event, self.route, self.at = hash(repr(hook)), context.peer.about.get("runtime"), context.now
        self.reply, self.answered = Reply(), anyio.Event()


class _Exchange:
    """One session's side of it."""

    def __init__(self) -> None:
        self.opened = False
        self.held = ""
        """Context that waits for a hook which can carry it."""
        self.denied: deque[str] = deque(maxlen=16)
        self.heard: deque[_Heard] = deque(maxlen=16)


def sender(peer: Peer, payload: bytes) -> Peer:
    """Whoever really sent it. `about` keeps the name of the hook that it came through."""
    name = replies.sender(peer.runtime, payload)
    return peer if name == peer.runtime else replace(peer, runtime=name, about={**peer.about, "relayed": ""})


async def deliver(runtime: Runtime, context: Context, hook: Hook, respond: Respond) -> Reply:
    """An event that has already come by another route gets the same decision, and has no other effect."""
    exchange = context.session.state(_Exchange)
    if not runtime.echoes:
        return await _fitted(runtime, exchange, context, hook, respond)
    now = _Heard(context, hook)
    for earlier in exchange.heard:
        if earlier.event == now.event and earlier.route != now.route and now.at - earlier.at < ECHO_SECONDS:
            exchange.heard.remove(earlier)
            await earlier.answered.wait()
            return Reply(decision=earlier.reply.decision, reason=earlier.reply.reason)
    exchange.heard.append(now)
    try:
        now.reply = await _fitted(runtime, exchange, context, hook, respond)
    finally:
        now.answered.set()
    return now.reply


async def _fitted(runtime: Runtime, exchange: _Exchange, context: Context, hook: Hook, respond: Respond) -> Reply:
    carries = runtime.carries(hook)
    reply = Reply()
    if source := _opening_due(runtime, exchange, context, hook):
        place = {"session": hook.session, "cwd": hook.cwd, "transcript": hook.transcript}
        reply = await respond(context, SessionStarted(name=hook.name, source=source, **place))
    exchange.opened |= bool(source) or isinstance(hook, SessionStarted)
    reply = reply.joined(await _unless_denied(exchange, context, hook, respond))
    if reply.block and not isinstance(hook, runtime.blocks):
        words = reply.block if isinstance(hook, TurnEnded) else f"{_ANSWERED}\n{reply.block}"
        reply = replace(reply, block="").joined(Reply(context=words, notice=reply.block))
    if hook.subagent:  # What is held is for the main agent.
        return reply if carries else replace(reply, context="")
    waiting = "\n".join(filter(None, (exchange.held, reply.context)))
    if carries and not reply.block and reply.decision not in ("ask", "deny"):
        exchange.held = ""
        return replace(reply, context=waiting)
    exchange.held = waiting if len(waiting) <= HELD_LIMIT else exchange.held or waiting
    return replace(reply, context="")


async def _unless_denied(exchange: _Exchange, context: Context, hook: Hook, respond: Respond) -> Reply:
    """Some runtimes report a call that we denied as one that ran and failed."""
    if isinstance(hook, AfterCall) and hook.outcome == "failed" and hook.call_id in exchange.denied:
        exchange.denied.remove(hook.call_id)
        return Reply()
    reply = await respond(context, hook)
    if isinstance(hook, BeforeCall) and hook.call_id and reply.decision == "deny":
        exchange.denied.append(hook.call_id)
    return reply


def _opening_due(runtime: Runtime, exchange: _Exchange, context: Context, hook: Hook) -> str:
    """A session is opened for a runtime that has no event for that, and again at once after a compaction."""
    if hook.subagent:
        return ""
    if isinstance(hook, PromptSubmitted | BeforeModel) and not exchange.opened and not runtime.announces_sessions:
        return "startup"
    return "compact" if isinstance(hook, AfterCall | BeforeModel) and context.session.state(Told).compacted else ""
