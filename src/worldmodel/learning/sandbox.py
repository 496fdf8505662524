"""The sandbox: nothing machine-made takes effect untested.

It knows nothing of what is proposed (`P`) or of the state that a proposal changes (`S`). `Sandbox.evaluate` is pure,
so it can run in a worker process. `Gate` decides when its result may be committed.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct

from worldmodel.errors import UserError

P = TypeVar("P")
S = TypeVar("S")

DAY = 86_400


class Trial(Struct, Generic[P, S], frozen=True):
    proposal: P
    before: S
    after: S


Critic = Callable[[Trial[P, S]], str | None]
"""Says what is wrong, or nothing. It goes by its function's name."""


class Objection(Struct, frozen=True):
    critic: str
    reason: str


class Review(Struct, Generic[P, S], frozen=True):
    trial: Trial[P, S]
    objections: tuple[Objection, ...]

    @property
    def passed(self) -> bool:
        return not self.objections

    @property
    def reason(self) -> str:
        return "; ".join(objection.reason for objection in self.objections)


@dataclass(frozen=True)
class Sandbox(Generic[P, S]):
    apply: Callable[[S, P], S]
    """Gives the changed state and leaves the first as it was. Raises `UserError` for a malformed proposal."""
    critics: Sequence[Critic[P, S]]
    known_bad: Callable[[S], Iterable[tuple[Critic[P, S], S, P]]]
    """For the state at hand: a critic, and a state and a proposal to which it must object."""

    def evaluate(self, state: S, proposal: P) -> Review[P, S]:
        """Every critic is heard. A proposal passes only if the critics then also catch all the known-bad ones."""
        try:
            trial = Trial(proposal, state, self.apply(state, proposal))
        except UserError as error:
            return Review(Trial(proposal, state, state), (Objection("well_formed", str(error)),))
        objections = [Objection(critic.__name__, reason) for critic in self.critics if (reason := critic(trial))]
        return Review(trial, tuple(objections or self._lapses(state)))

    def _lapses(self, state: S) -> Iterator[Objection]:
        for critic, setting, bad in self.known_bad(state):
            if critic not in self.critics or not critic(Trial(bad, setting, self.apply(setting, bad))):
                yield Objection("known_bad", f"the critic {critic.__name__} let a known-bad proposal through")


class Gate:
    """Commits happen only in an idle window, and only so often. A refusal uses up nothing."""

    def __init__(self, per_window: int = 5, per_day: int = 20, earlier: Iterable[float] = ()) -> None:
        """`earlier` holds the times of past commits, so that a restart does not reset the daily limit."""
        self._per_window, self._per_day = per_window, per_day
        self._commits = deque(sorted(earlier))
        self._left: int | None = None

    @contextmanager
    def window(self) -> Iterator[None]:
        """Whoever knows that nothing is at work opens it. A window inside another shares its limit."""
        outermost = self._left is None
        if outermost:
            self._left = self._per_window
        try:
            yield
        finally:
            if outermost:
                self._left = None

    def refusal(self, now: float) -> str:
        """Why nothing can be committed now, if so."""
        while self._commits and self._commits[0] <= now - DAY:
            self._commits.popleft()
        if self._left is None:
            return "changes are committed only in an idle window"
        if self._left <= 0:
            return f"at most {self._per_window} changes are committed in one idle window"
        if len(self._commits) >= self._per_day:
            return f"at most {self._per_day} changes are committed in a day"
        return ""

    def commit(self, review: Review[P, S], current: S, now: float) -> S:
        """Give the very state that the critics saw, to put in place of `current`. Raises `UserError` with why not."""
        stale = "" if current == review.trial.before else "things have changed since it was evaluated"
        if reason := review.reason or stale or self.refusal(now):
            raise UserError(f"Not committed: {reason}.")
        self._left = (self._left or 0) - 1
        self._commits.append(now)
        return review.trial.after
