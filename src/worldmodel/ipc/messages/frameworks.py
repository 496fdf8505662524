"""What frameworks keep: documents and checkpoints."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from worldmodel.ipc.request import Done, Request


class Document(Struct, frozen=True, omit_defaults=True):
    path: str
    body: bytes = b""
    created_at: float = 0.0
    updated_at: float = 0.0
    score: float = 0.0


class Documents(Struct, frozen=True):
    documents: list[Document]


class NewDocument(Struct, frozen=True, omit_defaults=True):
    path: Annotated[str, Meta(max_length=10_000)]
    body: bytes
    words: tuple[str, ...] = ()
    """What a search can find it by."""


class PutDocuments(Request[Done], frozen=True):
    """Keep a framework's documents, byte for byte, and remove those under some paths, in one transaction."""

    documents: tuple[NewDocument, ...] = ()
    remove_under: tuple[Annotated[str, Meta(min_length=1)], ...] = ()


class FindDocuments(Request[Documents], frozen=True):
    """Read the documents whose paths begin so. Those with the rarest of `words` come first."""

    under: str
    order: Literal["path", "newest"] = "path"
    words: Annotated[tuple[str, ...], Meta(max_length=200)] = ()
    limit: Annotated[int, Meta(ge=0, le=2**31)] = 2**31
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    bodies: bool = True
    holding: bytes = b""
    """Only those whose bodies have these bytes in them."""


class Checkpoints(Struct, frozen=True):
    file: str
    key: bytes


class OpenCheckpoints(Request[Checkpoints], frozen=True):
    """Where this project's graph checkpoints are kept, and the key that encrypts them."""
