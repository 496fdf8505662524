"""Verifiers. Their code loads when one is first used, or when the code changes in a project that has one."""

from typing import TYPE_CHECKING

from worldmodel.config import section
from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.table import at_start, operation
from worldmodel.errors import UserError
from worldmodel.ipc.messages import verifiers as m
from worldmodel.ipc.request import Done
from worldmodel.store import verifiers as rows
from worldmodel.workers.codebase.indexer import Indexer

if TYPE_CHECKING:
    from worldmodel.workers.codebase.worktree import Worktree
    from worldmodel.workers.verifiers import Commands, Prover

WORKER = "worldmodel.workers.verifiers"

section("lean", m.LeanSettings)


async def _commands(daemon: Daemon) -> "Commands":
    kind: type[Commands] = (await load(WORKER)).Commands
    return daemon.service(kind)


async def _prover(daemon: Daemon) -> "Prover":
    kind: type[Prover] = (await load(WORKER)).Prover
    return daemon.service(kind)


@at_start
def follow_the_code(daemon: Daemon) -> None:
    async def changed(worktree: "Worktree") -> None:
        context = Context(daemon, Peer("verifier", worktree.root), by_agent=False)
        if await daemon.store.read(lambda db: rows.verifiers(db, context.project.id)):
            await (await _commands(daemon)).follow(context)

    daemon.service(Indexer).listeners.append(changed)


@operation()
async def add_verifier(context: Context, request: m.AddVerifier) -> m.Verifiers:
    return m.Verifiers(await (await _commands(context.daemon)).add(context, request))


@operation()
async def run_verifiers(context: Context, request: m.RunVerifiers) -> m.Verifiers:
    return m.Verifiers(await (await _commands(context.daemon)).run_now(context, request.fact))


@operation(read_only=True)
async def list_verifiers(context: Context, request: m.ListVerifiers) -> m.Verifiers:
    return m.Verifiers(await (await _commands(context.daemon)).declared(context))


@operation()
async def remove_verifier(context: Context, request: m.RemoveVerifier) -> Done:
    await (await _commands(context.daemon)).remove(context, request.fact)
    return Done("Removed.")


@operation(tools="lean")
async def prove_file(context: Context, request: m.ProveFile) -> m.Proof:
    context.daemon.config.reload()
    if context.by_agent and not context.daemon.config.get(m.LeanSettings).agents:
        raise UserError("A Lean file can run code, so the user must first set `agents = true` under [lean].")
    if context.vet:
        raise UserError("A Lean file can run code, so it cannot be checked with a token that is confined to projects.")
    return await (await _prover(context.daemon)).prove(context, request)


@operation(tools="lean", read_only=True)
async def list_theorems(context: Context, request: m.ListTheorems) -> m.Theorems:
    return m.Theorems(await context.daemon.store.read(lambda db: rows.theorems(db, context.project.id)))


@operation()
async def review_theorem(context: Context, request: m.ReviewTheorem) -> m.Theorems:
    return m.Theorems([await (await _prover(context.daemon)).review(context, request)])
