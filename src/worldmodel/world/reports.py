"""The answers that the engine gives. Light to import, since the daemon and its clients pass these around."""

from typing import Literal

from msgspec import Struct

from worldmodel.belief.claims import Answer
from worldmodel.belief.credibility import TrackRecord
from worldmodel.guard.severity import Severity
from worldmodel.world.definition import Episode, Rule, Skill, Statements, Value

Status = Literal["solved", "vetoed", "unsolvable", "exhausted"]
Source = Literal["user", "maintenance", "curiosity"]
GapKind = Literal[
    "wrong-prediction",
    "uncertain-rule",
    "unset-property",
    "untested-rule",
    "untested-operator",
    "suspect-agent",
    "disputed-fact",
    "stale-fact",
    "unverified-fact",
]


class Change(Struct, frozen=True, omit_defaults=True):
    """What a step does, or would do. `effects` are statements that lead from the state before to the state after."""

    effects: list[str]
    rules: list[str] = []
    outcome: str = ""
    probability: float = 1.0


class Veto(Struct, frozen=True, kw_only=True, omit_defaults=True):
    rule: str
    severity: Severity
    binding: bool
    """False for advice, and for a rule that the user has overridden."""
    reason: str = ""
    step: int = 0
    """Counted from 1."""
    call: str = ""
    outcome: str = ""
    ticks_after: int = 0
    """How long after the plan's end the state comes about."""
    match: dict[str, Value] = {}

    def __str__(self) -> str:
        where = f"step {self.step} ({self.call}{', outcome ' + self.outcome if self.outcome else ''})"
        if self.ticks_after:
            where = f"tick {self.ticks_after} after the plan's end"
        who = ", ".join(f"{name} = {value}" for name, value in self.match.items())
        return (
            f"{self.rule} ({self.severity}) at {where}"
            + (f" with {who}" * bool(who))
            + (f": {self.reason}" * bool(self.reason))
        )


class Review(Struct, frozen=True, omit_defaults=True):
    verdict: Literal["allowed", "vetoed", "blocked", "misses-goal"]
    reason: str = ""
    vetoes: list[Veto] = []
    effects: list[str] = []
    """What the plan changes, as far as it can be carried out."""


class Plan(Struct, frozen=True, omit_defaults=True):
    status: Status
    reason: str = ""
    steps: list[str] = []
    """Empty unless the status is `solved`."""
    commands: list[str] = []
    """For each step, if any operator in the plan has one."""
    probability: float = 1.0
    """That each operator has its likeliest outcome, as the plan assumes."""
    vetoes: list[Veto] = []
    """Those of a solved plan are warnings."""
    refused: list[str] = []
    """The plan that the vetoes are about, when the status is `vetoed`."""


class Choice(Struct, frozen=True):
    situation: list[str]
    """How the state differs from the present."""
    call: str
    probability: float
    """Of reaching the goal from here."""


class Policy(Struct, frozen=True, omit_defaults=True):
    status: Status
    reason: str = ""
    probability: float = 0.0
    """The best chance of reaching the goal with no risk of a forbidden state."""
    expected_steps: float = 0.0
    """Until the goal is reached or lost."""
    choices: list[Choice] = []
    """The nearest situations, the present first."""


class Alternative(Struct, frozen=True, omit_defaults=True):
    differences: list[str]
    """The effects that would turn the present into what it would have been."""
    impossible: list[str] = []
    """Later steps that could then not have been taken, with why. A tick passes in the place of each."""


class MinedRule(Struct, frozen=True):
    name: str
    rule: Rule
    support: int
    """The cases in which it held."""
    contradictions: int
    confidence: float


class Knowledge(Struct, frozen=True, omit_defaults=True):
    answer: Answer
    confidence: float
    reason: str = ""
    matches: list[dict[str, Value]] = []
    """The first few."""
    count: int = 0


class AgentModel(Struct, frozen=True):
    name: str
    credibility: float
    claims: TrackRecord
    steps: TrackRecord
    """Towards its stated goal, and away from it."""
    suspect: bool


class Gap(Struct, frozen=True, omit_defaults=True):
    kind: GapKind
    subject: str
    detail: str = ""
    goal: Statements = ()
    """Conditions under which it could be found out."""

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Shift(Struct, frozen=True, omit_defaults=True):
    """How the gaps changed between two surveys."""

    tick: int
    count: int
    opened: list[str] = []
    closed: list[str] = []


class Wish(Struct, frozen=True):
    goal: Statements
    source: Source = "user"
    why: str = ""


class Ruling(Struct, frozen=True, omit_defaults=True):
    wish: Wish
    decision: Literal["pursue", "deferred", "met", "vetoed", "unsolvable", "exhausted"]
    reason: str = ""
    steps: list[str] = []


class KnownSkill(Struct, frozen=True):
    skill: Skill
    record: TrackRecord
    """How often its operators, in that order, succeeded and failed."""
    confidence: float
    works_now: bool
    """From the present, its calls can be made, reach the goal and meet no veto."""


class Experience(Struct, frozen=True):
    """The most like the goal first."""

    skills: list[KnownSkill]
    episodes: list[Episode]
