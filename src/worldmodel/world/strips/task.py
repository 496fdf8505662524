"""A ground task over numbered facts, with only what matters to the goal. A state is an int with a bit for each fact."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, cast

from worldmodel.world.strips.budget import Budget
from worldmodel.world.strips.grounding import Atom, Instance, Problem, Row, ground

_NOT = object()


class Action(NamedTuple):
    name: str
    arguments: Row
    needs: list[int]
    adds: list[int]
    deletes: list[int]
    free: bool


class Task(NamedTuple):
    actions: list[Action]
    start: int
    goal: list[int]
    facts: dict[Atom, int]


def absent(atom: Atom) -> Atom:
    """The fact that holds exactly when `atom` does not."""
    return (_NOT, atom)


def present(fact: Atom) -> Atom:
    """The atom that a fact is about."""
    return cast(Atom, fact[1]) if fact[0] is _NOT else fact


def to_mask(facts: Iterable[int]) -> int:
    mask = 0
    for fact in facts:
        mask |= 1 << fact
    return mask


def pack(positions: Iterable[int], width: int) -> int:
    """`to_mask` for many positions in a wide integer, where shifting for each would take quadratic time."""
    packed = bytearray(width // 8 + 1)
    for position in positions:
        packed[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(packed, "little")


def to_positions(mask: int) -> list[int]:
    positions = []
    while mask:
        top = mask.bit_length() - 1
        positions.append(top)
        mask ^= 1 << top
    return positions


def _remove_negation(instances: list[Instance], negated: set[Atom]) -> None:
    for instance in instances:
        instance.needs.extend(map(absent, instance.forbids))
        gone = [absent(atom) for atom in instance.deletes if atom in negated]
        instance.deletes.extend([absent(atom) for atom in instance.adds if atom in negated])
        instance.adds.extend(gone)


def _relevant(instances: list[Instance], goal: list[Atom], fixed: set[Atom]) -> tuple[list[Instance], dict[Atom, int]]:
    """Walk back from the goal, numbering the facts on the way."""
    achievers = defaultdict(list)
    for number, instance in enumerate(instances):
        for atom in instance.adds:
            if atom not in instance.needs:
                achievers[atom].append(number)
    queue = [atom for atom in dict.fromkeys(goal) if atom not in fixed]
    facts = {atom: number for number, atom in enumerate(queue)}
    useful = set()
    for wanted in queue:
        for number in achievers[wanted]:
            if number not in useful:
                useful.add(number)
                for atom in instances[number].needs:
                    if atom not in facts and atom not in fixed:
                        facts[atom] = len(facts)
                        queue.append(atom)
    return [instances[number] for number in sorted(useful)], facts


def compile_task(problem: Problem, budget: Budget, *, exact: bool = True) -> Task:
    """Unless `exact`, the deletes are only those that may make a negated condition true, and nothing rests on them."""
    instances = ground(problem, budget)
    start = set(problem.start)
    for instance in instances if exact else ():
        # An atom that an action both adds and deletes ends up true.
        instance.deletes[:] = [atom for atom in instance.deletes if atom not in instance.adds]
    if negated := {atom for instance in instances for atom in instance.forbids}.union(problem.goal_forbids):
        _remove_negation(instances, negated)
        start.update(map(absent, negated - start))
    fixed = start.difference(*(instance.deletes for instance in instances)) if exact else set()
    goal = [*problem.goal, *map(absent, problem.goal_forbids)]
    instances, facts = _relevant(instances, goal, fixed)
    budget.check_time()

    def numbered(atoms: Iterable[Atom]) -> list[int]:
        return [fact for fact in map(facts.get, atoms) if fact is not None]

    actions = [
        Action(schema.name, arguments, numbered(needs), numbered(adds), numbered(deletes), schema.free)
        for schema, arguments, needs, _, adds, deletes in instances
    ]
    return Task(actions, to_mask(numbered(start)), numbered(goal), facts)
