"""Showing a world to a model, and trying on a copy what the model would add to it."""

from typing import TYPE_CHECKING

import anyio
import msgspec

from worldmodel.daemon.context import Context
from worldmodel.errors import UserError
from worldmodel.integrations.models.tasks.base import block, shown
from worldmodel.ipc.messages.worlds import GetWorld, WorldView
from worldmodel.redaction import redact
from worldmodel.store import worlds as rows
from worldmodel.store.sql import to_json
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported
from worldmodel.workers.worlds.service import Worlds
from worldmodel.world.definition import Definition

if TYPE_CHECKING:
    from worldmodel.integrations.models import trials
else:
    trials = Unimported("worldmodel.integrations.models.trials")

CONDITIONS = """\
A condition is one of: "?x is TYPE", "?x LABEL ?y" (a relation), "?x.prop" (it is true), "?x.prop >= 2" (also ==, !=, \
<, <=, >), "?x != ?y", "not CONDITION". A name that starts with ? is a variable, and an entity's id may stand in its \
place. A variable that only a `not` uses means "any": "not ?n.version < 2" says that none is below 2."""
EFFECTS = """\
An effect is one of: "?x.prop = VALUE" (also +=, -=), "?x LABEL ?y", "not ?x LABEL ?y", "unset ?x.prop", \
"create ID is TYPE", "delete ?x". Names have only letters, digits, _ and -."""


async def exists(context: Context, name: str) -> bool:
    if not name:
        raise UserError("Name the world.")
    return name in await context.daemon.service(Worlds).of(context.project.id)


def _written(view: WorldView) -> str:
    """Its goal is left out, since a model would copy it."""
    named = {part: items for part, items in msgspec.to_builtins(view.laws).items() if isinstance(items, dict)}
    laws = [f"{part}.{name}: {to_json(item)}" for part, items in named.items() for name, item in items.items()]
    return block("world", map(shown, [*laws, "Its present state:", *view.state]))


async def described(context: Context, name: str, *, may_be_new: bool = False) -> str:
    if not await exists(context, name) and may_be_new:
        return block("world", ["It is empty so far."])
    view = await context.daemon.service(Worlds).read(context, GetWorld(name))
    return await anyio.to_thread.run_sync(_written, view)


async def _snapshot(context: Context, name: str) -> bytes | None:
    if not await exists(context, name):
        return None
    row = await context.daemon.service(Worlds).find(context, name)
    if found := await context.daemon.store.read(lambda db: rows.snapshot(db, row)):
        return found
    raise UserError(f"{name} has just changed. Try again.")


async def surprises(context: Context, name: str) -> list[str]:
    return await in_process(trials.surprises, await _snapshot(context, name))


async def vet(context: Context, name: str, addition: Definition, *, must_explain: bool = False) -> None:
    """Raises `UserError` with the critics' objections."""
    if redact(text := to_json(addition)) != text:
        raise UserError("That would store a secret. Name it with a variable such as $TOKEN instead.")
    if objection := await in_process(trials.objection, await _snapshot(context, name), addition, must_explain):
        raise UserError(objection)
