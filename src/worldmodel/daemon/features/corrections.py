"""Tell it once: a correction holds from the next tool call."""

import anyio

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.corrections import Corrections
from worldmodel.daemon.services.delegation import Delegation
from worldmodel.daemon.services.facts import Facts
from worldmodel.daemon.table import reaction, word
from worldmodel.errors import UserError
from worldmodel.learning.capture import clean
from worldmodel.learning.echo import without_our_blocks
from worldmodel.runtimes.hooks import PromptSubmitted, Reply, SessionStarted
from worldmodel.store.actor import StoreError
from worldmodel.workers.learning import spool
from worldmodel.workers.learning.consolidation import Consolidator, LearningSettings

POSTPONED_LIMIT = 20_000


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
    corrections, lines = context.daemon.service(Corrections), []
    if heard := await corrections.read(hook.prompt):
        try:
            await context.daemon.service(Consolidator).take_spool()  # What was said earlier must not overrule this.
            lines = await corrections.apply(context, heard)
        except StoreError as error:
            lines = [await _postpone(context, hook.prompt, error)]
    lines = corrections.unannounced.pop(context.project.id, []) + lines
    return Reply(notice="\n".join(lines)) if lines else None


async def _postpone(context: Context, prompt: str, error: StoreError) -> str:
    """The consolidator takes it from the spool, and goes on trying until the store accepts it."""
    said = clean(without_our_blocks(prompt), POSTPONED_LIMIT, contacts=context.daemon.service(Facts).redacts_contacts)
    spooled = spool.Spooled(context.checkout.root, context.peer.runtime, context.session_id, prompt=said)
    try:
        await anyio.to_thread.run_sync(spool.keep, context.daemon.folder, context.now, spooled)
    except OSError:
        return f"worldmodel could not store what you said, so say it again later. {error}"
    context.daemon.service(Consolidator).trigger(context.project.id, "spool")
    return f"worldmodel has noted what you said, and will apply it as soon as it can. {error}"


@word("undo")
async def undo(context: Context, rest: str) -> str:
    """undo [CODE]: take back a rule that was learned from what you typed, by default the latest"""
    stored = context.daemon.service(Constraints).of(context.project.id).values()
    code = rest.strip(" .").lower()
    learned = [each for each in stored if each.origin.source == "correction" and code in ("", each.id)]
    if not learned:
        raise UserError("No such rule was learned here. `worldmodel constraints list` shows them all.")
    return await context.daemon.service(Corrections).unlearn(context, learned[-1])
