"""Heuristics from the task without deletes, computed for all actions at once in one wide integer.

Each action owns a field of that integer. From the low end: a bit for each precondition, a bit for each add effect,
and a guard. A fact's bits are set for as long as the fact is unreached. With the effect bits masked off, subtracting
one from every field borrows through exactly those whose preconditions are all clear, and turns their effect bits on.
So one subtraction finds a whole layer of the planning graph, and the interpreter takes one step for each fact reached,
however many actions there are. An action is known by the lowest position of its field.
"""

from functools import reduce
from operator import and_, or_

from worldmodel.world.strips.budget import OutOfBudget
from worldmodel.world.strips.task import Action, Task, pack, to_mask, to_positions

# One mask as wide as the whole integer is kept for each fact: a gigabyte at this limit.
MAX_BITS = 8_000_000_000

Landmarks = tuple[int, ...]
"""Disjoint sets of actions, as masks. Every plan takes an action from each, so none is shorter than this."""


class Relaxation:
    def __init__(self, task: Task) -> None:
        self.actions: dict[int, Action] = {}
        self._goal = task.goal
        self._fact_count = len(task.facts)
        self._fact_at: list[int] = []
        self._owner: list[int] = []
        effects: list[int] = []
        for action in task.actions:
            low = len(self._fact_at)
            self._fact_at += (*action.needs, *action.adds, self._fact_count)
            self._owner += [low] * (len(self._fact_at) - low)
            self.actions[low] = action
            effects += range(low + len(action.needs), len(self._fact_at) - 1)
        width = len(self._fact_at)
        if width * self._fact_count > MAX_BITS:
            raise OutOfBudget(f"{len(task.actions):,} actions over {self._fact_count:,} facts would not fit in memory")
        places: list[list[int]] = [[] for _ in range(self._fact_count + 1)]
        for position, fact in enumerate(self._fact_at):
            places[fact].append(position)
        self._everything = (1 << width) - 1
        self._guards = pack(places.pop(), width)
        self._without = [self._everything ^ pack(positions, width) for positions in places]
        self._ones = pack(self.actions, width)
        self._effects = pack(effects, width)
        self._not_effects = self._everything ^ self._effects
        self._free = pack((low for low, action in self.actions.items() if action.free), width)
        self._entered: tuple[int, list[int], int] = (0, [], self._everything)

    def _enter(self, state: int) -> tuple[list[int], int]:
        """The facts of a state, and the integer with just those reached. Kept, as it is asked for repeatedly."""
        if state != self._entered[0]:
            facts = to_positions(state)
            self._entered = state, facts, reduce(and_, map(self._without.__getitem__, facts), self._everything)
        return self._entered[1:]

    def applicable(self, state: int) -> list[int]:
        borrowed = self._guards & ~((self._enter(state)[1] & self._not_effects) - self._ones)
        return [self._owner[guard] for guard in to_positions(borrowed)]

    def relaxed_plan(self, state: int) -> list[int] | None:
        """The FF heuristic: actions that reach the goal if nothing is deleted, earliest first. None at a dead end."""
        without, fact_at, ones = self._without, self._fact_at, self._ones
        effects, not_effects = self._effects, self._not_effects
        unreached = self._enter(state)[1]
        wanted = [fact for fact in self._goal if not state >> fact & 1]
        missing = wanted.copy()
        reached_by: dict[int, int] = {}
        while missing:
            layer = ((unreached & not_effects) - ones) & effects & unreached
            if not layer:
                return None
            while layer:
                position = layer.bit_length() - 1
                fact = fact_at[position]
                reached_by[fact] = position
                mask = without[fact]
                layer &= mask
                unreached &= mask
            while missing and missing[-1] in reached_by:
                missing.pop()
        return self._extract(wanted, reached_by)

    def _extract(self, wanted: list[int], reached_by: dict[int, int]) -> list[int]:
        plan = {}
        open_facts = set(wanted)
        for fact in reversed(reached_by):
            if fact in open_facts:
                low = self._owner[reached_by[fact]]
                plan[low] = action = self.actions[low]
                open_facts.update(action.needs)
        return [low for low in reversed(plan) if not plan[low].free]

    def landmarks(self, state: int, known: Landmarks = ()) -> Landmarks | None:
        """The landmark-cut heuristic, which never overestimates. None at a dead end.

        `known` are landmarks of this state that were found earlier, so that only the missing ones are looked for.
        """
        facts, unreached = self._enter(state)
        free = reduce(or_, known, self._free)
        at_hand = dict.fromkeys(facts, 0)
        found = list(known)
        while True:
            unreached = self._close(unreached, free, self._effects, at_hand)
            wanted = [fact for fact in self._goal if fact not in at_hand]
            if not wanted:
                return tuple(found)
            order = at_hand.copy()
            if (before_last := self._reach_all(wanted.copy(), unreached, free, order)) is None:
                return None
            cut = self._cut(max(wanted, key=order.__getitem__), before_last, free, order)
            found.append(cut)
            free |= cut

    def _close(self, unreached: int, actions: int, effects: int, order: dict[int, int]) -> int:
        """Reach all that these actions can by these effects, and number the facts in `order` as they come."""
        while layer := ((unreached & self._not_effects) - actions) & effects & unreached:
            unreached = self._number(layer, unreached, order)
        return unreached

    def _number(self, layer: int, unreached: int, order: dict[int, int]) -> int:
        """Reach the facts of one layer."""
        without, fact_at = self._without, self._fact_at
        while layer:
            fact = fact_at[layer.bit_length() - 1]
            order[fact] = len(order)
            mask = without[fact]
            layer &= mask
            unreached &= mask
        return unreached

    def _reach_all(self, missing: list[int], unreached: int, free: int, order: dict[int, int]) -> int | None:
        """Number facts by their h-max cost until none is missing. Gives the integer as it was before the last layer."""
        while True:
            before = unreached
            layer = ((unreached & self._not_effects) - self._ones) & self._effects & unreached
            if not layer:
                return None
            unreached = self._close(self._number(layer, unreached, order), free, self._effects, order)
            while missing[-1] in order:
                missing.pop()
                if not missing:
                    return before

    def _cut(self, costliest: int, unreached: int, free: int, order: dict[int, int]) -> int:
        """The actions by which a plan can first enter the zone from which the costliest goal may be had for free."""
        effects, not_effects = self._effects, self._not_effects
        zone = self._everything ^ self._without[costliest]
        while entries := ((zone & not_effects | self._guards) - free) & effects & zone:
            needs = self.actions[self._owner[entries.bit_length() - 1]].needs
            latest = max(needs, key=lambda fact: order.get(fact, len(order) + 1))
            zone |= self._everything ^ self._without[latest]
        unreached = self._close(unreached, self._ones, effects & ~zone, {})
        entries = ((unreached & not_effects) - self._ones) & effects & zone
        return to_mask(map(self._owner.__getitem__, to_positions(entries)))
