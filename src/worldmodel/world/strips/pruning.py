"""Moves and states that an optimal search may leave out, because others lead to a plan that is as short."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from itertools import pairwise
from operator import or_

from worldmodel.world.strips.grounding import Atom, Problem
from worldmodel.world.strips.task import Action, Task, absent, pack, present, to_mask, to_positions

# Stubborn sets are given up when, over this many moves, they have saved less than this share.
TRIAL_MOVES, WORTHWHILE = 500, 0.15


class StubbornSets:
    """Of the orders in which independent actions can be taken, keep one (Wehrle and Helmert, 2014).

    The set begins with the actions that add one missing goal. An action in it that is not applicable brings in those
    that add one of its missing needs, and one that is brings in those which it would hinder. So in any plan, the first
    action from the set could have come first.
    """

    def __init__(self, task: Task, actions: Mapping[int, Action]) -> None:
        self._goal, self._actions = task.goal, list(actions.values())
        self._bits = {move: number for number, move in enumerate(actions)}
        self._needers = self._by_fact(action.needs for action in self._actions)
        self._adders = self._by_fact(action.adds for action in self._actions)
        self._deleters = self._by_fact(action.deletes for action in self._actions)
        self._hindered: dict[int, int] = {}
        self._offered = self._kept = 0

    def _by_fact(self, lists: Iterable[list[int]]) -> dict[int, int]:
        numbers = defaultdict(list)
        for number, facts in enumerate(lists):
            for fact in facts:
                numbers[fact].append(number)
        return defaultdict(int, {fact: pack(found, found[-1]) for fact, found in numbers.items()})

    def _hinders(self, number: int) -> int:
        if number not in self._hindered:
            action = self._actions[number]
            masks = [self._needers[fact] | self._adders[fact] for fact in action.deletes]
            self._hindered[number] = reduce(or_, [*masks, *(self._deleters[fact] for fact in action.adds)], 0)
        return self._hindered[number]

    def prune(self, state: int, moves: list[int]) -> list[int]:
        if len(moves) < 2 or (self._offered > TRIAL_MOVES and self._kept > (1 - WORTHWHILE) * self._offered):
            return moves
        applicable = to_mask(map(self._bits.__getitem__, moves))
        stubborn = next((self._adders[fact] for fact in self._goal if not state >> fact & 1), 0)
        done = 0
        while (pending := stubborn & ~done) and applicable & ~stubborn:
            if ready := pending & applicable:
                stubborn = reduce(or_, map(self._hinders, to_positions(ready)), stubborn)
                done |= ready
            else:
                missing = [fact for fact in self._actions[pending.bit_length() - 1].needs if not state >> fact & 1]
                fact = min(missing, key=lambda fact: (self._adders[fact] & ~stubborn).bit_count())
                stubborn |= self._adders[fact]
                done |= self._needers[fact]
        kept = [move for move in moves if stubborn >> self._bits[move] & 1]
        self._offered += len(moves)
        self._kept += len(kept)
        return kept


def _swapped(fact: Atom, one: Hashable, other: Hashable) -> Atom:
    predicate, *terms = atom = present(fact)
    twin = (predicate, *(other if term == one else one if term == other else term for term in terms))
    return twin if atom is fact else absent(twin)


def _lookalikes(problem: Problem) -> list[list[Hashable]]:
    """Groups of objects that play the same part in the start and in the goal, and that no action names."""
    roles: dict[Hashable, set[tuple[int, Atom]]] = defaultdict(set)
    for part, atoms in enumerate((problem.start, problem.goal, problem.goal_forbids)):
        for predicate, *terms in atoms:
            for term in terms:
                roles[term].add((part, (predicate, *(None if each == term else each for each in terms))))
    for schema in problem.schemas:
        for _, *terms in (*schema.needs, *schema.forbids, *schema.adds, *schema.deletes):
            for term in terms:
                roles.pop(term, None)
    groups = defaultdict(list)
    for term, role in roles.items():
        groups[frozenset(role)].append(term)
    return [group for group in groups.values() if len(group) > 1]


class _Swap(dict[int, int]):
    """For the bits of a state that speak of two objects: which of them to toggle so that the two are in order."""

    def __init__(self, pairs: list[tuple[int, int]]) -> None:
        self._pairs = [1 << one | 1 << other for one, other in pairs]
        self.mask = reduce(or_, self._pairs, 0)

    def __missing__(self, bits: int) -> int:
        differing = reduce(or_, (pair for pair in self._pairs if (bits & pair).bit_count() == 1), 0)
        toggle = self[bits] = differing if bits ^ differing < bits else 0
        return toggle


class Twins:
    """States that differ only in which of some lookalike objects is which are equally far from the goal."""

    def __init__(self, problem: Problem, task: Task) -> None:
        about = defaultdict(list)
        for fact in task.facts:
            for term in set(present(fact)[1:]):
                about[term].append(fact)
        self._swaps = [
            _Swap([(task.facts[fact], task.facts[_swapped(fact, one, other)]) for fact in about[one]])
            for group in _lookalikes(problem)
            for one, other in pairwise(group)
            if about[one]
        ]

    def sorted(self, state: int) -> int:
        """The same for most such states, and never for others."""
        swaps, at = self._swaps, 0
        while at < len(swaps):
            if toggle := swaps[at][state & swaps[at].mask]:
                state ^= toggle
                at = max(at - 1, 0)
            else:
                at += 1
        return state
