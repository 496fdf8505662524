"""A fact and a link. Times are Unix seconds. What changes with the clock is computed on read, never stored."""

from typing import Literal

from msgspec import Struct

Kind = Literal["fact", "observation", "hypothesis", "decision", "lesson", "outcome", "bug_fix", "goal", "turn"]
Layer = Literal["user", "project", "session"]
Lifecycle = Literal["candidate", "accepted", "superseded", "rejected", "archived"]
Verification = Literal["unverified", "supported", "disputed", "refuted"]
EvidenceType = Literal["source_code", "test", "session", "user_correction", "bug_fix", "other"]
Role = Literal["user", "agent", "worker"]
Relation = Literal[
    "derived_from",
    "supports",
    "contradicts",
    "supersedes",
    "refutes",
    "refines",
    "generalizes",
    "part_of",
    "caused_by",
    "led_to",
    "resolves",
    "diagnoses",
    "enables",
    "blocked_by",
    "advances_goal",
    "follows",
    "associated_with",
]

EPISODES = ("turn", "outcome")
"""These kinds tell of one occasion. The same words on another are another fact, and they contradict nothing."""


class Source(Struct, frozen=True, omit_defaults=True, order=True, gc=False):
    """Who said something. One person is one source; an agent or a worker is a new one in each session."""

    role: Role
    name: str = ""
    """The person, or the worker."""
    runtime: str = ""
    session: str = ""

    def __str__(self) -> str:
        return self.name or self.runtime or self.role

    @property
    def identity(self) -> str:
        return f"user:{self.name}" if self.role == "user" else f"{self.role}:{self}:{self.session}"


class Assertion(Struct, frozen=True, omit_defaults=True, order=True, gc=False):
    """One source's latest word for or against a fact."""

    at: float
    source: Source
    affirms: bool = True
    confidence: float = 1.0
    """As stated, before any cap."""


class Evidence(Struct, frozen=True, omit_defaults=True, order=True, gc=False):
    kind: Literal["commit", "test", "transcript", "file", "event", "url", "note"]
    ref: str
    """What a reader can go and check: a hash, a test's name, `PATH:FIRST-LAST`, an event's id..."""


class _Content(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What a fact says and is about."""

    text: str
    kind: Kind = "fact"
    layer: Layer = "project"
    valid_from: float | None = None
    valid_until: float | None = None
    session: str = ""
    """Turns of one session are neighbours, in the order in which they were stored."""
    worktree: str = ""
    """A session-layer fact is work in progress, and is recalled only in the checkout where it arose."""
    key: str = ""
    """What it gives the value of, such as `api.port`. Facts with one key and different texts contradict."""
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Relative to the project's root."""
    symbols: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()


class Fact(_Content, frozen=True, kw_only=True):
    id: str
    created_at: float
    """When it was first stored. Never changes."""
    observed_at: float
    assertions: tuple[Assertion, ...]
    """One for each source. The first is its author's."""
    lifecycle: Lifecycle = "accepted"
    verification: Verification = "unverified"
    confirmed_by: str = ""
    """The person who stands behind it. Only the user can set this."""
    evidence_type: EvidenceType = "other"
    """Sets the half-life."""
    stale: str = ""
    """Why it may no longer hold, when the code that it is anchored to has changed."""
    forgotten: bool = False
    """Hidden everywhere, for good. A purged fact is a forgotten one with no text."""
    revision: int = 0
    """Counts its changes, so that replicas can order them without clocks. Assertions and evidence just add up."""

    @property
    def author(self) -> Source:
        return self.assertions[0].source

    @property
    def settled(self) -> bool:
        """A settled fact never retires or expires."""
        return bool(self.confirmed_by)

    @property
    def current(self) -> bool:
        """Whether its states let it be recalled. The clock has a say too: see `standing.labels`."""
        return self.lifecycle == "accepted" and self.verification != "refuted" and not self.forgotten

    @property
    def affirmed_at(self) -> float:
        """When it was last said to be true. Age counts from here; reading a fact does not move it."""
        return max((each.at for each in self.assertions if each.affirms), default=self.created_at)


class Link(Struct, frozen=True, omit_defaults=True, gc=False):
    """Reads as a sentence: `source` supersedes `target`. The first three fields are its identity."""

    source: str
    relation: Relation
    target: str
    created_at: float = 0.0
    reason: str = ""
    dismissed: bool = False
    """It was wrong. It is kept so that it is not made again."""


class Draft(_Content, frozen=True, kw_only=True):
    """Something said, before it is redacted and becomes a new fact or corroborates an old one."""

    source: Source
    candidate: bool = False
    """It waits for review, and is not recalled until then."""
    confidence: float = 1.0
    observed_at: float | None = None
    evidence_type: EvidenceType | None = None
    """By default it follows from the source, the kind and the evidence."""


USER = Source("user")
