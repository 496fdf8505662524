"""Operations on the named worlds of a project."""

from typing import Annotated, Generic

from msgspec import Meta, Struct

from worldmodel.belief.calibration import Calibration
from worldmodel.belief.odds import Probability
from worldmodel.ipc.request import Done, R, Request
from worldmodel.world.definition import Definition, Step
from worldmodel.world.reports import (
    AgentModel,
    Alternative,
    Change,
    Experience,
    Gap,
    Knowledge,
    MinedRule,
    Plan,
    Policy,
    Review,
    Ruling,
    Shift,
)
from worldmodel.world.strips.sources import Format

Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,63}$")]
Word = Annotated[str, Meta(max_length=2000)]
Lines = Annotated[tuple[Word, ...], Meta(max_length=1000)]
Seconds = Annotated[float, Meta(gt=0, le=600)]


class OnWorld(Request[R], Generic[R], frozen=True):
    world: Name


class WorldSummary(Struct, frozen=True, omit_defaults=True):
    entities: int
    tick: int
    rules: list[str] = []
    operators: list[str] = []
    forbidden: list[str] = []
    warnings: list[str] = []


class SaveWorld(OnWorld[WorldSummary], frozen=True):
    """Save a model on which to work out a risky multi-step change before making it. TOML:
    goal=[COND]; relations=["a label b"]; [types] child="parent"; [entities] id={type="t", prop=value};
    [operators.NAME] parameters={x="type"}, when=[COND], then=[EFFECT], command="shell ?x", irreversible,
    outcomes.NAME={probability, then}; [rules.NAME] when, then, priority, probability, each_tick;
    [forbidden.NAME] when, severity="advisory|strong|inviolable", reason.
    COND: "?x is type", "?x label ?y", "?x.prop", "?x.prop >= 2", "?x != ?y", "?x.prop unchanged for 3",
    "?x.prop changed within 2", "not COND". EFFECT: "?x.prop = v" (or +=, -=), "?x label ?y", "not ?x label ?y",
    "unset ?x.prop", "create id is type", "delete ?x". `merge` adds to the saved world; `restart` clears its history."""

    text: str
    format: Format = "toml"
    merge: bool = False
    restart: bool = False


class SaveCodebaseWorld(OnWorld[WorldSummary], frozen=True):
    """Make or refresh a world of this project's files: entities named by path, of type `module` or `test`, with
    `?a imports ?b`. Its operators `change` and `remove` mark dependants `affected` and `broken`."""

    restart: bool = False


class WorldEntry(Struct, frozen=True):
    name: str
    changed_at: float
    by_user: bool


class WorldList(Struct, frozen=True):
    worlds: list[WorldEntry]


class ListWorlds(Request[WorldList], frozen=True):
    """List this project's worlds."""


class WorldView(Struct, frozen=True):
    laws: Definition
    """Without its entities and relations."""
    state: list[str]
    history: list[Step]
    """The latest steps."""
    steps: int


class GetWorld(OnWorld[WorldView], frozen=True):
    """Show a world's laws, its history and its present state; with `since`, only what changed after that step."""

    since: Annotated[int, Meta(ge=0)] | None = None


class RemoveWorld(OnWorld[Done], frozen=True):
    """Delete a world."""


class AskWorld(OnWorld[Knowledge], frozen=True):
    """Do these conditions hold now? Yes, no or unknown, with the matches for any ?variables."""

    conditions: Annotated[tuple[Word, ...], Meta(min_length=1)]


class Outcomes(Struct, frozen=True):
    outcomes: list[Change]


class PredictStep(OnWorld[Outcomes], frozen=True):
    """The possible results of a call such as "deploy api", with probabilities; with `seed`, one drawn at random."""

    call: Word
    seed: int | None = None


class TakeStep(OnWorld[Change], frozen=True):
    """Move the model on by a call ("wait" passes a tick), or with no call edit it by `effects`. Runs no command."""

    call: Word = ""
    effects: Lines = ()
    seed: int | None = None


class Reported(Struct, frozen=True):
    change: Change
    as_predicted: bool


class ReportStep(OnWorld[Reported], frozen=True):
    """Record a step that really happened. `observed`: effects that state what you then saw. `bad`: it did harm."""

    call: Annotated[str, Meta(min_length=1, max_length=2000)]
    observed: Lines = ()
    outcome: Word = ""
    actor: Word = ""
    bad: bool = False


class FindPlan(OnWorld[Plan], frozen=True):
    """Find steps that reach a goal (by default the world's), avoiding forbidden states and forbidden commands."""

    goal: Lines = ()
    optimal: bool = False
    seconds: Seconds = 20


class FindPolicy(OnWorld[Policy], frozen=True):
    """For uncertain outcomes: the best chance of reaching a goal, and what to do in each situation."""

    goal: Lines = ()
    seconds: Seconds = 20


class CheckPlan(OnWorld[Review], frozen=True):
    """Dry-run your own steps: what they change, and which rule vetoes which step."""

    steps: Lines
    goal: Lines = ()


class WhatIf(OnWorld[Alternative], frozen=True):
    """How the present would differ had step number `step` been `call`, or had the effects `start` held at first."""

    step: int = 0
    call: Word = ""
    start: Lines = ()


class Causes(Struct, frozen=True, omit_defaults=True):
    edges: list[tuple[str, str]]
    affects: list[str] | None = None
    independent: bool | None = None
    back_door_sets: list[list[str]] | None = None


class AskCauses(OnWorld[Causes], frozen=True):
    """The causal graph of the rules, over property and relation names. With `cause`, what it affects; with `effect`
    too, whether they are independent `given` others, and what to adjust for. `do` sets variables from outside."""

    cause: Word = ""
    effect: Word = ""
    given: Lines = ()
    do: Lines = ()


class Learned(Struct, frozen=True):
    rules: list[MinedRule]
    objections: dict[str, str]
    """By rule. Those with none were adopted, if that was asked."""


class LearnWorldRules(OnWorld[Learned], frozen=True):
    """Find rules that explain the reported steps. With `adopt`, add those that the critics pass."""

    min_support: Annotated[int, Meta(ge=1)] = 2
    min_confidence: Probability = 0.9
    adopt: bool = False


class RecordEpisode(OnWorld[Done], frozen=True):
    """Record an attempt at a goal. A success that is new in kind is kept as a skill."""

    goal: Lines
    steps: Lines
    succeeded: bool
    name: Word = ""


class RecallEpisodes(OnWorld[Experience], frozen=True):
    """Skills and past attempts for goals like this one."""

    goal: Lines = ()


class RecordClaim(OnWorld[Done], frozen=True):
    """Record that another agent says a condition holds, or does not. It is weighed by that agent's record."""

    agent: Name
    statement: Word
    holds: bool = True
    confidence: Probability = 1.0


class GapMap(Struct, frozen=True, omit_defaults=True):
    gaps: list[Gap]
    calibration: Calibration | None = None
    agents: list[AgentModel] = []
    history: list[Shift] = []


class FindGaps(Request[GapMap], frozen=True):
    """What is not known: disputed, stale and unverified facts in memory, and a world's untested and uncertain parts."""

    world: Name | None = None


class Rulings(Struct, frozen=True):
    rulings: list[Ruling]


class ChooseGoal(OnWorld[Rulings], frozen=True):
    """Choose among the user's goals, upkeep, and goals that would close a gap. Each is a list of conditions."""

    goals: Annotated[tuple[Lines, ...], Meta(max_length=20)] = ()
    upkeep: Annotated[tuple[Lines, ...], Meta(max_length=20)] = ()
    seconds: Seconds = 20


class Exported(Struct, frozen=True):
    text: str


class ExportWorld(OnWorld[Exported], frozen=True):
    """A world with its log, as JSON that `SaveWorld` reads."""


class AllowState(OnWorld[Done], frozen=True):
    """Let plans pass through a strong forbidden state for a time. No time ends the override."""

    rule: Word
    seconds: Annotated[float, Meta(ge=0)] = 3600


class WorldChange(Struct, frozen=True):
    at: float
    author: str
    change: str
    detail: str


class WorldChanges(Struct, frozen=True):
    changes: list[WorldChange]


class GetWorldHistory(OnWorld[WorldChanges], frozen=True):
    """Who changed a world, when and how."""
