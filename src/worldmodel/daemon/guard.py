"""The guard as a service: gathers the constraints that bear on a call, and judges it. It never reads the database."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

import anyio
from msgspec import Struct

from worldmodel.checkout import Checkout
from worldmodel.config import section
from worldmodel.daemon.constraints import Constraints
from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.rulebooks import Rulebooks, folders_down_to
from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Call, Delete, Opaque, Patch, Read, Run, Shell, Write
from worldmodel.guard.builtins import SAFETY, SELF_PROTECTION
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.hazards.loss import discards_nothing
from worldmodel.guard.history import History
from worldmodel.guard.intrinsic import INTRINSIC, KEEP_RULES, UNREADABLE
from worldmodel.guard.narrowing import narrowed
from worldmodel.guard.policy import Standing, decide
from worldmodel.guard.rulebook import Rulebook, losses, pages_touched
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot, Violation
from worldmodel.guard.unfold import unfold
from worldmodel.guard.verdict import Verdict
from worldmodel.redaction import redact
from worldmodel.store import constraints as rows
from worldmodel.workers.events import EventLog

# Past this many characters a call is judged in a thread, so that other agents' checks need not wait for it.
LARGE = 200_000
# So is a short one that turns out to need more steps than this, as a glob over thousands of files does.
QUICK_STEPS = 1000
# How long it may go unnoticed that a subfolder has become a repository of its own.
NESTING_SECONDS = 30


class GuardSettings(Struct, frozen=True):
    safety: bool = True
    """Ask before irreversible loss, and before private keys are read."""
    wrappers: tuple[str, ...] = ()
    """Your own programs that run the command which follows them."""
    headless: Literal["deny", "defer"] = "deny"
    """What becomes of a question when no one is there: `defer` suspends a headless Claude Code run."""


section("guard", GuardSettings)


class Conduct:
    """What the guard remembers of one session."""

    def __init__(self) -> None:
        self.prompt = ""
        self.history = History()
        self.advised: set[tuple[str, str]] = set()
        """Which advice each agent or subagent has had."""


def _size(steps: Sequence[Call] | Sequence[Action]) -> int:
    size = 0
    for step in steps:
        match step:
            case Shell(command=text) | Patch(text=text):
                size += 10 * len(text)
            case Write():
                size += len(step.content or "") + sum(len(change.new) for change in step.replacements)
    return size + 100 * len(steps)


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

    @property
    def settings(self) -> GuardSettings:
        return self._daemon.config.get(GuardSettings)

    def builtins(self) -> Sequence[Constraint]:
        return _builtin_snapshot(self.settings.safety).constraints

    async def unfold(self, calls: Sequence[Call]) -> list[Action]:
        if _size(calls) <= LARGE:
            actions = unfold(calls, self._daemon.home, self.settings.wrappers, QUICK_STEPS)
            if not any(isinstance(action, Opaque) for action in actions):
                return actions
        return await anyio.to_thread.run_sync(unfold, calls, self._daemon.home, self.settings.wrappers)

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
        """The session's project judges every action. Another checkout judges those that reach into it."""
        history = context.session.state(Conduct).history
        found = [Violation(UNREADABLE, a, f"cannot be checked: {a.why}") for a in actions if isinstance(a, Opaque)]
        for checkout, (folders, own_actions) in self._reach(context.checkout, actions).items():
            if context.vet and not is_within(checkout.root, context.checkout.root):
                continue  # A token that is tied to this project must not be told another's rules.
            books = await self.books(checkout, folders)
            snapshots = await self.snapshots(checkout, books)
            scene = Scene(checkout.root, self._daemon.home, history)
            if _size(own_actions) > LARGE:
                found += await anyio.to_thread.run_sync(_violations, snapshots, own_actions, scene)
            else:
                found += _violations(snapshots, own_actions, scene)
            found += await _rule_losses(books, own_actions, scene)
        return [violation for violation in found if not await _loses_nothing(violation, actions)]

    def _reach(self, own: Checkout, actions: Sequence[Action]) -> dict[Checkout, tuple[set[str], list[Action]]]:
        reach: dict[Checkout, tuple[set[str], list[Action]]] = {own: (set(), list(actions))}
        projects = self._daemon.projects
        for action in actions:
            if isinstance(action, Run):
                folder = action.folder
            elif isinstance(action, Write | Delete | Read):
                folder = action.path.rpartition("/")[0] or "/"
            else:
                continue
            if folder == own.root:
                continue
            if inside := is_within(folder, own.root):
                reach[own][0].add(folder)
            checkout = projects.checkout(folder, NESTING_SECONDS) if inside else projects.checkout(folder)
            if checkout.root != own.root and checkout.git_dir and not projects.is_ignored(checkout):
                folders, reaching = reach.setdefault(checkout, (set(), []))
                folders.add(folder)
                reaching.append(action)
        return reach

    async def books(self, checkout: Checkout, folders: Iterable[str] = ()) -> list[Rulebook]:
        """The user's own rulebook, the root's, and those on the way down to these folders."""
        root = checkout.root
        nested = {below for folder in folders if is_within(folder, root) for below in folders_down_to(folder, root)}
        books = [await self.rulebooks.of_user(), await self.rulebooks.of(root, root)]
        return books + [await self.rulebooks.of(folder, root) for folder in sorted(nested)]

    async def snapshots(self, checkout: Checkout, books: Sequence[Rulebook]) -> list[Snapshot]:
        """All that is in force: the built-in constraints, the books' and the stored ones."""
        stored = [await self.stored.snapshot(layer) for layer in ("", self._daemon.projects.of(checkout).id)]
        from_files = [snapshot for book in books for snapshot in book.snapshots]
        return [*from_files, *filter(None, stored), _builtin_snapshot(self.settings.safety)]

    async def in_force(self, context: Context, folders: Iterable[str] = ()) -> list[Constraint]:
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


def _violations(snapshots: Sequence[Snapshot], actions: Sequence[Action], scene: Scene) -> list[Violation]:
    return [violation for snapshot in snapshots for violation in snapshot.violations(actions, scene)]


async def _loses_nothing(violation: Violation, actions: Sequence[Action]) -> bool:
    """Only git can tell whether there is work to discard, so it is asked only when the answer matters."""
    if violation.constraint.id != "discard-work":
        return False
    return await anyio.to_thread.run_sync(discards_nothing, [hit.action for hit in violation.hits], actions)


async def _rule_losses(books: Sequence[Rulebook], actions: Sequence[Action], scene: Scene) -> list[Violation]:
    for action in actions:
        if isinstance(action, Write | Delete):
            for page in pages_touched(action, books):
                if lost := await anyio.to_thread.run_sync(next, losses(action, page, scene), ""):
                    return [Violation(KEEP_RULES, action, lost)]
    return []
