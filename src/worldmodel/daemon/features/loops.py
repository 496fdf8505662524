"""Agent loops that have no hooks. What they report becomes the hooks that a runtime would have sent."""

import time

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.features.capture import capture_prompt
from worldmodel.daemon.features.injection import open_session, recall_for_prompt
from worldmodel.daemon.features.second_net import begin_turn as watch_turn
from worldmodel.daemon.fronts import hook_front
from worldmodel.daemon.table import Reaction, operation
from worldmodel.errors import UserError
from worldmodel.guard.actions import Call
from worldmodel.ipc.messages.loops import (
    Advice,
    BeginTurn,
    CheckCall,
    InLoop,
    ReportCall,
    ReportTurn,
    ToolUse,
)
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, Hook, PromptSubmitted, Reply, SessionStarted, TurnEnded
from worldmodel.runtimes.registry import runtime_names
from worldmodel.runtimes.usual_tools import usual_calls
from worldmodel.workers.events import EventLog
from worldmodel.workers.telemetry import Telemetry


class _Begun:
    already = False


class _Loop:
    def __init__(self, context: Context, request: InLoop) -> None:
        self._caller, self._session = context, request.session_id or context.session_id
        self._peer = Peer(context.author if context.by_agent else request.agent or "agent", context.cwd)
        if self._peer.runtime in runtime_names():  # Or its model could report a test run that never happened.
            raise UserError(f"{self._peer.runtime} reports through its hooks. Give this loop another name.")

    def _context(self, *, by_agent: bool = True) -> Context:
        context = Context(self._caller.daemon, self._peer, session=self._session, by_agent=by_agent)
        context.vet = self._caller.vet
        return context

    def calls(self, use: ToolUse) -> tuple[Call, ...]:
        return usual_calls(self._peer.runtime, use.tool, use.arguments, self._peer.cwd)

    async def send(self, kind: type[Hook], only: list[Reaction] | None = None, **fields: object) -> Reply:
        hook = kind(name=kind.__name__, session=self._session, cwd=self._peer.cwd, **fields)  # type: ignore[arg-type]
        context = self._context(by_agent=self._caller.by_agent or kind is not PromptSubmitted)
        context.reply = await hook_front.react(context, hook, only)
        context.finish()
        return context.reply

    async def open(self) -> Reply:
        begun = self._context().session.state(_Begun)
        again, begun.already = begun.already, True
        return await (
            self.send(SessionStarted, [open_session], source="resume") if again else self.send(SessionStarted)
        )

    async def prompted(self, prompt: str, *, recall: bool) -> Reply:
        """A prompt that an agent reports is kept, but it corrects nothing and approves nothing."""
        harmless: list[Reaction] = [capture_prompt, watch_turn, recall_for_prompt] if recall else [capture_prompt]
        if not prompt:
            return Reply()
        return await self.send(PromptSubmitted, harmless if self._caller.by_agent else None, prompt=prompt)

    async def ran(self, use: ToolUse) -> Reply:
        outcome = "failed" if use.failed else "succeeded"
        return await self.send(AfterCall, tool=use.tool, calls=self.calls(use), outcome=outcome, output=use.output)


@operation(tools="loop")
async def begin_turn(context: Context, request: BeginTurn) -> Advice:
    loop = _Loop(context, request)
    reply = await loop.open() if request.opening else Reply()
    reply = reply.joined(await loop.prompted(request.prompt, recall=True))
    return Advice(context=reply.context, notice=f"{reply.notice}\n{reply.block}".strip())


@operation(tools="loop")
async def check_call(context: Context, request: CheckCall) -> Advice:
    loop, use, asks, started = _Loop(context, request), request.call, request.can_ask, time.perf_counter()
    reply = await loop.send(BeforeCall, tool=use.tool, calls=loop.calls(use), can_ask=asks, attended=asks)
    context.daemon.service(Telemetry).time("check", time.perf_counter() - started, reply.decision)
    return Advice(reply.decision, reply.reason, reply.context, reply.notice)


@operation(tools="loop")
async def report_call(context: Context, request: ReportCall) -> Advice:
    reply = await _Loop(context, request).ran(request.call)
    return Advice(context=f"{reply.context}\n{reply.block}".strip(), notice=reply.notice)


@operation(tools="loop")
async def report_turn(context: Context, request: ReportTurn) -> Advice:
    loop = _Loop(context, request)
    heard = await loop.prompted(request.prompt, recall=False)
    for use in request.calls:
        await loop.ran(use)
    ended = await loop.send(TurnEnded, message=request.reply)
    await context.daemon.service(EventLog).flush()
    return Advice(reason=ended.block, notice=heard.joined(ended).notice)
