"""The stored worlds, as a service. All work on a world is done in a worker process, which a cancelled call kills.

Changes to one world take turns. Nothing is stored until the worker has finished, so a failure changes nothing.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.guard import Guard
from worldmodel.errors import UserError
from worldmodel.guard.actions import Shell
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.overrides import lifting
from worldmodel.ids import new_id
from worldmodel.ipc.messages.worlds import OnWorld
from worldmodel.ipc.request import R
from worldmodel.learning.sandbox import Gate, Review, Trial
from worldmodel.store import worlds as rows
from worldmodel.store.worlds import Update, WorldRow
from worldmodel.workers.learning.consolidation import Consolidator
from worldmodel.workers.processes import in_process
from worldmodel.workers.unimported import Unimported
from worldmodel.workers.worlds.orders import Finished, Job, TuneWorld
from worldmodel.world.reports import Veto

if TYPE_CHECKING:
    from worldmodel.workers.worlds import jobs
else:
    jobs = Unimported("worldmodel.workers.worlds.jobs")

# A call may take this long beyond the time that it asks for, which covers loading the world.
PATIENCE_SECONDS = 120
TUNING_SECONDS = 30
MAX_WORLDS = 200


def override_key(row: WorldRow, rule: str) -> str:
    """A forbidden state's name among the guard's overrides."""
    return f"world:{row.id}:{rule}"


async def judge_command(context: Context, command: str) -> list[Veto]:
    """A constraint on the order of commands only warns: the guard cannot see the plan's earlier steps."""
    guard = context.daemon.service(Guard)
    violations = await guard.violations(context, await guard.unfold([Shell(command, context.cwd)]))
    on_order = {
        each.constraint.id
        for each in violations
        if all(isinstance(pattern, OrderPattern) for pattern in each.constraint.rule.patterns)
    }
    return [
        Veto(
            rule=reason.constraint,
            severity=reason.severity,
            binding=reason.decision == "deny" and reason.constraint not in on_order,
            reason=f"{reason.rule} ({reason.origin})",
        )
        for reason in guard.decide(context, violations).reasons
        if reason.decision != "pass"
    ]


class Worlds:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store = daemon, daemon.store
        self._turns: WeakValueDictionary[tuple[str, str], anyio.Lock] = WeakValueDictionary()
        self._consolidator = daemon.service(Consolidator)
        self._consolidator.idle_jobs.append(self.tune)

    def _turn(self, project: str, name: str) -> anyio.Lock:
        return self._turns.setdefault((project, name), anyio.Lock())

    async def of(self, project: str) -> dict[str, WorldRow]:
        return {row.name: row for row in await self._store.read(partial(rows.of_project, project=project))}

    async def find(self, context: Context, name: str, *, create: bool = False) -> WorldRow:
        known = await self.of(context.project.id)
        if name in known:
            return known[name]
        if not create:
            raise UserError(f"There is no world {name!r}. This project has: {', '.join(known) or 'none yet'}.")
        if len(known) >= MAX_WORLDS:
            raise UserError(f"A project may have {MAX_WORLDS} worlds. Remove one first.")
        return WorldRow(new_id(), context.project.id, name, "", False, context.now)

    async def _run(self, row: WorldRow, job: Job) -> Finished | None:
        """None if the world has changed meanwhile."""
        if finished := await in_process(jobs.run, job):
            return finished
        snapshot = await self._store.read(partial(rows.snapshot, row=row))
        return None if snapshot is None else await in_process(jobs.run, replace(job, snapshot=snapshot))

    def _overrides(self, context: Context, row: WorldRow) -> frozenset[str]:
        prefix, overrides = override_key(row, ""), self._daemon.service(Constraints).overrides(row.project)
        return frozenset(
            each.rule.removeprefix(prefix)
            for each in overrides
            if each.rule.startswith(prefix)
            and lifting([each], each.rule, "strong", irreversible=False, session=context.session_id, now=context.now)
        )

    async def _judge(self, context: Context, commands: Iterable[str], verdicts: dict[str, list[Veto]]) -> bool:
        """Add the verdicts on these commands, and say whether any has an objection."""
        objected = False
        for command in commands:
            verdicts[command] = await judge_command(context, command)
            objected = objected or bool(verdicts[command])
            await anyio.lowlevel.checkpoint()
        return objected

    async def _compute(self, context: Context, request: OnWorld[R], *, create: bool) -> tuple[WorldRow, Finished]:
        """The guard is in the daemon, so the worker assumes that new commands pass, and works again if one fails."""
        verdicts: dict[str, list[Veto]] = {}
        with anyio.move_on_after(limit := PATIENCE_SECONDS + getattr(request, "seconds", 0)):
            while True:
                row = await self.find(context, request.world, create=create)
                only_adding = context.by_agent and row.by_user
                job = Job(request, row.version, new_id(), only_adding, self._overrides(context, row), verdicts)
                finished = await self._run(row, job)
                if finished and not await self._judge(context, finished.unjudged, verdicts):
                    return replace(row, version=job.next_version, changed_at=context.now), finished
        raise UserError(f"That took more than {limit:g} seconds, and was stopped. Nothing has changed.")

    async def read(self, context: Context, request: OnWorld[R]) -> R:
        result: R = (await self._compute(context, request, create=False))[1].result
        return result

    async def change(self, context: Context, request: OnWorld[R], *, saving: bool = False) -> R:
        """`saving` makes the world if need be, and makes it the user's if the user calls."""
        async with self._turn(context.project.id, request.world):
            row, finished = await self._compute(context, request, create=saving)
            if update := finished.update:
                by_user = row.by_user or (saving and not context.by_agent)
                row = replace(row, by_user=by_user, tuned=row.tuned and update.definition is None)
                with anyio.CancelScope(shield=True):
                    await self._store.write(lambda db: rows.update(db, row, update, context.author))
                self._consolidator.stir(row.project)
        result: R = finished.result
        return result

    async def remove(self, context: Context, name: str) -> None:
        async with self._turn(context.project.id, name):
            row = await self.find(context, name)
            if row.by_user and context.by_agent:
                raise UserError(f"The user saved {name}, so only the user can remove it.")
            await self._store.write(lambda db: rows.remove(db, row, context.now, context.author))

    async def tune(self, gate: Gate) -> None:
        """In an idle window: look for a better heuristic, once for each definition."""
        for row in await self._store.read(rows.untuned):
            if not gate.refusal(time.time()):
                await self._tune(row, gate)

    async def _tune(self, row: WorldRow, gate: Gate) -> None:
        """A world that is too slow or too broken to try counts as tuned. One that changes meanwhile does not."""
        job, finished = Job(TuneWorld(row.name), row.version, new_id()), None
        with anyio.move_on_after(TUNING_SECONDS), suppress(UserError):
            finished = await self._run(row, job)
        async with self._turn(row.project, row.name):
            if (await self.of(row.project)).get(row.name) != row:
                return
            done, update = replace(row, tuned=True), Update()
            if finished and finished.update:
                # The critics have passed it in the worker. The gate adds the window and the rate limit.
                trial = Trial(finished.result, row, replace(done, version=job.next_version))
                done, update = gate.commit(Review(trial, ()), row, time.time()), finished.update
            await self._store.write(partial(rows.update, row=done, changes=update, author="tuner"))
