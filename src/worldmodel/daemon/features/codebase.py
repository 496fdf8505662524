"""Questions about the code: what exists, and what a change will touch."""

import os

from worldmodel.codebase.reports import Impact, IndexReport, SymbolReport
from worldmodel.daemon.context import Context
from worldmodel.daemon.table import operation, reaction
from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.guard.canary import CANARY_SESSION
from worldmodel.ipc.messages.codebase import (
    FindSymbol,
    GetCoEditSuggestions,
    GetIndexProgress,
    Partners,
    Progress,
    SeedProject,
    SimulateChange,
)
from worldmodel.runtimes.hooks import PromptSubmitted, SessionStarted
from worldmodel.runtimes.payload import absolute
from worldmodel.text import one_line
from worldmodel.workers.codebase.indexer import Indexer

PROGRESS_SECONDS = 0.2


def project_path(context: Context, written: str) -> str:
    """A path from the worktree's root. One that is relative may start there or in the working folder."""
    root = context.checkout.root
    if not written.strip() or not written.isprintable():
        raise UserError("Give the path of a file in this project.")
    places = [os.path.realpath(absolute(written, folder)) for folder in (context.cwd, root)]
    path = next(filter(os.path.exists, places), places[0])
    if not is_within(path, root):
        raise UserError(f"{one_line(written, 200)} is outside this project, which is {root}.")
    if os.path.isdir(path):
        raise UserError(f"{one_line(written, 200)} is a folder. Give a file.")
    return os.path.relpath(path, root)


@reaction()
async def expect_project(context: Context, hook: SessionStarted) -> None:
    if hook.session != CANARY_SESSION:
        context.daemon.service(Indexer).known(context.checkout)


@reaction()
async def look_again(context: Context, hook: PromptSubmitted) -> None:
    """The user may have changed anything since the last turn."""
    if worktree := context.daemon.service(Indexer).known(context.checkout):
        worktree.suspect([""])


@operation(tools="default", read_only=True)
async def find_symbol(context: Context, request: FindSymbol) -> SymbolReport:
    indexer = context.daemon.service(Indexer)
    if reason := indexer.refusal(context.checkout):
        return SymbolReport("unknown", reason)
    return await (await indexer.open(context.checkout)).find_symbol(request.name)


@operation(tools="default", read_only=True)
async def simulate_change(context: Context, request: SimulateChange) -> Impact:
    path = project_path(context, request.file_path) if request.file_path or not request.symbol else ""
    worktree = await context.daemon.service(Indexer).open(context.checkout)
    return await worktree.impact(path, request.symbol, request.limit)


@operation(tools="code", read_only=True)
async def get_co_edit_suggestions(context: Context, request: GetCoEditSuggestions) -> Partners:
    path = project_path(context, request.file_path)
    past = await (await context.daemon.service(Indexer).open(context.checkout)).past(path, request.limit)
    return Partners(path, past.partners, past.note)


@operation(tools="code", read_only=True)
async def seed_project(context: Context, request: SeedProject) -> IndexReport:
    worktree = await context.daemon.service(Indexer).open(context.checkout)
    if request.force:
        worktree.start_afresh()
    return await worktree.seed()


@operation(read_only=True)
async def get_index_progress(context: Context, request: GetIndexProgress) -> Progress:
    worktree = await context.daemon.service(Indexer).open(context.checkout)
    if request.force:
        worktree.start_afresh()
    finished = await worktree.rests_within(PROGRESS_SECONDS)
    return Progress(*worktree.progress, finished)
