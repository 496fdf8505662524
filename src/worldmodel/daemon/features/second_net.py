"""The second net: when a turn ends, and before a commit, judge what has really changed."""

import math
import os
import time
from collections.abc import Sequence
from functools import partial

import anyio
import structlog
from anyio.to_thread import run_sync

from worldmodel.checkout import Checkout
from worldmodel.daemon.context import Context
from worldmodel.daemon.features.checks import recorded
from worldmodel.daemon.services.conduct import Conduct, Deeds
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import operation, reaction
from worldmodel.errors import UserError
from worldmodel.git import GitError
from worldmodel.guard import wording
from worldmodel.guard.actions import Finish
from worldmodel.guard.history import History
from worldmodel.guard.net import changes as work_tree
from worldmodel.guard.net.review import violations_in, violations_to_commit
from worldmodel.guard.net.turn import CLOCK_LAG, Turn
from worldmodel.guard.net.writers import may_write_unseen
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot, Violation
from worldmodel.guard.verdict import Reason
from worldmodel.ipc.messages.daemon import VerdictRecord
from worldmodel.ipc.messages.review import CheckChanges, Review
from worldmodel.runtimes.hooks import (
    AfterCall,
    BeforeCall,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    TurnEnded,
)

# The end of a turn waits no longer than this for git.
PATIENCE_SECONDS = 2.0
# Nor does a turn's first command wait longer than this for its baseline. A model seldom answers before git does.
CALL_PATIENCE_SECONDS = 0.01
# Prompts that were queued arrive this close together, and begin one turn.
BURST_SECONDS = 0.5

_listed = partial(wording.listed, subject="The work")

log = structlog.get_logger()


class Look:
    """A baseline, which is taken while the model thinks."""

    def __init__(self, context: Context) -> None:
        self.began = context.now
        self.done = anyio.Event()
        self.seconds = 0.0
        """How long it took, once it is done."""
        self.overtaken = math.inf
        """When a command was let run although this was not done."""
        self._baseline: work_tree.Baseline | None = None
        context.daemon.supervisor.spawn("read the work tree", partial(self._take, context.checkout))

    async def _take(self, checkout: Checkout) -> None:
        try:
            if checkout.git_dir:
                self._baseline = await run_sync(work_tree.take_baseline, checkout.root, self.began - CLOCK_LAG)
        finally:
            self.seconds = time.time() - self.began
            self.done.set()

    def overtake(self, now: float) -> None:
        if not self.done.is_set():
            self.overtaken = min(self.overtaken, now - CLOCK_LAG)

    async def baseline(self, earlier: "Look | None" = None) -> work_tree.Baseline | None:
        await self.done.wait()
        if self._baseline and self.overtaken < math.inf:
            return self._baseline.before(self.overtaken, await earlier.baseline() if earlier else None)
        return self._baseline


class Watch:
    """One session's turn, and its checkout as that turn and the one before found it."""

    def __init__(self) -> None:
        self.look: Look | None = None
        self.earlier: Look | None = None
        self.reset()

    def reset(self) -> None:
        self.turn = Turn()
        self.earlier, self.look = self.look or self.earlier, None
        self.sent_back = False

    def start(self, context: Context) -> Look:
        self.look = self.look or Look(context)
        return self.look


@reaction()
async def begin_session(context: Context, hook: SessionStarted) -> None:
    if not (watch := context.session.state(Watch)).look:
        watch.earlier = Look(context)


@reaction()
async def begin_turn(context: Context, hook: PromptSubmitted) -> None:
    watch = context.session.state(Watch)
    if not (watch.look and watch.turn.is_idle and context.now - watch.look.began < BURST_SECONDS):
        watch.reset()
        context.afterwards.append(partial(watch.start, context))


@reaction()
async def begin_call(context: Context, hook: BeforeCall) -> None:
    verdict, watch = context.verdict, context.session.state(Watch)
    if verdict is None or (verdict.decision == "deny" and context.daemon.mode != "observing"):
        return
    look = watch.look
    if not (look and (look.done.is_set() or look.overtaken < math.inf)) and may_write_unseen(context.actions):
        look = watch.start(context)
        expected = look.began + (watch.earlier.seconds if watch.earlier else 0)
        if expected < context.now + CALL_PATIENCE_SECONDS:  # In a large tree it would wait in vain.
            with anyio.move_on_after(CALL_PATIENCE_SECONDS):
                await look.done.wait()
        for each in filter(None, (look, watch.earlier)):
            each.overtake(time.time())
    watch.turn.begin(hook.call_id, context.actions, [reason.constraint for reason in verdict.reasons], time.time())


@reaction()
async def end_call(context: Context, hook: AfterCall) -> None:
    context.session.state(Watch).turn.end(hook.call_id, context.now)


@reaction()
async def end_session(context: Context, hook: SessionEnded) -> None:
    watch = context.session.state(Watch)
    watch.reset()
    watch.earlier = None


@reaction()
async def end_turn(context: Context, hook: TurnEnded) -> Reply | None:
    if hook.subagent:
        return None
    watch = context.session.state(Watch)
    own, unsure = ([], []) if watch.turn.is_idle else await _review(context, watch)
    observing = context.daemon.mode == "observing"
    if own or unsure:
        body = VerdictRecord("end of turn", hook.cwd, recorded([*own, *unsure]), observing, 0)
        context.record("verdict", "end the turn", "deny" if own else "warn", body)
    if own and not (observing or hook.sent_back or watch.sent_back):
        watch.sent_back = True
        opening = "worldmodel: this turn broke the project's rules."
        return Reply(block=_listed(opening, own) + "\nPut this right, or tell the user why it must stay.")
    watch.reset()
    context.daemon.service(Deeds).record(context, [Finish()], "succeeded")
    remarks = (
        own and _listed("worldmodel: the agent has finished, and these rules are still broken.", own),
        unsure and _listed("worldmodel: these changes break a rule. They may be your own.", unsure),
    )
    return None if observing else Reply(notice="\n".join(remark for remark in remarks if remark))


async def _review(context: Context, watch: Watch) -> tuple[list[Reason], list[Reason]]:
    """Give what the agent must answer for, and what may be the user's."""
    baseline, changes = await _changes(context, watch)
    history = context.session.state(Conduct).history
    scene = Scene(baseline.root if baseline else context.checkout.root, context.daemon.home, history)
    snapshots = await _snapshots(context, scene.root, [*history.changes, *(change.path for change in changes)])
    due = [violation for snapshot in snapshots for violation in snapshot.violations([Finish()], scene)]
    if not (baseline and changes):
        return _firm(context, due), []
    own, unsure = await run_sync(lambda: watch.turn.apportion(violations_in(changes, snapshots, scene), baseline))
    return _firm(context, due + own), _firm(context, unsure)


async def _changes(context: Context, watch: Watch) -> tuple[work_tree.Baseline | None, list[work_tree.Change]]:
    try:
        with anyio.fail_after(PATIENCE_SECONDS):
            if watch.look and (baseline := await watch.look.baseline(watch.earlier)):
                return baseline, await run_sync(work_tree.changes_since, baseline, abandon_on_cancel=True)
    except (GitError, TimeoutError) as error:
        why = str(error) or "git is too slow"
        log.warning("the turn's changes were not checked", root=context.checkout.root, error=why)
        context.session.state(Conduct).faults.setdefault(
            f"the last turn's changes were not checked: {why.rstrip('.')}", False
        )
    return None, []


async def _snapshots(context: Context, root: str, paths: Sequence[str]) -> list[Snapshot]:
    """Without the built-in constraints, which ask before an action and have nothing to say after it."""
    guard, checkout = context.daemon.service(Guard), context.daemon.projects.checkout(root)
    books = await guard.books(checkout, {os.path.dirname(path) for path in paths})
    return (await guard.snapshots(checkout, books))[:-1]


def _reasons(context: Context, violations: Sequence[Violation]) -> list[Reason]:
    guard = context.daemon.service(Guard)
    return list(dict.fromkeys(reason for each in violations for reason in guard.decide(context, [each]).reasons))


def _firm(context: Context, violations: Sequence[Violation]) -> list[Reason]:
    return [reason for reason in _reasons(context, violations) if reason.decision in ("ask", "deny")]


@operation(read_only=True)
async def check_changes(context: Context, request: CheckChanges) -> Review:
    root = context.checkout.root
    if not context.checkout.git_dir:
        raise UserError(f"{context.cwd} is not in a git repository, so there are no changes to check.")
    if request.revision:
        changes = await run_sync(work_tree.changes_against, root, request.revision)
    else:
        changes = await run_sync(work_tree.staged_changes, root, request.index_file)
    snapshots = await _snapshots(context, root, [change.path for change in changes])
    scene = Scene(root, context.daemon.home, History())
    reasons = _reasons(context, await run_sync(violations_to_commit, changes, snapshots, scene))
    violations = [reason for reason in reasons if reason.decision == "deny"]
    return Review(len(changes), violations, [reason for reason in reasons if reason.decision in ("ask", "warn")])
