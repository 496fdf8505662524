"""The past: importing transcripts, replaying history, and opening the lines behind a turn."""

from functools import partial

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import load
from worldmodel.daemon.services.facts import Facts
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.services.proposals import SURVEYS
from worldmodel.daemon.table import operation
from worldmodel.errors import UserError
from worldmodel.ipc.messages.learning import (
    Added,
    AddHistory,
    GetImportProgress,
    Progresses,
    RecallTranscriptRange,
    Replay,
    Replayed,
    TranscriptRange,
)
from worldmodel.store import history
from worldmodel.store.sql import Sql
from worldmodel.workers.events import EventLog
from worldmodel.workers.learning.consolidation import SESSIONS, Consolidator
from worldmodel.workers.processes import in_process


@operation(read_only=True)
async def get_import_progress(context: Context, request: GetImportProgress) -> Progresses:
    context.daemon.supervisor.spawn("prepare for an import", partial(load, SESSIONS))
    by_path = await context.daemon.store.read(history.progress)
    return Progresses(by_path, context.daemon.service(Facts).redacts_contacts)


@operation()
async def add_history(context: Context, request: AddHistory) -> Added:
    daemon, consolidator = context.daemon, context.daemon.service(Consolidator)
    batches = [(daemon.projects.of(daemon.projects.checkout(batch.root)), batch) for batch in request.batches]
    wanted = [(project.id, batch) for project, batch in batches if not project.ignored]

    async def add(db: Sql) -> dict[str, int]:
        added: dict[str, int] = {}
        for project, batch in wanted:
            added[project] = added.get(project, 0) + await history.add_once(db, project, bytes(batch.rows).decode())
            await history.note_progress(db, project, batch.progress)
        return added

    await daemon.service(EventLog).flush()
    added = await daemon.store.write(add)
    for project in added:
        consolidator.stir(project)
        daemon.supervisor.spawn("learn from an import", partial(consolidator.catch_up, project, "import"))
    for project in list(consolidator.unlearned) if request.last else ():
        await consolidator.catch_up(project, "import")
    return Added({daemon.projects.by_id[project].root: count for project, count in added.items() if count})


@operation(read_only=True)
async def replay(context: Context, request: Replay) -> Replayed:
    daemon, guard, project = context.daemon, context.daemon.service(Guard), context.project.id
    await daemon.service(EventLog).flush()
    stored, surveys = [*guard.stored.of("").values(), *guard.stored.of(project).values()], await load(SURVEYS)
    site = surveys.Site(daemon.store.path, project, context.checkout.root, daemon.home)
    replayed: Replayed = await in_process(surveys.replayed, site, context.checkout, stored, guard.stored.muted(project))
    return replayed


@operation(tools="learning", read_only=True)
async def recall_transcript_range(context: Context, request: RecallTranscriptRange) -> TranscriptRange:
    """The path is one that a hook or an import gave for this project, never the caller's."""
    daemon, project, facts = context.daemon, context.project.id, context.daemon.service(Facts)
    turn = await facts.find(project, request.turn) if request.turn else None
    session = turn.session if turn else request.session_id or context.session_id
    await daemon.service(EventLog).flush()
    if not (found := await daemon.store.read(partial(history.transcript_of, project=project, session=session))):
        raise UserError("No transcript is known for that session in this project. Give the id of a turn as `turn`.")
    excerpts = await load("worldmodel.learning.excerpts")
    wanted = turn.observed_at if turn else (request.line_start, request.line_end)
    lines, truncated = await in_process(excerpts.excerpt, *found, wanted, facts.redacts_contacts)
    return TranscriptRange(session, lines, truncated)
