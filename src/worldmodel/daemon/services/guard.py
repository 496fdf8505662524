"""The guard as a service: gathers the constraints that bear on a call, and judges it."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import Literal

import anyio
from msgspec import Struct
from msgspec.structs import replace

from worldmodel.checkout import Checkout
from worldmodel.config import section
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.conduct import Conduct, Deeds
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.reach import reaches
from worldmodel.daemon.services.rulebooks import Rulebooks, folders_down_to
from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Call, Opaque, Patch, Run, Shell, Write
from worldmodel.guard.builtins import INTRINSIC, SAFETY, SELF_PROTECTION, UNREADABLE
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.globs import check_glob
from worldmodel.guard.irreversible import is_irreversible
from worldmodel.guard.narrowing import narrowed
from worldmodel.guard.policy import Standing, decide
from worldmodel.guard.programs.invocation import prepare_grammars
from worldmodel.guard.rulebook import Rulebook, rule_losses
from worldmodel.guard.scene import NeedsTime, Scene
from worldmodel.guard.snapshot import Snapshot, Violation
from worldmodel.guard.unfold import unfold
from worldmodel.guard.verdict import Verdict
from worldmodel.redaction import redact
from worldmodel.runtimes.hooks import AfterCall, BeforeCall, ToolHook
from worldmodel.store import constraints as rows
from worldmodel.workers.events import EventLog

# Past this many characters a call is judged in a thread, so that other agents' checks need not wait for it.
LARGE = 200_000
# So is a short one that turns out to need more steps than this, as a glob over thousands of files does.
QUICK_STEPS = 1000
# The user may come back to a stopped call long after its project has gone quiet.
STOPS_SECONDS = 86400


class GuardSettings(Struct, frozen=True):
    safety: bool = True
    """Ask before irreversible loss, and before private keys are read."""
    wrappers: tuple[str, ...] = ()
    """Your own programs that run the command which follows them."""
    headless: Literal["deny", "defer"] = "deny"
    """What becomes of a question when no one is there: `defer` suspends a headless Claude Code run."""


section("guard", GuardSettings)


def _is_large(steps: Sequence[Call] | Sequence[Action]) -> bool:
    size = 100 * len(steps)
    for step in steps:
        if isinstance(step, Write):
            size += len(step.content or "") + sum([len(change.new) for change in step.replacements])
        elif isinstance(step, (Shell, Patch)):
            size += 10 * len(step.command if isinstance(step, Shell) else step.text)
    return size > LARGE


@cache
def _builtin_snapshot(safety: bool) -> Snapshot:
    return Snapshot([*INTRINSIC, *SELF_PROTECTION, *(SAFETY if safety else ())])


_ALWAYS_ASK = frozenset(constraint.id for constraint in (*INTRINSIC, *SELF_PROTECTION))


class Guard:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self.stored = daemon.service(Constraints)
        self.rulebooks = Rulebooks(daemon.home, self._journal_files)
        self.last_stopped: defaultdict[str, dict[str, tuple[str, Constraint]]] = defaultdict(dict)
        """By project and id, each constraint that has stopped a call, with the session in which it last did."""
        self._last_stop: dict[str, float] = {}

    @property
    def settings(self) -> GuardSettings:
        return self._daemon.config.get(GuardSettings)

    def builtins(self) -> Sequence[Constraint]:
        return _builtin_snapshot(self.settings.safety).constraints

    async def run(self) -> None:
        """Prepare what is built or imported on first use, which would cost some check many milliseconds."""
        await anyio.to_thread.run_sync(prepare_grammars)
        await anyio.to_thread.run_sync(check_glob, "*")
        await anyio.to_thread.run_sync(is_irreversible, Run("true", (), "/"))

    def unload(self, before: float) -> int:
        """Forget what has not been used since this monotonic time, and say how many folders are still held."""
        held = self.rulebooks.unload(before)
        for project in [project for project, at in self._last_stop.items() if at < before - STOPS_SECONDS]:
            del self._last_stop[project], self.last_stopped[project]
        return held

    def note_stop(self, context: Context, violations: Sequence[Violation]) -> None:
        self.last_stopped[context.project.id] |= {
            v.constraint.id: (context.session_id, v.constraint) for v in violations
        }
        self._last_stop[context.project.id] = time.monotonic()

    async def unfold(self, calls: Sequence[Call], root: str = "", created: Collection[str] = ()) -> list[Action]:
        """`root` is a real path, if one is known, that the calls are likely to stay under."""
        home, wrappers = self._daemon.home, self.settings.wrappers
        if not _is_large(calls):
            actions = unfold(calls, home, wrappers, created=created, real=root, steps=QUICK_STEPS)
            if Opaque not in map(type, actions):
                return actions
        return await anyio.to_thread.run_sync(partial(unfold, calls, home, wrappers, created=created))

    async def actions_of(self, context: Context, hook: ToolHook) -> list[Action]:
        """A command that has run is taken to have done what it was going to: `rm *.py` no longer names any file."""
        conduct, call = context.session.state(Conduct), hook.calls[0] if len(hook.calls) == 1 else None
        key = (hook.call_id, call.command) if isinstance(call, Shell) and not _is_large([call]) else None
        if key and (actions := conduct.begun.pop(key, None)) is not None and isinstance(hook, AfterCall):
            return actions
        actions = await self.unfold(hook.calls, context.checkout.root, conduct.created)
        if isinstance(hook, BeforeCall):
            conduct.begin(key, actions)
        return actions

    async def judge(self, context: Context, actions: Sequence[Action], *, attended: bool = False) -> Verdict:
        """A dry run: nothing is counted, recorded or used up."""
        return self.decide(context, await self.violations(context, actions), attended=attended)

    def decide(self, context: Context, violations: Sequence[Violation], *, attended: bool = False) -> Verdict:
        if not violations:
            return Verdict()
        project = context.project.id
        standing = Standing(
            now=context.now,
            session=context.session_id,
            prompt=context.session.state(Conduct).prompt,
            attended=attended,
            overrides=self.stored.overrides(project),
            violations=self.stored.violations[project],
            always_ask=_ALWAYS_ASK,
        )
        scene = Scene(context.checkout.root, self._daemon.home, context.session.state(Conduct).history)
        return decide(narrowed(violations, standing.overrides, scene), standing)

    async def violations(self, context: Context, actions: Sequence[Action]) -> list[Violation]:
        conduct = context.session.state(Conduct)
        found = [Violation(UNREADABLE, a, f"cannot be checked: {a.why}") for a in actions if isinstance(a, Opaque)]
        for reach in reaches(context, actions):
            books = await self.books(reach.checkout, reach.folders)
            snapshots = await self.snapshots(reach.checkout, books)
            if not conduct.is_stored and any(snapshot.looks_back for snapshot in snapshots):
                await self._daemon.service(Deeds).follow(context, conduct)
            for book in books:
                for fault in book.faults:
                    conduct.faults.setdefault(fault, False)
            scene = Scene(reach.checkout.root, self._daemon.home, conduct.history, hurried=True)
            try:
                found += _violations(books, snapshots, reach.actions, scene)
            except NeedsTime:
                scene = replace(scene, hurried=False)
                found += await anyio.to_thread.run_sync(_violations, books, snapshots, reach.actions, scene)
        return found

    async def books(self, checkout: Checkout, folders: Collection[str] = ()) -> list[Rulebook]:
        """The user's own rulebook, the root's, and those on the way down to these folders."""
        root = checkout.root
        books = [await self.rulebooks.of("", ""), await self.rulebooks.of(root, root)]
        if folders:
            nested = {below for each in folders if is_within(each, root) for below in folders_down_to(each, root)}
            books += [await self.rulebooks.of(folder, root) for folder in sorted(nested)]
        return books

    async def snapshots(self, checkout: Checkout, books: Sequence[Rulebook]) -> list[Snapshot]:
        """All that is in force: the books' constraints, the stored ones and, last, the built-in ones."""
        snapshots = [snapshot for book in books for snapshot in book.snapshots]
        for layer in ("", self._daemon.projects.of(checkout).id):
            if self.stored.of(layer) and (stored := await self.stored.snapshot(layer)):
                snapshots.append(stored)
        return [*snapshots, _builtin_snapshot(self.settings.safety)]

    async def in_force(self, context: Context, folders: Collection[str] = ()) -> list[Constraint]:
        """The project's and the user's constraints that hold at the root and in these folders, less the muted."""
        *snapshots, _ = await self.snapshots(context.checkout, await self.books(context.checkout, folders))
        muted = self.stored.muted(context.project.id)
        return list({c.id: c for s in snapshots for c in s.constraints if c.id not in muted}.values())

    def _journal_files(self, folder: str, root: str, book: Rulebook) -> None:
        projects, now = self._daemon.projects, time.time()
        project = projects.of(projects.checkout(root)).id if root else ""
        place = os.path.relpath(folder, root) if root else "~"

        def describe() -> dict[str, tuple[str, str]]:
            return {c.id: (str(c.origin), redact(c.rule.text)) for p in book.pages for c in p.constraints.values()}

        async def note() -> None:
            rules = await anyio.to_thread.run_sync(describe)
            self._daemon.service(EventLog).along(lambda db: rows.note_files(db, project, place, rules, now))

        self._daemon.supervisor.spawn("journal instruction files", note)


def _violations(
    books: Sequence[Rulebook], snapshots: Sequence[Snapshot], actions: Sequence[Action], scene: Scene
) -> list[Violation]:
    if _is_large(actions):
        scene.take_time()
    found = rule_losses(books, actions, scene)
    for snapshot in snapshots:
        found += snapshot.violations(actions, scene)
    return found
