"""The MCP set `world`, and what only the user may do to a world."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.facts import list_facts
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.table import operation
from worldmodel.durations import spell_duration
from worldmodel.errors import UserError
from worldmodel.guard.overrides import Override
from worldmodel.ids import new_id
from worldmodel.ipc.messages import worlds as m
from worldmodel.ipc.messages.memory import ListFacts, Selection
from worldmodel.ipc.request import Done
from worldmodel.store import journal
from worldmodel.store.sql import to_json
from worldmodel.text import one_line
from worldmodel.workers.codebase.indexer import Indexer
from worldmodel.workers.codebase.questions import encoded_graph
from worldmodel.workers.worlds.orders import LoadCode, SurveyWorld
from worldmodel.workers.worlds.service import Worlds, override_key
from worldmodel.world.reports import Gap, GapKind

_BELIEFS = Selection(kinds=("fact", "observation", "hypothesis", "lesson"), limit=20)
_DOUBTFUL: dict[GapKind, Selection] = {
    "disputed-fact": Selection(verification="disputed", limit=20),
    "stale-fact": Selection(stale=True, limit=20),
    "unverified-fact": replace(_BELIEFS, verification="unverified", settled=False),
}


@operation(tools="world")
async def save_world(context: Context, request: m.SaveWorld) -> m.WorldSummary:
    return await context.daemon.service(Worlds).change(context, request, saving=True)


@operation(tools="world")
async def save_codebase_world(context: Context, request: m.SaveCodebaseWorld) -> m.WorldSummary:
    worktree = await context.daemon.service(Indexer).open(context.checkout)
    order = LoadCode(request.world, await worktree.ask(encoded_graph), request.restart)
    return await context.daemon.service(Worlds).change(context, order, saving=True)


@operation(tools="world", read_only=True)
async def list_worlds(context: Context, request: m.ListWorlds) -> m.WorldList:
    found = await context.daemon.service(Worlds).of(context.project.id)
    return m.WorldList([m.WorldEntry(row.name, row.changed_at, row.by_user) for row in found.values()])


@operation(tools="world")
async def remove_world(context: Context, request: m.RemoveWorld) -> Done:
    await context.daemon.service(Worlds).remove(context, request.world)
    return Done(f"Removed {request.world}.")


def _pass_to_worker(kind: type[m.OnWorld[Any]], *, read_only: bool, tools: str = "world") -> None:
    """Declare an operation that `workers/worlds/answers.py` answers by itself."""

    async def handler(context: Context, request: m.OnWorld[Any]) -> object:
        worlds = context.daemon.service(Worlds)
        return await (worlds.read(context, request) if read_only else worlds.change(context, request))

    handler.__annotations__["request"] = kind
    operation(tools=tools, read_only=read_only)(handler)


for _question in (m.GetWorld, m.AskWorld, m.PredictStep, m.WhatIf, m.AskCauses, m.RecallEpisodes):
    _pass_to_worker(_question, read_only=True)
for _search in (m.FindPlan, m.FindPolicy, m.CheckPlan, m.ChooseGoal):
    _pass_to_worker(_search, read_only=True)
for _change in (m.TakeStep, m.ReportStep, m.LearnWorldRules, m.RecordEpisode, m.RecordClaim):
    _pass_to_worker(_change, read_only=False)
_pass_to_worker(m.ExportWorld, read_only=True, tools="")


async def _memory_gaps(context: Context) -> list[Gap]:
    """The newest of each kind. A fact is listed once, under the gravest."""
    gaps: dict[str, Gap] = {}
    for kind, selection in _DOUBTFUL.items():
        for fact in (await list_facts(context, ListFacts(selection))).facts:
            graver: GapKind = "disputed-fact" if fact.contradicted_by else kind
            gaps.setdefault(fact.id, Gap(graver, fact.id, one_line(fact.text, 200)))
    return list(gaps.values())


@operation(tools="world")
async def find_gaps(context: Context, request: m.FindGaps) -> m.GapMap:
    memory = await _memory_gaps(context)
    if request.world is None:
        return m.GapMap(memory)
    return await context.daemon.service(Worlds).change(context, SurveyWorld(request.world, memory))


@operation()
async def allow_state(context: Context, request: m.AllowState) -> Done:
    worlds, overrides = context.daemon.service(Worlds), context.daemon.service(Constraints)
    row = await worlds.find(context, request.world)
    key = override_key(row, request.rule)
    forbidden = (await worlds.read(context, m.GetWorld(request.world))).laws.forbidden
    if request.rule not in forbidden:
        raise UserError(
            f"{row.name} has no forbidden state {request.rule!r}. It has: {', '.join(forbidden) or 'none'}."
        )
    if not request.seconds:
        await overrides.withdraw(row.project, key, context.now)
        return Done(f"{request.rule} is in force.")
    if forbidden[request.rule].severity == "inviolable":
        raise UserError(f"{request.rule} is inviolable, so it cannot be lifted.")
    override = Override(id=new_id(), rule=key, scope="timed", until=context.now + request.seconds)
    await overrides.override(row.project, override, context.now)
    return Done(f"Plans may pass through {request.rule} for {spell_duration(request.seconds)}.")


@operation(read_only=True)
async def get_world_history(context: Context, request: m.GetWorldHistory) -> m.WorldChanges:
    row = await context.daemon.service(Worlds).find(context, request.world)
    found = await context.daemon.store.read(partial(journal.history, entity_id=row.id))
    return m.WorldChanges([m.WorldChange(each.at, each.author, each.change, to_json(each.body)) for each in found])
