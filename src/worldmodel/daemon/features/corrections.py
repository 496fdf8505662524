"""Tell it once: a correction holds from the next tool call."""

from worldmodel.daemon.constraints import Constraints
from worldmodel.daemon.context import Context
from worldmodel.daemon.corrections import Corrections
from worldmodel.daemon.delegation import Delegation
from worldmodel.daemon.table import reaction, word
from worldmodel.errors import UserError
from worldmodel.runtimes.hooks import PromptSubmitted, Reply, SessionStarted
from worldmodel.store.actor import StoreError
from worldmodel.workers.consolidation import LearningSettings


@reaction()
async def prepare_to_listen(context: Context, hook: SessionStarted) -> None:
    language = context.daemon.service(Corrections).language
    context.afterwards.append(lambda: context.daemon.supervisor.spawn("load the compiler", language))


@reaction()
async def hear_correction(context: Context, hook: PromptSubmitted) -> Reply | None:
    if not context.daemon.config.get(LearningSettings).corrections:
        return None
    if context.daemon.service(Delegation).wrote(context, hook.prompt):
        return None
    try:
        lines = await context.daemon.service(Corrections).hear(context, hook.prompt)
    except StoreError as error:
        lines = [f"worldmodel could not store what you said. {error}"]
    return Reply(notice="\n".join(lines)) if lines else None


@word("undo")
async def undo(context: Context, rest: str) -> str:
    """undo [CODE]: take back a rule that was learned from what you typed, by default the latest"""
    stored = context.daemon.service(Constraints).of(context.project.id).values()
    code = rest.strip(" .").lower()
    learned = [each for each in stored if each.origin.source == "correction" and code in ("", each.id)]
    if not learned:
        raise UserError("No such rule was learned here. `worldmodel constraints list` shows them all.")
    return await context.daemon.service(Corrections).unlearn(context, learned[-1])
