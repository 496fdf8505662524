"""Tasks for a language model. Only these declarations load with the daemon, and no hook leads to them."""

from typing import TYPE_CHECKING

from worldmodel.config import section
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import load
from worldmodel.daemon.table import operation, prompt
from worldmodel.ipc.messages import models as m
from worldmodel.ipc.request import Done

if TYPE_CHECKING:
    from worldmodel.workers.models import Models

section("models", m.ModelSettings)


async def _models(context: Context) -> "Models":
    kind: type[Models] = (await load("worldmodel.workers.models")).Models
    return context.daemon.service(kind)


@operation()
async def ask_model(context: Context, request: m.AskModel) -> m.Findings:
    return await (await _models(context)).ask(context, request)


@operation(tools="models", additive=True)
async def submit_answer(context: Context, request: m.SubmitAnswer) -> m.Findings:
    return await (await _models(context)).submit(context, request)


@operation(tools="models", read_only=True)
async def list_drafts(context: Context, request: m.ListDrafts) -> m.ModelDrafts:
    return m.ModelDrafts(await (await _models(context)).drafts.waiting(context))


@operation()
async def review_draft(context: Context, request: m.ReviewDraft) -> Done:
    return Done(await (await _models(context)).drafts.review(context, request.id.strip().lower(), adopt=request.adopt))


@operation(read_only=True)
async def get_model_status(context: Context, request: m.GetModelStatus) -> m.ModelStatus:
    return await (await _models(context)).gateway.status(request.limit)


async def _brief(context: Context, task: m.TaskName, **subject: str) -> str:
    return await (await _models(context)).brief(context, task, subject)


@prompt
async def draw_from_session(context: Context, session: str = "") -> str:
    """Draw facts, lessons and causal links from a session, by default the latest."""
    return await _brief(context, "session", session=session)


@prompt
async def judge_contradictions(context: Context) -> str:
    """Judge the pairs of facts that seem to contradict each other."""
    return await _brief(context, "contradictions")


@prompt
async def name_branches(context: Context) -> str:
    """Group the facts that have no tag into named branches of the memory tree."""
    return await _brief(context, "branches")


@prompt
async def check_answer(context: Context, text: str) -> str:
    """Check an answer against the facts whose ids it cites."""
    return await _brief(context, "check", text=text)


@prompt
async def formalize(context: Context, world: str, text: str) -> str:
    """Turn English into a world's operators, rules and goal."""
    return await _brief(context, "formalize", world=world, text=text)


@prompt
async def propose_causes(context: Context, world: str) -> str:
    """Propose rules that explain the steps which a world failed to predict."""
    return await _brief(context, "causes", world=world)


@prompt
async def solve(context: Context, world: str, text: str) -> str:
    """Plan for a goal given in English, under the vetoes."""
    return await _brief(context, "solve", world=world, text=text)
