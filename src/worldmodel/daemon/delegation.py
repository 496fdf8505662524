"""What an agent tells another that it starts. It arrives as a prompt, and is no word of the user's."""

from collections import deque

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.guard.actions import Run
from worldmodel.guard.hazards.loosening import AGENTS

LIMIT = 1000
SECONDS = 3600


class Delegation:
    def __init__(self, daemon: Daemon) -> None:
        self._passed: deque[tuple[int, str, float]] = deque(maxlen=LIMIT)
        """A text's hash, the session that passed it on, and when."""

    def note(self, context: Context) -> None:
        for run in context.actions:
            if isinstance(run, Run) and run.program in AGENTS:
                texts = (text.strip() for text in (*run.args[-20:], run.stdin))
                self._passed.extend((hash(text), context.session_id, context.now) for text in texts)

    def wrote(self, context: Context, prompt: str) -> bool:
        wanted = hash(prompt.strip())
        return any(
            text == wanted and session != context.session_id and context.now - at < SECONDS
            for text, session, at in self._passed
        )
