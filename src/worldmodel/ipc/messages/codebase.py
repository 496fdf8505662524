"""The code index, history, predictions and review comments."""

from typing import Annotated

from msgspec import Meta, Struct

from worldmodel.belief.calibration import Calibration
from worldmodel.codebase.reports import Bug, Chance, Impact, IndexReport, Ranked, SymbolReport
from worldmodel.ipc.messages.guard import Entry
from worldmodel.ipc.messages.learning import Proposal
from worldmodel.ipc.messages.memory import FactView
from worldmodel.ipc.request import Done, Request

Name = Annotated[str, Meta(max_length=500)]
FilePath = Annotated[str, Meta(max_length=4096)]
Limit = Annotated[int, Meta(ge=1, le=100)]


class FindSymbol(Request[SymbolReport], frozen=True):
    """Does this project define a name (bare or dotted) or route? yes, with place and signature; no; or unknown."""

    name: Name


class SimulateChange(Request[Impact], frozen=True):
    """What changing a file or symbol touches: dependants, files that usually change with it, tests at risk."""

    file_path: FilePath = ""
    symbol: Name = ""
    change_description: str = ""
    limit: Limit = 10


class SeedProject(Request[IndexReport], frozen=True):
    """Index this project's code and history now, and report what was skipped. force starts afresh."""

    force: bool = False


class Progress(Struct, frozen=True):
    done: int
    total: int
    finished: bool


class GetIndexProgress(Request[Progress], frozen=True):
    """Start indexing, wait a moment, and say how far it has got. force starts afresh."""

    force: bool = False


class Partners(Struct, frozen=True):
    file: str
    suggestions: list[Ranked]
    note: str


class GetCoEditSuggestions(Request[Partners], frozen=True):
    """The files that git shows to change together with this one."""

    file_path: FilePath
    limit: Limit = 5


class Bugs(Struct, frozen=True):
    file: str
    bugs: list[Bug]
    note: str


class GetRelatedBugs(Request[Bugs], frozen=True):
    """Bugs fixed in a file, from git and memory: those most like the change first, then the newest."""

    file_path: FilePath
    change_description: Annotated[str, Meta(max_length=10_000)] = ""
    limit: Limit = 10


class ActionContext(Struct, frozen=True, kw_only=True):
    file: str
    constraints: list[Entry]
    decisions: list[FactView]
    facts: list[FactView]
    bugs: list[Bug]
    partners: list[Ranked]
    note: str


class GetContextForAction(Request[ActionContext], frozen=True):
    """Before editing a file: its rules, decisions, past bugs and partner files."""

    file_path: FilePath
    action_type: str = "edit"


class Regression(Struct, frozen=True):
    file: str
    probability: float
    """That the next test run fails."""
    reasons: list[str]
    bugs: list[Bug]
    calibration: Calibration


class PredictRegression(Request[Regression], frozen=True):
    """The chance that tests fail after a file is changed, and how well such predictions have held here."""

    file_path: FilePath
    change_description: Annotated[str, Meta(max_length=10_000)] = ""


class Failures(Struct, frozen=True):
    tests: list[Chance]
    calibration: Calibration


class PredictTestFailures(Request[Failures], frozen=True):
    """The test files most likely to fail after these files are changed, and how well such predictions have held."""

    file_paths: Annotated[list[FilePath], Meta(min_length=1, max_length=100)]
    limit: Limit = 10


class Calibrations(Struct, frozen=True):
    regressions: Calibration
    test_failures: Calibration


class GetCalibration(Request[Calibrations], frozen=True):
    """How this project's predictions compare with what then happened."""


class Reviews(Struct, frozen=True):
    repository: str
    comments: int
    untrusted: int
    """Comments of bots and strangers, which are not read."""
    proposals: list[Proposal]
    note: str


class IngestPrReviews(Request[Reviews], frozen=True):
    """Read the latest count review comments through gh, and propose the rules in them. repo defaults to origin."""

    repo: Name = ""
    count: Annotated[int, Meta(ge=1, le=5000)] = 300


class PromoteConstraint(Request[Done], frozen=True):
    """Copy a constraint to other projects (by name, id or path) as a proposal. Only the user may name none, for all."""

    constraint_id: Name
    target_projects: Annotated[tuple[FilePath, ...], Meta(max_length=100)] = ()
