"""What an importer needs besides `import_facts`."""

from functools import partial

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.constraints import Constraints, new_constraint
from worldmodel.daemon.table import operation
from worldmodel.guard.constraints import Constraint, Origin
from worldmodel.ipc.messages.importing import Adoptions, FactRevisions, GetFactRevisions, ImportConstraints
from worldmodel.store import facts, journal


@operation(read_only=True)
async def get_fact_revisions(context: Context, request: GetFactRevisions) -> FactRevisions:
    project = context.project.id
    return FactRevisions(await context.daemon.store.read(lambda db: facts.revisions(db, project, request.ids)))


@operation()
async def import_constraints(context: Context, request: ImportConstraints) -> Adoptions:
    """One that the user has removed stays removed."""
    daemon, project, adoptions = context.daemon, context.project.id, Adoptions([])
    new: dict[str, Constraint] = {}
    for constraint in (new_constraint(rule, Origin("user")) for rule in request.rules):
        past = await daemon.store.read(partial(journal.history, entity_id=constraint.id))
        if constraint.id in new or any(change.project in (project, "") for change in past):
            adoptions.outcomes.append("known")
        else:
            adoptions.outcomes.append("added")
            new[constraint.id] = constraint
    if new and not request.dry_run:
        await daemon.service(Constraints).put(project, list(new.values()), context.now, context.author)
    return adoptions
