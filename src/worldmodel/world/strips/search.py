"""Greedy and optimal search, over any space of states. Each gives the moves of a plan, or None when there is none.

Both raise `OutOfBudget` rather than give up in silence, so None is a proof.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from typing import Generic, NamedTuple, Protocol, TypeVar

from worldmodel.world.strips.budget import Budget, OutOfBudget

State = TypeVar("State", bound=Hashable)
Move = TypeVar("Move")

# Each new best estimate earns the suggested moves this many extra turns. Many more, and a wrong turn is never left.
BOOST = 3
# The careful search gets one turn in this many even with no dead end in sight, since haste can dive for ever.
PATIENCE = 16


class Space(Protocol[State, Move]):
    @property
    def start(self) -> State: ...

    def is_goal(self, state: State) -> bool: ...

    def moves(self, state: State) -> Iterable[Move]: ...

    def after(self, state: State, move: Move) -> State | None:
        """None if the move cannot be made here."""

    def facts(self, state: State) -> int:
        """A bit for each fact that holds, by which a state is judged to be new in kind."""


Estimate = Callable[[State], tuple[int, Sequence[Move]] | None]
"""For greedy search: a guess at the distance to the goal, and moves to try first, in order. None at a dead end."""


class Bound(NamedTuple, Generic[State, Move]):
    """For optimal search: reasons why the goal is at least so far away. Their number must never overestimate."""

    extend: Callable[[State, tuple[int, ...]], tuple[int, ...] | None]
    """Given reasons that are known to hold in a state, all that can be found. None at a dead end."""
    settles: Callable[[Move], int]
    """A reason is a mask. It still holds after a move, unless it shares a bit with this."""


Parents = dict[State, tuple[State, Sequence[Move]] | None]
"""For each state that was reached, from where and by which moves."""


def _path(parents: Parents[State, Move], state: State) -> list[Move]:
    legs = []
    while (link := parents[state]) is not None:
        state, moves = link
        legs.append(moves)
    return [move for leg in reversed(legs) for move in leg]


def _follow(space: Space[State, Move], state: State, suggested: Sequence[Move]) -> tuple[State, list[Move]]:
    """Make as many of the suggested moves as can really be made. One such leap often saves dozens of estimates."""
    made: list[Move] = []
    while True:
        left = []
        for move in suggested:
            if (following := space.after(state, move)) is None:
                left.append(move)
            else:
                state = following
                made.append(move)
        if len(left) == len(suggested):
            return state, made
        suggested = left


class _Frontier(Generic[State, Move]):
    """Queues of states with their untried moves. A successor is made, and estimated, only when its turn comes."""

    def __init__(self, space: Space[State, Move], seen: Parents[State, Move]) -> None:
        self._space, self._seen = space, seen
        self._queues: tuple[list[tuple[int, int, int, State, Iterator[Move]]], ...] = ([], [])
        self._turns = [0, 0]
        self._facts_by_distance: dict[int, int] = defaultdict(int)
        self._best: int | None = None

    def _all_moves(self, state: State) -> Iterator[Move]:
        yield from self._space.moves(state)

    def add(self, state: State, distance: int, suggested: Sequence[Move]) -> None:
        facts, familiar = self._space.facts(state), self._facts_by_distance[distance]
        self._facts_by_distance[distance] = facts | familiar
        stale = not facts & ~familiar
        order = -len(self._seen)
        heappush(self._queues[0], (stale, distance, order, state, iter(suggested)))
        heappush(self._queues[1], (stale, distance, order, state, self._all_moves(state)))
        if self._best is None or distance < self._best:
            self._best = distance
            self._turns[0] -= BOOST

    def take(self) -> State | None:
        while any(self._queues):
            side = self._turns[1] < self._turns[0]
            side = side if self._queues[side] else not side
            state, moves = self._queues[side][0][3:]
            for move in moves:
                following = self._space.after(state, move)
                if following is not None and following not in self._seen:
                    self._seen[following] = state, (move,)
                    self._turns[side] += 1
                    return following
            heappop(self._queues[side])
        return None


_Turns = Generator[bool, None, list[Move] | None]
"""A search that pauses after each estimate, to say whether that was a dead end."""


def _hasty(space: Space[State, Move], estimate: Estimate[State, Move]) -> _Turns[Move]:
    """Best first, with deferred evaluation, preferred moves, look-ahead and a preference for novel states."""
    seen: Parents[State, Move] = {space.start: None}
    frontier = _Frontier(space, seen)
    state: State | None = space.start
    while state is not None:
        if space.is_goal(state):
            return _path(seen, state)
        guess = estimate(state)
        yield guess is None
        if guess is not None:
            frontier.add(state, *guess)
            ahead, moves = _follow(space, state, guess[1])
            if len(moves) > 1 and ahead not in seen:
                seen[ahead] = state, moves
                state = ahead
                continue
        state = frontier.take()
    return None


def _careful(space: Space[State, Move], estimate: Estimate[State, Move]) -> _Turns[Move]:
    """Best first, looking at each successor before it chooses one."""
    seen: Parents[State, Move] = {space.start: None}
    queue = [(0, 0, space.start)]
    while queue:
        state = heappop(queue)[2]
        if space.is_goal(state):
            return _path(seen, state)
        for move in space.moves(state):
            following = space.after(state, move)
            if following is not None and following not in seen:
                seen[following] = state, (move,)
                if (guess := estimate(following)) is not None:
                    heappush(queue, (guess[0], len(seen), following))
                yield guess is None
    return None


def greedy(
    space: Space[State, Move], estimate: Estimate[State, Move], budget: Budget, polish: int
) -> list[Move] | None:
    """Haste pays where mistakes can be undone. Each dead end is a sign that they cannot, and earns care a turn.

    `polish` is how many moves may be tried in order to shorten the plan, which can take the square of its length.
    """
    hasty, careful = _hasty(space, estimate), _careful(space, estimate)
    try:
        while True:
            budget.spend()
            if next(hasty) or budget.spent % PATIENCE == 0:
                budget.spend()
                next(careful)
    except StopIteration as end:
        plan: list[Move] | None = end.value
    with suppress(OutOfBudget):
        _shorten(space, plan or [], polish)
    return plan


def _shorten(space: Space[State, Move], plan: list[Move], tries: int) -> None:
    """Drop each move, with those that then cannot be made, if the goal is reached all the same. It stays a plan."""
    state, at = space.start, 0
    while at < len(plan) and (tries := tries - len(plan) + at) > 0:
        end, rest = state, []
        for move in plan[at + 1 :]:
            if (following := space.after(end, move)) is not None:
                end = following
                rest.append(move)
        if space.is_goal(end):
            plan[at:] = rest
        else:
            following = space.after(state, plan[at])
            assert following is not None
            state, at = following, at + 1


def optimal(
    space: Space[State, Move],
    bound: Bound[State, Move],
    budget: Budget,
    kind: Callable[[State], State] = lambda state: state,
) -> list[Move] | None:
    """A* for the fewest moves. States of one `kind` are equally far from the goal, so one stands for them all.

    A successor is queued with the reasons that it inherits, and more are sought only when it reaches the front.
    The bound then depends on the path, so a state is opened again when a shorter way to it turns up.
    """
    parents: Parents[State, Move] = {space.start: None}
    depths = {kind(space.start): 0}
    queue: list[tuple[int, int, int, bool, State, tuple[int, ...]]] = [(0, 0, 0, False, space.start, ())]
    pushed = 0
    while queue:
        total, distance, order, complete, state, reasons = heappop(queue)
        depth = total - distance
        if depth > depths[key := kind(state)]:
            continue
        if not complete:
            budget.check_time()
            if (found := bound.extend(state, reasons)) is None:
                depths[key] = -1
                continue
            reasons = found
            if len(reasons) > distance:
                heappush(queue, (depth + len(reasons), len(reasons), order, True, state, reasons))
                continue
        if not reasons and space.is_goal(state):
            return _path(parents, state)
        depth, known = depth + 1, len(depths)
        for move in space.moves(state):
            following = space.after(state, move)
            if following is not None and depth < depths.get(key := kind(following), depth + 1):
                depths[key], parents[following] = depth, (state, (move,))
                settled = bound.settles(move)
                kept = tuple([reason for reason in reasons if not reason & settled])
                pushed += 1
                heappush(queue, (depth + len(kept), len(kept), -pushed, False, following, kept))
        budget.spend(len(depths) - known)
    return None
