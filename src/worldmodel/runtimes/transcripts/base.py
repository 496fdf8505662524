"""The one shape of a transcript's reader."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec

from worldmodel.runtimes.hooks import Hook
from worldmodel.runtimes.payload import decode_json

T = TypeVar("T")

_BUFFER = 1 << 20


class Entry(NamedTuple):
    line: int
    offset: int
    """Where its line begins. Reading can be taken up again at a prompt's."""
    at: float
    hook: Hook


class Reader(Protocol):
    def __call__(self, path: str, offset: int = 0, line: int = 1) -> Iterator[Entry]:
        """In the order of their lines. Raises OSError."""


class Row(NamedTuple, Generic[T]):
    line: int
    offset: int
    fields: T


def rows(path: str, decoder: msgspec.json.Decoder[T], offset: int = 0, line: int = 1) -> Iterator[Row[T]]:
    """Rows of other shapes are passed over, and so is one that is still being written."""
    with open(path, "rb", buffering=_BUFFER) as file:
        file.seek(offset)
        for number, text in enumerate(file, line):
            with suppress(ValueError, RecursionError):
                yield Row(number, offset, decode_json(decoder, text))
            offset += len(text)


def seconds(moment: datetime | None) -> float:
    return 0.0 if moment is None else moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
