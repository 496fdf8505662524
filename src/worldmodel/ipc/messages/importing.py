"""Moving in from another memory tool."""

from typing import Literal

from msgspec import Struct

from worldmodel.guard.constraints import Rule
from worldmodel.ipc.request import Request


class FactRevisions(Struct, frozen=True):
    by_id: dict[str, int]


class GetFactRevisions(Request[FactRevisions], frozen=True):
    """Say which of these facts are stored, forgotten ones included, and how often each has changed."""

    ids: list[str]


class Adoptions(Struct, frozen=True):
    outcomes: list[Literal["added", "known"]]


class ImportConstraints(Request[Adoptions], frozen=True):
    """Add each of these rules, unless it is stored or was once."""

    rules: list[Rule]
    dry_run: bool = False
