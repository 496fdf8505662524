"""The verifiers as services. Each runs one program at a time. A run that does not finish gives unknown."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.ids import derived_id
from worldmodel.integrations.verifiers import lean, search
from worldmodel.integrations.verifiers.programs import execute
from worldmodel.ipc.messages import verifiers as m
from worldmodel.learning.capture import clean
from worldmodel.memory.changes import VERIFIER, verified
from worldmodel.memory.facts import Fact, Source
from worldmodel.redaction import redact
from worldmodel.store import verifiers as rows
from worldmodel.workers.codebase.indexer import FOLDER, Indexer

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Writer

# An agent's edits come in bursts, and the code between two of them is not worth testing.
QUIET_SECONDS = 1
MAX_RUNS = 3
COMMAND = Source("worker", VERIFIER)
_HOLDS = {"supported": True, "refuted": False}


async def _report(writer: "Writer", fact: str, by: Source, holds: bool | None, evidence: str = "") -> None:
    def edit(before: Fact) -> Fact:
        after = verified(before, by, holds, writer.label(evidence)[:400], writer.now)
        return replace(after, stale="") if holds and by == COMMAND else after

    with suppress(UserError):  # It has been forgotten.
        await writer.change(fact, edit, {True: "supported", False: "refuted", None: "result withdrawn"}[holds])


class Commands:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._facts = daemon, daemon.store, daemon.service(Facts)
        self._turn = anyio.Lock()
        self._latest: dict[str, Context] = {}

    async def declared(self, context: Context, fact: str = "") -> list[m.Verifier]:
        """Not those of forgotten facts."""
        project = context.project.id
        found = await self._store.read(lambda db: rows.verifiers(db, project))
        known = await self._facts.get(project, [each.fact for each in found])
        wanted = (await self._facts.find(project, fact)).id if fact else ""
        found = [each for each in found if each.fact in known and wanted in ("", each.fact)]
        if fact and not found:
            raise UserError(f"{wanted} has no verifier. `worldmodel verify` lists them.")
        return found

    async def add(self, context: Context, request: m.AddVerifier) -> list[m.Verifier]:
        if redact(request.command) != request.command:
            raise UserError("That command holds a secret, and would be stored. Have it read the secret from a file.")
        verifier = m.Verifier(
            fact=(await self._facts.find(context.project.id, request.fact)).id,
            command=request.command,
            root=context.checkout.root,
            path=request.path or os.environ.get("PATH", os.defpath),
            refuting_codes=request.refuting_codes,
            seconds=request.seconds,
        )
        async with self._turn:
            return [await self._verify(context, verifier)]

    async def run_now(self, context: Context, fact: str) -> list[m.Verifier]:
        async with self._turn:
            return [await self._verify(context, each) for each in await self.declared(context, fact)]

    async def remove(self, context: Context, fact: str) -> None:
        async def withdraw(writer: "Writer") -> None:
            await rows.remove_verifier(writer.db, writer.project, verifier.fact)
            await _report(writer, verifier.fact, COMMAND, None)

        async with self._turn:
            (verifier,) = await self.declared(context, fact or "?")
            await self._facts.write(context.project.id, COMMAND, withdraw)

    async def follow(self, context: Context) -> None:
        """Something has changed in this checkout. Of a burst of such calls, the last does the work."""
        root = context.checkout.root
        self._latest[root] = context
        await anyio.sleep(QUIET_SECONDS)
        async with self._turn:
            if self._latest.get(root) is not context:
                return
            del self._latest[root]
            for each in await self.declared(context):
                if each.root == root and self._daemon.mode != "paused" and await self._code(context, each) != each.code:
                    await self._verify(context, each)

    async def _code(self, context: Context, verifier: m.Verifier) -> str:
        fact, indexer = await self._facts.find(context.project.id, verifier.fact), self._daemon.service(Indexer)
        checkout = self._daemon.projects.checkout(verifier.root)
        if not (fact.files or fact.symbols) or indexer.refusal(checkout):
            return ""
        return derived_id(repr(await (await indexer.open(checkout)).pin(fact.files, fact.symbols)))

    async def _verify(self, context: Context, verifier: m.Verifier) -> m.Verifier:
        """A result counts only if the code was the same before and after the run."""
        code = await self._code(context, verifier)
        for _ in range(MAX_RUNS):
            result, detail = await _run(verifier)
            if code == (code := await self._code(context, verifier)):
                break
        else:
            result, detail = "unknown", "the code changed during each run"
        done = replace(verifier, result=result, detail=detail, ran_at=time.time(), code=code)
        if result == "supported":  # The code as it is now is what later changes are compared with.
            there = Context(self._daemon, Peer(VERIFIER, verifier.root), by_agent=False)
            await self._facts.affirmed(there, await self._facts.find(context.project.id, verifier.fact))

        async def store(writer: "Writer") -> None:
            await rows.save_verifier(writer.db, writer.project, done)
            await _report(writer, done.fact, COMMAND, _HOLDS.get(result), f"`{done.command[:200]}` {detail}")

        await self._facts.write(context.project.id, COMMAND, store)
        return done


async def _run(verifier: m.Verifier) -> tuple[m.Result, str]:
    ran = await execute(["/bin/sh", "-c", verifier.command], verifier.root, verifier.path, verifier.seconds)
    if ran.code is None:
        return "unknown", ran.output
    last = clean(ran.output[-20_000:], 20_000).rpartition("\n")[2][:200]
    result: m.Result = "refuted" if ran.code in verifier.refuting_codes else "unknown"
    return result if ran.code else "supported", f"exited {ran.code}" + f": {last}" * bool(last)


def _carried_over(new: m.Theorem, old: m.Theorem | None) -> m.Theorem:
    """A review is of one meaning and one informal statement. It lapses when either changes."""
    if old is None:
        return new
    meaning = new.meaning or old.meaning
    is_same = (meaning, new.informal) == (old.meaning, old.informal)
    return replace(
        new, meaning=meaning, review=old.review if is_same else "unreviewed", fact=old.fact, negates=old.negates
    )


async def _keep(writer: "Writer", file: str, before: Sequence[m.Theorem], after: Sequence[m.Theorem]) -> None:
    def verdicts(theorems: Sequence[m.Theorem]) -> set[tuple[str, str, bool]]:
        counted = (each for each in theorems if each.fact and (each.status, each.review) == ("proved", "faithful"))
        return {(each.fact, each.name, not each.negates) for each in counted}

    def source(name: str) -> Source:
        return Source("worker", f"{VERIFIER} lean {name[:60]}", session=derived_id(file))

    await rows.replace_theorems(writer.db, writer.project, file, after)
    old, new = verdicts(before), verdicts(after)
    for fact, name, _ in old - new:
        await _report(writer, fact, source(name), None)
    for fact, name, holds in new - old:
        await _report(writer, fact, source(name), holds, f"proved in {file}")


class Prover:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._store, self._facts = daemon, daemon.store, daemon.service(Facts)
        self._turn = anyio.Lock()

    async def prove(self, context: Context, request: m.ProveFile) -> m.Proof:
        path, root = os.path.realpath(os.path.join(context.cwd, request.file_path)), context.checkout.root
        if context.by_agent and not is_within(path, root):
            raise UserError("That file is outside the project.")
        file, project = os.path.relpath(path, root) if is_within(path, root) else path, context.project.id
        places = (not context.by_agent and request.path) or os.environ.get("PATH", os.defpath)
        tool = lean.Lean(self._daemon.config.get(m.LeanSettings), path, file, places)
        async with self._turn:
            text = await anyio.to_thread.run_sync(lean.read_source, path)
            checked = await tool.check(text)
            proof = checked.proof
            if request.search:
                proof = await search.search(
                    tool, text, checked, self._daemon.folder / FOLDER if request.suggest else None
                )
            before = await self._store.read(lambda db: rows.theorems(db, project, file))
            known = {each.name: each for each in before}
            after = [_carried_over(each, known.get(each.name)) for each in proof.theorems]
            if not context.project.ignored:
                await self._facts.write(project, COMMAND, lambda writer: _keep(writer, file, before, after))
        return replace(proof, theorems=after)

    async def review(self, context: Context, request: m.ReviewTheorem) -> m.Theorem:
        project = context.project.id
        async with self._turn:
            every = await self._store.read(lambda db: rows.theorems(db, project))
            named = [each for each in every if request.name in (each.name, f"{each.file}:{each.name}")]
            if len(named) != 1:
                raise UserError(f"{len(named)} theorems have that name. Give FILE:NAME, as `worldmodel theorems` does.")
            old, new = named[0], replace(named[0], review=request.review)
            if request.fact:
                new = replace(new, fact=(await self._facts.find(project, request.fact)).id, negates=request.negates)
            before = [each for each in every if each.file == old.file]
            after = [new if each is old else each for each in before]
            await self._facts.write(project, COMMAND, lambda writer: _keep(writer, old.file, before, after))
        return new
