"""What is remembered about each conversation with an agent, in memory only."""

import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

S = TypeVar("S")

# A long session holds about 0.2 MB.
LIMIT = 200
ENDED_LIMIT = 16
# A session that is only waiting for its user must still know, hours later, that the tests have run.
WAITING_SECONDS = 86_400


class Session:
    def __init__(self, runtime: str, id: str) -> None:
        self.runtime, self.id = runtime, id
        self.ended = False
        self.used_at = 0.0
        self._state: dict[Callable[[], Any], Any] = {}

    def state(self, kind: Callable[[], S]) -> S:
        """This session's one instance of a feature's class."""
        if kind not in self._state:
            self._state[kind] = kind()
        found: S = self._state[kind]
        return found


class Sessions:
    """The most recently active sessions. Not all agents say when one ends, and an ended one may be resumed."""

    def __init__(self) -> None:
        self._recent: OrderedDict[tuple[str, str], Session] = OrderedDict()

    def get(self, runtime: str, id: str) -> Session:
        if session := self._recent.get(key := (runtime, id)):
            self._recent.move_to_end(key)
        else:
            session = self._recent[key] = Session(runtime, id)
            for old in [old for old, other in self._recent.items() if other.ended][:-ENDED_LIMIT]:
                del self._recent[old]
            if len(self._recent) > LIMIT:
                self._recent.popitem(last=False)
        session.used_at = time.monotonic()
        return session

    def unload(self, before: float) -> int:
        for key, session in list(self._recent.items()):
            if session.used_at < before - (0 if session.ended else WAITING_SECONDS):
                del self._recent[key]
        return len(self._recent)
