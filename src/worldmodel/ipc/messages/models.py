"""Work for a language model: the user's configured one, or their own agent."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from worldmodel.ipc.messages.learning import Proposal
from worldmodel.ipc.request import Done, Request
from worldmodel.world.definition import Definition
from worldmodel.world.reports import Plan

CONFIDENCE_CAP = 0.7

TaskName = Literal["advice", "session", "contradictions", "branches", "check", "formalize", "causes", "image", "solve"]


class ModelSettings(Struct, frozen=True):
    provider: Literal["", "anthropic", "openai"] = ""
    """`openai` is any endpoint of that protocol. With none, no model is ever called."""
    model: str = ""
    base_url: str = ""
    """By default the provider's own."""
    api_key_file: str = ""
    api_key_env: str = ""
    """The name of a variable in the daemon's environment. No other is read."""
    daily_tokens: Annotated[int, Meta(ge=0)] = 200_000
    """The most in any 24 hours, over all projects."""
    max_output_tokens: Annotated[int, Meta(ge=1)] = 4000
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 120
    attempts: Annotated[int, Meta(ge=1, le=10)] = 3
    """How often the model is asked, when its answer is malformed or refused, or its server is busy."""
    tune_prompts: bool = False
    """Spend tokens in an idle window, once for each model, to find the wording that it reads goals best with."""


class Subject(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a task is about. Each task reads only some of these."""

    text: Annotated[str, Meta(max_length=20_000)] = ""
    world: Annotated[str, Meta(pattern=r"^(\w[\w.-]{0,63})?$")] = ""
    session: Annotated[str, Meta(max_length=500)] = ""
    facts: Annotated[tuple[str, ...], Meta(max_length=50)] = ()


class WorldAddition(Struct, frozen=True, tag="world"):
    world: str
    definition: Definition


class Branch(Struct, frozen=True, tag="branch"):
    name: str
    facts: tuple[str, ...]


class Judgement(Struct, frozen=True, tag="judgement"):
    facts: tuple[str, str]
    verdict: Literal["both_hold", "first_holds", "second_holds"]
    reason: str


class ModelDraft(Struct, frozen=True):
    """A change that has passed the validators, and has no effect until the user adopts it."""

    id: str
    author: str
    change: WorldAddition | Branch | Judgement
    confidence: float = CONFIDENCE_CAP


class CandidateFact(Struct, frozen=True):
    id: str
    text: str


class CheckedClaim(Struct, frozen=True):
    claim: str
    verdict: Literal["supported", "contradicted", "unknown"]
    fact: str = ""
    confidence: float = 0.0


class Solution(Struct, frozen=True):
    goal: tuple[str, ...]
    """What the English was taken to mean."""
    plan: Plan
    explanation: str = ""
    """In the model's words, which nothing checks."""


class Findings(Struct, omit_defaults=True):
    """What the validators made of an answer."""

    proposals: list[Proposal] = []
    candidates: list[CandidateFact] = []
    links: int = 0
    drafts: list[ModelDraft] = []
    claims: list[CheckedClaim] = []
    solution: Solution | None = None
    objections: list[str] = []


class AskModel(Request[Findings], frozen=True):
    """Give a task to the configured model, and its answer to the validators. `image` is an absolute path."""

    task: TaskName
    subject: Subject = Subject()
    image: str = ""


class SubmitAnswer(Request[Findings], frozen=True):
    """Hand in your answer to one of worldmodel's prompts. It is validated, and what passes waits for the user."""

    task: TaskName
    answer: dict[str, Any]
    subject: Subject = Subject()


class ModelDrafts(Struct, frozen=True):
    drafts: list[ModelDraft]


class ListDrafts(Request[ModelDrafts], frozen=True):
    """The changes that models have proposed to worlds, branches and contradictions."""


class ReviewDraft(Request[Done], frozen=True):
    """Make a model's draft take effect, or discard it."""

    id: str
    adopt: bool


class ModelCall(Struct, frozen=True):
    at: float
    task: str
    model: str
    prompt_hash: str
    tokens: int
    outcome: str


class ModelStatus(Struct, frozen=True):
    provider: str
    model: str
    tokens_used: int
    daily_tokens: int
    prompt_variant: str
    calls: list[ModelCall]
    """The latest, oldest first."""


class GetModelStatus(Request[ModelStatus], frozen=True):
    """The configured model, the tokens of the last 24 hours, and the audit of requests."""

    limit: Annotated[int, Meta(ge=0, le=10_000)] = 20
