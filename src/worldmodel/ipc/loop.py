"""The Python client for an agent loop of your own."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.hooks_cli import fallback, wire
from worldmodel.ipc.client import Client
from worldmodel.ipc.memory import Memory
from worldmodel.ipc.messages.loops import Advice, BeginTurn, CheckCall, InLoop, ReportCall, ReportTurn, ToolUse
from worldmodel.runtimes.payload import without_halves

log = logging.getLogger("worldmodel")

OUTPUT_LIMIT = 100_000
"""Characters at each end of a tool's output."""


def tool_use(tool: str, arguments: Mapping[str, Any], output: object = "", *, failed: bool = False) -> ToolUse:
    """Whatever JSON has no form for, such as a `Path`, is sent as its text."""
    text = str(output)
    ends = text if len(text) <= 2 * OUTPUT_LIMIT else f"{text[:OUTPUT_LIMIT]}\n{text[-OUTPUT_LIMIT:]}"
    plain = msgspec.to_builtins(dict(arguments), enc_hook=str, str_keys=True)
    return ToolUse(tool, plain, ends, failed)


def _sendable(request: InLoop) -> InLoop:
    """A model's JSON can hold half an emoji, which UTF-8 cannot."""
    return msgspec.json.decode(without_halves(json.dumps(msgspec.to_builtins(request)).encode()), type=type(request))


class Loop:
    """Guards, informs and records one agent's turns in the project that holds `cwd`. Threads may share one.

    With `user_prompts`, prompts are the word of this account's user, so their corrections become constraints. Leave it
    off if anyone else can write a prompt. A failure of ours never raises: it is logged, and the loop goes on.
    """

    def __init__(
        self,
        name: str = "agent",
        cwd: str | os.PathLike[str] = ".",
        *,
        user_prompts: bool = False,
        state_folder: str = "",
    ) -> None:
        self.name, self._folder = name, state_folder or wire.state_folder()
        self.memory = Memory(cwd, agent=name, state_folder=self._folder)
        """For facts, with an agent's rights."""
        self._client = Client(cwd, agent="" if user_prompts else name, state_folder=self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.memory.close()
        self._client.close()

    def begin_turn(self, prompt: str, *, session: str = "") -> str:
        """A block for the model's instructions: the rules, the main facts, and those that bear on the prompt."""
        return self._send(BeginTurn(prompt), session).context

    def check(self, call: ToolUse, *, session: str = "", can_ask: bool = False) -> Advice:
        """If the advice `stops` the call, give the model its `reason` in place of a result."""
        return self._send(CheckCall(call, can_ask), session)

    def report_call(self, call: ToolUse, *, session: str = "") -> str:
        """Returns what the model should be told with the result, if anything."""
        return self._send(ReportCall(call), session).context

    def report_turn(self, prompt: str, reply: str, calls: Iterable[ToolUse] = (), *, session: str = "") -> Advice:
        """Leave the prompt empty after `begin_turn`, and leave out the calls that `report_call` had."""
        return self._send(ReportTurn(prompt, reply, tuple(calls)), session)

    def _call(self, request: InLoop) -> Advice:
        try:
            return self._client.call(request)
        except UnicodeEncodeError:
            return self._client.call(_sendable(request))

    def _send(self, request: InLoop, session: str) -> Advice:
        try:
            advice = self._call(replace(request, session_id=session, agent=self.name))
        except UserError as error:
            advice = Advice(notice=f"worldmodel did not see this: {error}")
            if isinstance(request, CheckCall) and fallback.settings(self._folder)[1]:
                advice = replace(advice, decision="deny", reason=advice.notice)
        if advice.notice:
            log.warning("%s", advice.notice)
        return advice
