"""What the dashboard and the terminal views show, and the queue of things that wait for the user."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from worldmodel.ipc.messages.daemon import Mode, Project
from worldmodel.ipc.request import Done, Request

Limit = Annotated[int, Meta(ge=1, le=1000)]


class Period(Struct, frozen=True):
    start: float
    checks: int = 0
    stopped: int = 0
    """Denied, or put to the user."""
    warned: int = 0
    tokens: int = 0
    """Injected, at four characters a token."""
    p50_ms: float | None = None
    """A check's time in the daemon."""
    p95_ms: float | None = None


class Trends(Struct, frozen=True):
    periods: list[Period]
    total: Period


class GetTrends(Request[Trends], frozen=True):
    """Checks, stops, injected tokens and latency, in `count` periods of `hours` each."""

    since: Annotated[float, Meta(ge=0, le=2**40)]
    hours: Annotated[int, Meta(ge=1, le=10_000)] = 24
    count: Limit = 1


class Overview(Struct, frozen=True):
    project: Project
    mode: Mode
    rules: int
    facts: int
    candidates: int
    contradictions: int
    proposals: int
    last_day: Period
    compacted_at: float | None
    problems: list[str]

    @property
    def waiting(self) -> int:
        return self.candidates + self.contradictions + self.proposals


class GetOverview(Request[Overview], frozen=True):
    """What is enforced and remembered here, what waits for review, and the last 24 hours."""


class Happening(Struct, frozen=True):
    at: float
    subject: Literal["call", "turn", "compaction", "fact", "constraint"]
    change: str
    """A verdict, or what became of the fact or constraint."""
    author: str
    text: str
    id: str


class Timeline(Struct, frozen=True):
    happenings: list[Happening]


class GetTimeline(Request[Timeline], frozen=True):
    """The latest objections, compactions and changes to facts and constraints, oldest first."""

    limit: Limit = 40


class Dashboard(Struct, frozen=True):
    url: str
    """It carries a token with the user's rights, good until the daemon stops."""
    single_use_url: str
    """For a browser's command line, which other accounts can read."""


class OpenDashboard(Request[Dashboard], frozen=True):
    """Start serving the dashboard on loopback, and make a token for it."""


QuestionKind = Literal["candidate", "contradiction", "proposal"]


class Statement(Struct, frozen=True):
    id: str
    text: str
    about: str
    """Who said it, when, and how far it is believed."""


class Question(Struct, frozen=True):
    kind: QuestionKind
    statements: list[Statement]
    note: str
    choices: dict[str, str]
    """What each key does."""


class Questions(Struct, frozen=True):
    questions: list[Question]


class ListQuestions(Request[Questions], frozen=True):
    """What waits for review: up to `limit` each of contradictions, proposals and candidates."""

    limit: Limit = 50


class AnswerQuestion(Request[Done], frozen=True):
    """Answer a question, named by its statements' ids, with one of its choices, or take the answer back with `u`."""

    kind: QuestionKind
    ids: Annotated[tuple[str, ...], Meta(min_length=1, max_length=2)]
    choice: str
