"""Learning: what is captured of a session, corrections, proposals, consolidation and replay."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, field

from worldmodel.ipc.request import Done, Request

Name = Annotated[str, Meta(max_length=500)]
Text = Annotated[str, Meta(max_length=20_000)]


class Moment(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The body of a captured event. All its text is redacted and bounded."""

    key: str = ""
    """The same whether it came from a hook, the spool or a transcript."""
    root: str = ""
    """The checkout."""
    arrived: float = 0.0
    """When it was stored, if that was not as it happened. Its retention counts from here."""


class Said(Moment, frozen=True, kw_only=True):
    """A `prompt` or a `reply`."""

    text: str
    echo: bool = False
    """It mostly repeated what we had said."""
    transcript: str = ""


class Did(Moment, frozen=True, kw_only=True):
    """A `call` that ran a command or changed files."""

    command: str = ""
    folder: str = ""
    """Where, from the root."""
    changed: tuple[str, ...] = ()
    error: str = ""
    """The line that says why it failed."""
    committed: bool = False


class TestResult(Struct, frozen=True, omit_defaults=True):
    name: Name
    passed: bool
    file: Name = ""
    error: Text = ""


class TestRun(Moment, frozen=True, kw_only=True):
    """A `test` event."""

    command: str = ""
    passed: bool
    results: tuple[TestResult, ...] = ()
    """Failures first. A quiet runner names nothing else."""
    changed: tuple[str, ...] = ()
    """What the session edited since its previous run."""


class RecordEvent(Request[Done], frozen=True):
    """Report what happened, from a runtime that has no hooks. `description` is the prompt, the reply, the command or
    a note; `entities` are the files changed; `evidence` is a command's output."""

    event_type: Annotated[str, Meta(max_length=100, description="prompt, reply, command, file_edit or any other")]
    description: Text
    session_id: Name = ""
    entities: Annotated[tuple[Name, ...], Meta(max_length=200)] = ()
    reasoning: Text = ""
    evidence: Text | dict[str, Any] = ""
    success: bool = True


class RecordTestOutcome(Request[Done], frozen=True):
    """Report a run of tests, from a runtime that has no hooks."""

    test_results: Annotated[tuple[TestResult, ...], Meta(min_length=1, max_length=10_000)]
    session_id: Name = ""
    command: Text = ""


class TranscriptLine(Struct, frozen=True):
    line: int
    role: Literal["user", "agent", "tool"]
    text: str


class TranscriptRange(Struct, frozen=True):
    session_id: str
    lines: list[TranscriptLine]
    truncated: bool


class RecallTranscriptRange(Request[TranscriptRange], frozen=True):
    """Read the redacted transcript behind a fact of kind turn, given its id as `turn`, or lines of a session's."""

    turn: Name = ""
    session_id: Name = ""
    line_start: Annotated[int, Meta(ge=0)] = 1
    line_end: Annotated[int, Meta(ge=0)] = 0


ProposalStatus = Literal["waiting", "advisory", "accepted", "rejected"]


class Proposal(Struct, frozen=True, omit_defaults=True):
    id: str
    """The constraint's."""
    status: ProposalStatus
    """`waiting` has passed the critics, and becomes `advisory` in an idle window."""
    text: str
    how: str
    author: str
    reason: str = ""
    evidence: tuple[str, ...] = ()


class ProposalList(Struct, frozen=True):
    proposals: list[Proposal]


class RecordCorrection(Request[ProposalList], frozen=True):
    """When the user corrects a command or code of yours, propose a rule against repeating it. Give the text before and
    after, and `file_path` for code."""

    before: str
    after: str
    file_path: str = ""
    reasoning: str = ""


class Example(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A command, or a file with what is written to it."""

    command: Text = ""
    file_path: Name = ""
    content: Text = ""
    change_type: Literal["write", "delete", "read"] = "write"
    tool: Annotated[str, Meta(max_length=500, description="an MCP tool, as server/name")] = ""


Examples = Annotated[tuple[Example, ...], Meta(max_length=20)]


class ProposeConstraint(Request[ProposalList], frozen=True):
    """Propose a constraint, with calls that it must stop and calls that it must spare. It is tested, and then only
    warns until the user accepts it. `declaration` has the keys of a constraint fence; without it `rule` is compiled."""

    rule: Annotated[str, Meta(max_length=2000)]
    declaration: dict[str, Any] = field(default_factory=dict)
    examples: Examples = ()
    counter_examples: Examples = ()


class ListProposals(Request[ProposalList], frozen=True):
    """The constraints that agents and workers have proposed, newest first."""


class ReviewProposal(Request[Done], frozen=True):
    """Make a proposal the user's own constraint, or turn it down for good."""

    id: Name
    accept: bool


class Association(Struct, frozen=True, omit_defaults=True):
    source: Name
    relation: Name
    target: Name
    reason: Name = ""


class Associated(Struct, frozen=True):
    linked: int
    quarantined: list[str]
    """Why each of the others was set aside."""


class ProposeAssociations(Request[Associated], frozen=True):
    """Propose causal or loose links between facts, by id. Malformed ones are set aside with a reason."""

    associations: Annotated[tuple[Association, ...], Meta(max_length=100)]


class Reflection(Struct, omit_defaults=True):
    """What one consolidation added. It is also the body of a `consolidation` event."""

    turns: int = 0
    lessons: int = 0
    disputed_lessons: int = 0
    bug_fixes: int = 0
    handoffs: int = 0
    candidates: int = 0
    summaries: int = 0
    associations: int = 0
    constraints: int = 0


class Reflect(Request[Reflection], frozen=True):
    """Consolidate now, and return when that is done."""

    trigger: Literal["reflect", "on_commit"] = "reflect"


class Progress(Struct, frozen=True):
    """How far a transcript has been read."""

    size: int = 0
    offset: int = 0
    """Where its last turn began, which may not have been over."""
    line: int = 1


class Progresses(Struct, frozen=True):
    by_path: dict[str, Progress]
    redact_contacts: bool


class GetImportProgress(Request[Progresses], frozen=True):
    """How far each transcript has been imported."""


class Batch(Struct, frozen=True):
    root: str
    rows: Raw
    """A JSON list of captured events, which only SQLite reads."""
    progress: dict[str, Progress]


class Added(Struct, frozen=True):
    events: dict[str, int]
    """Those that were new, by the root of their project."""


class AddHistory(Request[Added], frozen=True):
    """Store events that were read from transcripts, each once, together with how far the reading got."""

    batches: list[Batch]
    last: bool = False
    """Learn from all that was imported before returning."""


class WouldStop(Struct, frozen=True):
    constraint: str
    rule: str
    decision: str
    calls: int
    sessions: int
    examples: list[str]


class Repeated(Struct, frozen=True):
    text: str
    times: int
    sessions: int
    enforced: bool


class Replayed(Struct, frozen=True):
    calls: int
    prompts: int
    sessions: int
    stopped: list[WouldStop]
    corrections: list[Repeated]
    """Most repeated first."""


class Replay(Request[Replayed], frozen=True):
    """What today's constraints would have stopped in this project's history, and the corrections in it."""
