"""The one shape of a task. The gateway and the user's own agent get the same words, and meet the same validators."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from worldmodel.daemon.context import Context
from worldmodel.ipc.messages.models import Findings, Subject
from worldmodel.learning.capture import clean
from worldmodel.memory.packet import quoted

A = TypeVar("A")

Line = Annotated[str, Meta(max_length=1000)]
Few = Meta(max_length=50)
SHORTEST_QUOTE = 8


class Answer(Struct, frozen=True, forbid_unknown_fields=True):
    pass


@dataclass(frozen=True)
class Task(Generic[A]):
    instructions: str
    answer: type[A]
    material: Callable[[Context, Subject], Awaitable[str]]
    """Raises `UserError` if there is nothing to work on."""
    validate: Callable[[Context, Subject, A], Awaitable[Findings]]
    """Stores what passes, with an agent's rights. A `UserError` is an objection to the whole answer."""


def shown(text: str, limit: int = 1000) -> str:
    """Redacted first: quoting would disguise a `<private>` mark, and cutting could halve a secret."""
    return quoted(clean(text, limit), limit)


def block(name: str, lines: Iterable[str]) -> str:
    return "\n".join([f"<{name}>", *lines, f"</{name}>"])


def quotes(quote: str, text: str) -> bool:
    """Whether these are the text's own words, and enough of them to mean something."""
    part, whole = (" ".join(each.replace("&lt;", "<").casefold().split()) for each in (quote, text))
    return part in whole and len(part) >= min(SHORTEST_QUOTE, len(whole))
