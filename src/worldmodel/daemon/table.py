"""The table of all that the daemon does. Modules in `features/` fill it with these decorators.

MCP tools and their schemas, the Python client's calls and the reference docs are all drawn from it.
"""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from inspect import cleandoc
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import Struct

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.ipc.request import Request, operation_name
from worldmodel.runtimes.hooks import Hook, Reply
from worldmodel.workers.telemetry import Telemetry

Handler = Callable[[Context, Any], Awaitable[Any]]
Reaction = Callable[[Context, Any], Awaitable[Reply | None]]
Word = Callable[[Context, str], Awaitable[Reply | str]]
Prompt = Callable[..., Awaitable[str]]

H = TypeVar("H", bound=Handler)
R = TypeVar("R", bound=Reaction)
W = TypeVar("W", bound=Word)
P = TypeVar("P", bound=Prompt)
S = TypeVar("S", bound=Callable[[Daemon], object])


class Operation(Struct, frozen=True):
    name: str
    request: type[Request[Any]]
    handler: Handler
    tools: str
    """The MCP tool set that offers it to agents. With none, only the user may call it."""
    read_only: bool
    additive: bool
    """It only adds to our own store. Codex runs such a tool without asking, even headless."""

    @property
    def description(self) -> str:
        return " ".join(cleandoc(self.request.__doc__ or "").split())


OPERATIONS: dict[str, Operation] = {}
REACTIONS: defaultdict[type[Hook], list[Reaction]] = defaultdict(list)
WORDS: dict[str, Word] = {}
PROMPTS: dict[str, Prompt] = {}
SERVICES: list[Callable[[Daemon], object]] = []


def _second_argument(function: Callable[..., object]) -> Any:
    return get_type_hints(function)[function.__code__.co_varnames[1]]


def operation(*, tools: str = "", read_only: bool = False, additive: bool = False) -> Callable[[H], H]:
    """Declare `async def handler(context, request: SomeRequest) -> SomeResult`."""

    def declare(handler: H) -> H:
        request = _second_argument(handler)
        name = operation_name(request)
        if name in OPERATIONS:
            raise TypeError(f"{name} is declared twice")
        OPERATIONS[name] = Operation(name, request, handler, tools, read_only, additive)
        return handler

    return declare


def reaction(*, first: bool = False) -> Callable[[R], R]:
    """Declare `async def react(context, hook: SomeHook) -> Reply | None`. All the replies to a hook are joined."""

    def declare(react: R) -> R:
        others = REACTIONS[_second_argument(react)]
        others.insert(0 if first else len(others), react)
        return react

    return declare


def word(name: str) -> Callable[[W], W]:
    """Declare what `world-model NAME REST`, typed to an agent, does. Text is shown in place of the model's answer."""

    def declare(handler: W) -> W:
        WORDS[name] = handler
        return handler

    return declare


def prompt(write: P) -> P:
    """Declare an MCP prompt, named and described as the function is. Its arguments, all text, follow `context`."""
    PROMPTS[write.__name__] = write
    return write


def at_start(service: S) -> S:
    """Start a service with the daemon and not on first use."""
    SERVICES.append(service)
    return service


async def perform(context: Context, name: str, arguments: bytes) -> Any:
    """Run an operation on a JSON request. Every front comes through here."""
    found = OPERATIONS.get(name)
    if found is None:
        raise UserError(f"There is no operation {name!r}.")
    if context.by_agent and not found.tools:
        raise UserError(f"Only the user may call {name}.")
    try:
        request = msgspec.json.decode(arguments, type=found.request, strict=False)
    except (ValueError, RecursionError) as error:
        raise UserError(f"Bad request for {name}: {error}") from error
    if not context.daemon.ready.is_set():
        await context.daemon.ready.wait()
    if context.vet:
        await context.vet(context, request)
    started, failed = time.perf_counter(), True
    try:
        result, failed = await found.handler(context, request), False
        return result
    finally:
        context.daemon.service(Telemetry).time(name, time.perf_counter() - started, failed=failed)
        context.finish()
