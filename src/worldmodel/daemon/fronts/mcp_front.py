"""The MCP front, on the SDK. Importing this takes most of a second, so the daemon does it late and in a thread."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from inspect import cleandoc, signature
from typing import Any

import msgspec
import structlog
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from worldmodel import __version__
from worldmodel.daemon.context import Context
from worldmodel.daemon.fronts.arguments import as_declared
from worldmodel.daemon.fronts.mcp_link import McpLink
from worldmodel.daemon.fronts.tools import chosen_sets, input_schema, offered
from worldmodel.daemon.table import PROMPTS, Operation, perform
from worldmodel.errors import UserError
from worldmodel.ids import new_id
from worldmodel.runtimes.payload import without_halves
from worldmodel.runtimes.registry import warnings_for

log = structlog.get_logger()

INSTRUCTIONS = (
    "worldmodel enforces this project's rules on every tool call and remembers what earlier sessions learned. "
    "When a call is stopped, follow the rule that it names; only the user can lift one."
)
Call = ServerRequestContext[Any, Any]

_offered = lru_cache(32)(offered)


def _tool(operation: Operation) -> types.Tool:
    tool = types.Tool(
        name=operation.name, description=operation.description, input_schema=input_schema(operation.request)
    )
    if operation.read_only:
        tool.annotations = types.ToolAnnotations(read_only_hint=True)
    elif operation.additive:
        tool.annotations = types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
    return tool


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=message)], is_error=True)


def build_server(
    sets_of: Callable[[Call], Collection[str]],
    context_of: Callable[[Call], Context],
    warnings: Collection[str] = (),
    working: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Server[Any]:
    """A server for each caller's tool sets, on any transport."""

    def tools(call: Call) -> dict[str, Operation]:
        try:
            return _offered(frozenset(sets_of(call)))
        except UserError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error

    async def list_tools(call: Call, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(operation) for operation in tools(call).values()])

    async def call_tool(call: Call, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools(call):
            return _failure(f"There is no tool {params.name!r} in the sets that this server offers.")
        try:
            with working():
                result = await perform(context_of(call), params.name, as_declared(params.name, params.arguments or {}))
        except UserError as error:
            return _failure(str(error))
        except Exception as error:
            log.exception("operation crashed", operation=params.name)
            return _failure(f"The daemon failed with {type(error).__name__}. See daemon.log.")
        text = msgspec.json.encode(result)
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text.decode())]
        return types.CallToolResult(content=content, structured_content=msgspec.json.decode(text))

    async def get_prompt(call: Call, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            content = types.TextContent(type="text", text=await _write_prompt(context_of(call), params))
        except UserError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    server = Server(
        "worldmodel",
        version=__version__,
        instructions=" ".join([INSTRUCTIONS, *(f"Tell the user: {warning}" for warning in warnings)]),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=get_prompt,
    )
    server.middleware.clear()  # It would make a span for every call, which nothing in this process exports.
    return server


def _arguments(name: str) -> list[types.PromptArgument]:
    _, *parameters = signature(PROMPTS[name]).parameters.values()
    return [types.PromptArgument(name=each.name, required=each.default is each.empty) for each in parameters]


async def _write_prompt(context: Context, params: types.GetPromptRequestParams) -> str:
    if params.name not in PROMPTS:
        raise UserError(f"There is no prompt {params.name!r}.")
    wanted, given = _arguments(params.name), params.arguments or {}
    if missing := [each.name for each in wanted if each.required and each.name not in given]:
        raise UserError(f"The prompt {params.name} needs {' and '.join(missing)}.")
    return await PROMPTS[params.name](context, **{each.name: given[each.name] for each in wanted if each.name in given})


async def _list_prompts(call: Call, params: object) -> types.ListPromptsResult:
    prompts = [
        types.Prompt(name=name, description=cleandoc(write.__doc__ or ""), arguments=_arguments(name) or None)
        for name, write in PROMPTS.items()
    ]
    return types.ListPromptsResult(prompts=prompts)


async def _lines(link: McpLink) -> AsyncIterator[str]:
    async for line in link:
        yield without_halves(line.encode()).decode()


async def serve_link(link: McpLink) -> None:
    daemon, peer = link.daemon, link.peer
    session = peer.about.get("CLAUDE_CODE_SESSION_ID") or new_id()

    def context_of(call: Call) -> Context:
        thread = (call.meta or {}).get("threadId")
        return Context(daemon, peer, session=thread if isinstance(thread, str) else session, by_agent=True)

    sets = chosen_sets(daemon.config, peer.about.get("tools", ""))
    warnings = warnings_for(peer.runtime, daemon.home, peer.cwd, daemon.projects.checkout(peer.cwd).root)
    server = build_server(lambda call: sets, context_of, warnings, link.working)
    async with stdio_server(_lines(link), link) as (incoming, outgoing):  # type: ignore[arg-type]
        await server.run(incoming, outgoing, server.create_initialization_options())
