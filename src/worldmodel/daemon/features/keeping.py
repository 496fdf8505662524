"""Whole stores and whole projects: import, export, backup, and merging, ignoring and resetting a project."""

import os
import time
from pathlib import Path

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import load
from worldmodel.daemon.table import operation
from worldmodel.errors import UserError
from worldmodel.ipc.messages.daemon import Project
from worldmodel.ipc.messages.memory import ExportFacts, Imported, ImportFacts
from worldmodel.ipc.messages.projects import (
    BackUp,
    IgnoreProject,
    ListProjects,
    MergeProject,
    ProjectView,
    ProjectViews,
    ResetProject,
)
from worldmodel.ipc.request import Done
from worldmodel.store import fact_counts, links, schema
from worldmodel.store.checkpoints import CHECKPOINTS, back_up_checkpoints
from worldmodel.text import counted
from worldmodel.workers.codebase.anchors import Anchors
from worldmodel.workers.events import EventLog
from worldmodel.workers.memory.purging import reset
from worldmodel.workers.processes import in_process


@operation()
async def import_facts(context: Context, request: ImportFacts) -> Imported:
    bulk = context.daemon.service((await load("worldmodel.workers.memory.bulk")).Bulk)
    imported: Imported = await bulk.import_file(context.project.id, os.path.join(context.cwd, request.path))
    await context.daemon.service(Anchors).pin_imported(context)
    return imported


@operation()
async def export_facts(context: Context, request: ExportFacts) -> Done:
    export = (await load("worldmodel.workers.memory.files")).export
    path = os.path.join(context.cwd, request.path)
    count = await in_process(export, context.daemon.store.path, context.project.id, path)
    return Done(f"Exported {counted(count, 'fact')}.")


@operation()
async def back_up(context: Context, request: BackUp) -> Done:
    daemon = context.daemon
    name = time.strftime("%Y-%m-%d-%H%M%S.db")
    target = Path(context.cwd, request.path) if request.path else daemon.folder / schema.BACKUPS / name
    if request.path and target.is_dir():
        target /= name
    if request.path and target.exists():
        raise UserError(f"{target} exists already. Name a new file.")
    if request.path and not os.access(target.parent, os.W_OK):
        raise UserError(f"{target.parent} is not a folder that can be written to.")
    await daemon.service(EventLog).flush()
    await daemon.store.write(lambda db: schema.back_up(db, target), transaction=False)
    beside = target.with_name(f"{target.name}.{CHECKPOINTS}")
    await anyio.to_thread.run_sync(back_up_checkpoints, daemon.store.path.with_name(CHECKPOINTS), beside)
    return Done(str(target))


def project_named(context: Context, name: str) -> Project:
    """By id, name, remote or folder; with no name, the caller's own."""
    own = context.project
    if not name:
        return own
    folder = os.path.realpath(os.path.join(context.cwd, name))
    known = [project for project in context.daemon.projects.by_id.values() if not project.merged_into]
    found = [
        project for project in known if name in (project.id, project.name, project.remote) or project.root == folder
    ]
    if len(found) > 1:
        raise UserError(f"Several projects are called {name}. Use an id: {', '.join(each.id for each in found)}.")
    if not found and os.path.isdir(folder):
        return context.daemon.projects.of(context.daemon.projects.checkout(folder))
    if not found:
        raise UserError(f"There is no project {name!r}. `worldmodel projects` lists them.")
    return found[0]


@operation(read_only=True)
async def list_projects(context: Context, request: ListProjects) -> ProjectViews:
    own, totals = context.project, await context.daemon.store.read(fact_counts.by_project)
    known = sorted(context.daemon.projects.by_id.values(), key=lambda project: (project.name, project.root))
    return ProjectViews([ProjectView(p, totals.get(p.id, 0), p.id == own.id) for p in known if not p.merged_into])


@operation()
async def merge_project(context: Context, request: MergeProject) -> Done:
    source, target = project_named(context, request.project), context.project
    if source.id == target.id:
        raise UserError("That is this project. Run the command in the one that is to stay.")
    await context.daemon.service(EventLog).flush()
    await context.daemon.projects.merge(source, target)
    bulk = context.daemon.service((await load("worldmodel.workers.memory.bulk")).Bulk)
    repeats = await bulk.reconcile(target.id)
    pairs = await context.daemon.store.read(lambda db: links.count_contradictions(db, target.id))
    found = f" {counted(repeats, 'fact')} stood in both." if repeats else ""
    found += f" `worldmodel contradictions` lists {counted(pairs, 'contradiction')}." if pairs else ""
    return Done(f"Merged {source.name} ({source.root}) into {target.name}.{found}")


@operation()
async def ignore_project(context: Context, request: IgnoreProject) -> Done:
    project = project_named(context, request.project)
    await context.daemon.projects.save(replace(project, ignored=request.ignored))
    if request.ignored:
        return Done(f"Nothing is checked or remembered in {project.name} now. What was stored is kept.")
    return Done(f"{project.name} is checked and remembered again.")


@operation()
async def reset_project(context: Context, request: ResetProject) -> Done:
    project = project_named(context, request.project)
    await reset(context.daemon, project.id)
    return Done(f"Erased all that was stored about {project.name}.")
