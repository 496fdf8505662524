"""What passes between the daemon and the worker process that holds a world. The daemon never imports the engine."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from worldmodel.ipc.messages.worlds import GapMap, OnWorld, WorldSummary
from worldmodel.store.worlds import Update
from worldmodel.world.reports import Gap, Veto


class SurveyWorld(OnWorld[GapMap], frozen=True):
    memory: list[Gap]


class LoadCode(OnWorld[WorldSummary], frozen=True):
    graph: bytes
    """An `ImportGraph` as JSON."""
    restart: bool


class TuneWorld(OnWorld[str], frozen=True):
    """Gives the name of a better heuristic, if there is one."""


class Job(Struct, frozen=True):
    request: OnWorld[Any]
    version: str
    """Empty for a world that does not exist yet."""
    next_version: str
    only_adding: bool = False
    overrides: frozenset[str] = frozenset()
    verdicts: Mapping[str, Sequence[Veto]] = {}
    """On the commands that have been judged so far."""
    snapshot: bytes | None = None


class Finished(Struct, frozen=True):
    result: Any
    update: Update | None
    unjudged: list[str]
    """Commands that the result takes to be allowed."""
