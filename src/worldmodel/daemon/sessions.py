"""What is remembered about each conversation with an agent, in memory only."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

S = TypeVar("S")

# A long session holds about 0.2 MB.
LIMIT = 200
ENDED_LIMIT = 16


class Session:
    def __init__(self, runtime: str, id: str) -> None:
        self.runtime, self.id = runtime, id
        self.ended = False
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
        if (key := (runtime, id)) in self._recent:
            self._recent.move_to_end(key)
        else:
            self._recent[key] = Session(runtime, id)
            for old in [old for old, session in self._recent.items() if session.ended][:-ENDED_LIMIT]:
                del self._recent[old]
            if len(self._recent) > LIMIT:
                self._recent.popitem(last=False)
        return self._recent[key]
