"""The daemon itself: its state, its mode, its projects and its events."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from worldmodel.ipc.request import Request

Mode = Literal["enforcing", "observing", "paused"]


class Project(Struct, frozen=True):
    id: str
    name: str
    root: str
    """The checkout in which it was first seen."""
    remote: str = ""
    ignored: bool = False
    merged_into: str = ""


class Event(Struct, frozen=True):
    project: str
    at: float
    kind: str
    runtime: str
    session: str
    summary: str
    outcome: str
    body: Raw = Raw(b"{}")
    """A JSON object, whose fields depend on the kind."""
    seq: int = 0


class RecordedReason(Struct, frozen=True):
    """What met the rule is left out, since it may be a file's content."""

    constraint: str
    decision: str
    rule: str
    origin: str
    why: str


class VerdictRecord(Struct, frozen=True, omit_defaults=True):
    """The body of a `verdict` event."""

    tool: str
    cwd: str
    reasons: list[RecordedReason] = []
    observed: bool = False
    """It was only logged."""
    micros: int = 0
    """How long the daemon took to answer."""


class Latency(Struct, frozen=True):
    """Time spent in the daemon on the most recent calls of one kind."""

    count: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


class DaemonState(Struct, frozen=True):
    pid: int
    version: str
    mode: Mode
    started_at: float
    state_folder: str
    counts: dict[str, int]
    latency: dict[str, Latency]
    loaded: dict[str, int]
    """How many things each part of the daemon holds in memory."""
    problems: list[str]
    ignored: bool
    """Whether the caller's project is."""


class DaemonStatus(Request[DaemonState], frozen=True):
    """The daemon's process, mode, counts, latencies and problems."""


class Events(Struct, frozen=True):
    events: list[Event]


class GetEvents(Request[Events], frozen=True):
    """The latest events of one kind, oldest first."""

    kind: str = "verdict"
    outcomes: tuple[str, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50
    after: int = 0
    all_projects: bool = False
