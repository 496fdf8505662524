"""Changes that a model proposed and the validators passed. Only the user can make one take effect."""

import msgspec
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.features.review import resolve_contradiction
from worldmodel.daemon.features.worlds import save_world
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.ids import derived_id
from worldmodel.integrations.models import worlds
from worldmodel.ipc.messages.memory import ResolveContradiction, StrategyName
from worldmodel.ipc.messages.models import Branch, Judgement, ModelDraft, WorldAddition
from worldmodel.ipc.messages.worlds import SaveWorld
from worldmodel.memory.facts import USER
from worldmodel.store import models as rows
from worldmodel.store.sql import to_json
from worldmodel.text import counted

MAX_DRAFTS = 100
_STRATEGIES: dict[str, StrategyName] = {
    "both_hold": "keep_both",
    "first_holds": "supersede_b",
    "second_holds": "supersede_a",
}


class Drafts:
    def __init__(self, daemon: Daemon) -> None:
        self._store, self._facts = daemon.store, daemon.service(Facts)

    async def file(self, context: Context, change: WorldAddition | Branch | Judgement) -> ModelDraft:
        """A new judgement of a pair takes the place of the old."""
        identity = sorted(change.facts) if isinstance(change, Judgement) else change
        draft = ModelDraft(derived_id(to_json(identity))[:8], context.author, change)
        await self._store.write(lambda db: rows.save_draft(db, context.project.id, draft, MAX_DRAFTS))
        return draft

    async def waiting(self, context: Context) -> list[ModelDraft]:
        """Not those about a fact that has been forgotten."""
        drafts = await self._store.read(lambda db: rows.drafts(db, context.project.id))
        about = {draft.id: set(getattr(draft.change, "facts", ())) for draft in drafts}
        known = await self._facts.get(context.project.id, list(set().union(*about.values())))
        return [draft for draft in drafts if about[draft.id] <= known.keys()]

    async def review(self, context: Context, id: str, *, adopt: bool) -> str:
        if not (draft := next((each for each in await self.waiting(context) if each.id == id), None)):
            raise UserError(f"There is no draft {id[:40]!r} here. `worldmodel model drafts` lists them.")
        said = await self._adopt(context, draft.change) if adopt else "Discarded."
        await self._store.write(lambda db: rows.remove_draft(db, context.project.id, id))
        return said

    async def _adopt(self, context: Context, change: WorldAddition | Branch | Judgement) -> str:
        match change:
            case WorldAddition(world, definition):
                await worlds.vet(context, world, definition)  # The world may have changed since.
                text = msgspec.json.encode(definition).decode()
                await save_world(context, SaveWorld(world, text, "json", merge=True))
                return f"Added to {world}."
            case Branch(name, ids):
                for id_ in ids:
                    await self._facts.change(
                        context.project.id, id_, lambda f: replace(f, tags=f.tags or (name,)), "tagged", USER
                    )
                return f"Put {counted(len(ids), 'fact')} under {name}."
            case Judgement((first, second), verdict, reason):
                request = ResolveContradiction(first, second, _STRATEGIES[verdict], reason)
                winner = (await resolve_contradiction(context, request)).winner_id
                return f"Kept {winner or 'both'}."
