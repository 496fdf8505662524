"""Verifiers: a command that tests a fact, and Lean."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from worldmodel.ipc.request import Done, Request

Seconds = Annotated[float, Meta(gt=0, le=3600)]
Result = Literal["supported", "refuted", "unknown"]
Faithfulness = Literal["unreviewed", "faithful", "unfaithful"]


class LeanSettings(Struct, frozen=True):
    program: str = "lean"
    """A name on PATH, or a path."""
    agents: bool = False
    """Let agents call `prove_file`. A Lean file can run any code."""
    timeout_seconds: Seconds = 120
    """For each run of Lean."""


class Verifier(Struct, frozen=True, kw_only=True):
    fact: str
    command: str
    root: str
    path: str
    """The user's PATH when they declared it."""
    refuting_codes: tuple[int, ...]
    seconds: float
    result: Result = "unknown"
    detail: str = ""
    ran_at: float = 0.0
    code: str = ""
    """A digest of the anchored code that it last ran on."""


class Verifiers(Struct, frozen=True):
    verifiers: list[Verifier]


class AddVerifier(Request[Verifiers], frozen=True):
    """Declare a shell command that exits 0 if a fact holds. It runs now, and whenever the fact's code changes."""

    fact: str
    command: Annotated[str, Meta(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=2000)]
    path: str = ""
    refuting_codes: tuple[Annotated[int, Meta(ge=1, le=125)], ...] = (1,)
    seconds: Seconds = 120


class RunVerifiers(Request[Verifiers], frozen=True):
    """Run one fact's verifier, or all of the project's."""

    fact: str = ""


class ListVerifiers(Request[Verifiers], frozen=True):
    """The declared commands and their latest results."""


class RemoveVerifier(Request[Done], frozen=True):
    """Stop running a fact's command, and withdraw its result."""

    fact: str


class Theorem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What it is meant to say, whether it says that, and whether it is proved are three things."""

    file: str
    name: str
    line: int
    statement: str
    informal: str = ""
    """Its doc comment."""
    review: Faithfulness
    status: Literal["proved", "unknown"]
    reason: str = ""
    goals: tuple[str, ...] = ()
    """Those left open."""
    found: tuple[str, ...] = ()
    """Tactics, one for each `sorry`, with which it is proved."""
    suggestions: tuple[str, ...] = ()
    meaning: str = ""
    """A digest of its statement and of the file's definitions that this uses."""
    fact: str = ""
    """The fact that the user says it states, or with `negates` states the opposite of."""
    negates: bool = False


class Diagnostic(Struct, frozen=True):
    line: int
    severity: str
    message: str


class Proof(Struct, frozen=True):
    proved: bool
    """The file has theorems, all are proved, and it has no problem."""
    theorems: list[Theorem]
    diagnostics: list[Diagnostic] = []
    problems: list[str] = []


class ProveFile(Request[Proof], frozen=True):
    """Check a Lean 4 file. `search` tries tactics in place of each `sorry`, and with `suggest` library lemmas too."""

    file_path: Annotated[str, Meta(pattern=r"^[^\x00]+$", max_length=4096)]
    search: bool = False
    suggest: bool = True
    path: str = ""
    """Where to look for Lean. It is ignored unless the user calls."""


class Theorems(Struct, frozen=True):
    theorems: list[Theorem]


class ListTheorems(Request[Theorems], frozen=True):
    """This project's theorems, as they were when their files were last checked."""


class ReviewTheorem(Request[Theorems], frozen=True):
    """Say whether a theorem states what it is meant to. A faithful, proved one supports `fact`, or refutes it."""

    name: str
    review: Faithfulness
    fact: str = ""
    negates: bool = False
