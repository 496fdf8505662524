"""Nodes that bring memory into a graph and record its turns, and a guard for its `ToolNode`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from anyio import to_thread
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from worldmodel.ipc.loop import Loop, tool_use
from worldmodel.ipc.messages.loops import Advice

ToolResult = ToolMessage | Command[Any]


def _session(config: RunnableConfig) -> str:
    return str(config.get("configurable", {}).get("thread_id", ""))


def _last(state: Any, kind: type[BaseMessage]) -> str:
    messages: Sequence[BaseMessage] = state["messages"] if isinstance(state, dict) else state.messages
    return next((str(message.text) for message in reversed(messages) if isinstance(message, kind)), "")


class MemoryNodes:
    """For a state that has `messages`. A thread is a session."""

    def __init__(self, loop: Loop | None = None, *, key: str = "memory") -> None:
        self._loop, self._key = loop or Loop("langgraph"), key

    def recall(self, state: Any, config: RunnableConfig) -> dict[str, str]:
        """The first node of a turn. It puts a block for the model's instructions in the state, under `key`."""
        return {self._key: self._loop.begin_turn(_last(state, HumanMessage), session=_session(config))}

    def record(self, state: Any, config: RunnableConfig) -> None:
        """The last node of a turn."""
        self._loop.report_turn("", _last(state, AIMessage), session=_session(config))

    def guard(self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        """For `ToolNode(tools, wrap_tool_call=...)`."""
        advice = self._check(request)
        return _refusal(request, advice) if advice.stops else self._report(request, advice, execute(request))

    async def aguard(
        self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        """For `ToolNode(tools, awrap_tool_call=...)`."""
        advice = await to_thread.run_sync(self._check, request)
        if advice.stops:
            return _refusal(request, advice)
        return await to_thread.run_sync(self._report, request, advice, await execute(request))

    def _check(self, request: ToolCallRequest) -> Advice:
        call = request.tool_call
        return self._loop.check(tool_use(call["name"], call["args"]), session=_session(request.runtime.config))

    def _report(self, request: ToolCallRequest, advice: Advice, result: ToolResult) -> ToolResult:
        """The result, with whatever the model should be told beside it."""
        call, session = request.tool_call, _session(request.runtime.config)
        if not isinstance(result, ToolMessage):
            self._loop.report_call(tool_use(call["name"], call["args"]), session=session)
            return result
        ran = tool_use(call["name"], call["args"], result.text, failed=result.status == "error")
        if note := f"{advice.context}\n{self._loop.report_call(ran, session=session)}".strip():
            content = result.content
            result.content = (
                f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
            )
        return result


def _refusal(request: ToolCallRequest, advice: Advice) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(advice.reason, name=call["name"], tool_call_id=call["id"], status="error")
