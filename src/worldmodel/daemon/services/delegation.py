"""Prompts that an agent wrote: to another that it starts, or to itself for later. They are no word of the user's."""

from contextlib import suppress
from functools import partial

import anyio

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.guard.actions import Run
from worldmodel.guard.hazards.loosening import AGENTS
from worldmodel.ids import derived_id
from worldmodel.runtimes.hooks import ToolHook
from worldmodel.store import conduct as rows
from worldmodel.store.actor import StoreError
from worldmodel.workers.events import EventLog

LIMIT = 2000
DELEGATED_SECONDS = 3600
# Claude Code's repeating prompts expire after a week.
SCHEDULED_SECONDS = 8 * 86400
LOADING_SECONDS = 1


class Delegation:
    """It keeps digests only, and stores them so that a restart forgets none."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._relayed: dict[str, tuple[str, float]] = {}
        """By digest, the session that delegated it (none if it was scheduled), and until when it may arrive."""
        self._loaded = anyio.Event()

    async def run(self) -> None:
        with suppress(StoreError):
            stored = await self._daemon.store.read(partial(rows.load_relayed, limit=LIMIT))
            self._relayed = {digest: (session, until) for digest, session, until in stored[::-1]} | self._relayed
        self._loaded.set()

    async def until_loaded(self) -> None:
        if not self._loaded.is_set():
            with anyio.move_on_after(LOADING_SECONDS):
                await self._loaded.wait()

    def note(self, context: Context, hook: ToolHook) -> None:
        if hook.schedules:
            self.note_scheduled(context, hook.schedules)
        for run in context.actions:
            if isinstance(run, Run) and run.program in AGENTS:
                texts = [text for text in (*run.args[-20:], run.stdin) if not text.startswith("--")]
                self._add(texts, context.session_id or "?", context.now, DELEGATED_SECONDS)

    def note_scheduled(self, context: Context, prompt: str) -> None:
        self._add([prompt], "", context.now, SCHEDULED_SECONDS)

    def wrote(self, context: Context, prompt: str) -> bool:
        session, until = self._relayed.get(_digest(prompt), ("", 0)) if self._relayed else ("", 0)
        return context.now < until and (not session or session != context.session_id)

    async def scheduled(self, context: Context, prompt: str) -> bool:
        """Such a prompt begins no new task, so nothing should react to it."""
        await self.until_loaded()
        return self.wrote(context, prompt) and not self._relayed[_digest(prompt)][0]

    def _add(self, texts: list[str], session: str, now: float, seconds: float) -> None:
        digests = [_digest(text) for text in texts]
        for digest in digests:
            self._relayed.pop(digest, None)
            self._relayed[digest] = session, now + seconds
        while len(self._relayed) > LIMIT:
            del self._relayed[next(iter(self._relayed))]
        self._daemon.service(EventLog).along(lambda db: rows.add_relayed(db, digests, session, now + seconds, now))


def _digest(text: str) -> str:
    return derived_id(text.strip().encode(errors="replace").decode())
