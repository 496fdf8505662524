"""What the guard remembers of each session. Where a rule on order holds, its deeds are stored as well."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.guard.actions import Action, Finish, Run, Write
from worldmodel.guard.history import Deed, History, Outcome
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.programs.tables import TEXT_TOOLS
from worldmodel.guard.tree import exists
from worldmodel.redaction import redact
from worldmodel.store import conduct as rows
from worldmodel.store.actor import StoreError
from worldmodel.store.sql import Sql, to_json
from worldmodel.workers.events import EventLog

RESTORING_SECONDS = 1
DEEDS_PER_CALL = 100
MOST_RUNNING = 8
MOST_CREATED = 200
BACKLOG_LIMIT = 5000


class Conduct:
    def __init__(self) -> None:
        self.prompt = ""
        self.history = History()
        self.is_whole = False
        """The history goes back to the session's start."""
        self.is_stored = False
        self.begun: dict[tuple[str, str], list[Action]] = {}
        """By its id and text, what each running command was going to do. The disk no longer shows that once it has."""
        self.created: dict[str, None] = {}
        """The latest files that it has made."""
        self.told: set[tuple[str, str]] = set()
        """Which advice each agent or subagent has had."""
        self.faults: dict[str, bool] = {}
        """What has kept rules from being enforced, and whether the user has been told."""

    def begin(self, key: tuple[str, str] | None, actions: list[Action]) -> None:
        if key:
            self.begun[key] = actions
            if len(self.begun) > MOST_RUNNING:  # A call that is refused is never reported as finished.
                del self.begun[next(iter(self.begun))]
        for action in actions[:DEEDS_PER_CALL]:
            if isinstance(action, Write) and action.content and not exists(action.path):
                self.created[action.path] = None
                if len(self.created) > MOST_CREATED:
                    del self.created[next(iter(self.created))]


class Deeds:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._unstored: list[rows.DeedRow] = []

    async def follow(self, context: Context, conduct: Conduct) -> None:
        """Store this session's deeds from now on. If it began before this daemon knew it, get its earlier ones back."""
        conduct.is_stored = True
        if conduct.is_whole or not (context.session_id and self._daemon.store.opened.is_set()):
            return
        conduct.is_whole, runtime, session = True, context.peer.runtime, context.session_id
        with anyio.move_on_after(RESTORING_SECONDS), suppress(StoreError):
            conduct.history.put_first(await self._daemon.store.read(lambda db: rows.deeds_of(db, runtime, session)))

    def record(self, context: Context, actions: Sequence[Action], outcome: Outcome) -> None:
        conduct = context.session.state(Conduct)
        deeds = conduct.history.record(actions, outcome)
        if conduct.is_stored and deeds:
            context.afterwards.append(lambda: self._queue(context, deeds[-DEEDS_PER_CALL:]))

    def _queue(self, context: Context, deeds: Sequence[Deed]) -> None:
        if not self._unstored:
            self._daemon.service(EventLog).along(self._store)
        runtime, session, project = context.peer.runtime, context.session_id, context.project.id
        texts = (to_json(_storable(deed)) for deed in deeds)
        self._unstored += [(runtime, session, text, project, context.now) for text in texts]
        del self._unstored[:-BACKLOG_LIMIT]

    async def _store(self, db: Sql) -> None:
        batch, self._unstored = self._unstored, []
        await rows.add_deeds(db, batch, batch[-1][-1] if batch else 0)


def _storable(deed: Deed) -> Deed:
    """No secret, and no text that may be a file's: a step is known by its program and its single words."""
    if isinstance(deed, Finish):
        return deed
    if not isinstance(deed, Run):
        return replace(deed, path=_clean(deed.path))
    words = [] if deed.program in TEXT_TOOLS else [arg if len(arg.split()) == 1 else UNKNOWN for arg in deed.args]
    program, *args = _clean(" ".join((deed.program or UNKNOWN, *words))).split(" ")
    return Run(program, tuple(args), _clean(deed.cwd), executable=_clean(deed.executable))


def _clean(text: str) -> str:
    return redact(text.encode(errors="replace").decode())
