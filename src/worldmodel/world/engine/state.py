"""What is so, as a set of atoms that is indexed both ways and can be rolled back.

An atom is (predicate, subject, value). The predicate is a relation's label, `is` for each type of an entity up to the
root, `.name` for a property, or `@name` for the tick at which that property last changed. The one primitive is to
toggle an atom, so a difference between two states is a set of atoms, and applying it twice undoes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from worldmodel.world.definition import Value

Atom = tuple[str, Value, Value]
Index = dict[Value, set[Value]]

IS = "is"
ROOT_TYPE = "entity"
OWN_TYPE = ".type"
BEGINNING: Atom = ("@", "", 0)
"""Nothing is known to have stood unchanged for longer than the world has run."""


def stamp(predicate: str) -> str:
    return "@" + predicate[1:]


def is_stamp(predicate: str) -> bool:
    return predicate[0] == "@"


def is_property(predicate: str) -> bool:
    return predicate[0] == "."


def is_relation(predicate: str) -> bool:
    return predicate[0] not in ".@" and predicate != IS


def target(atom: Atom) -> tuple[Value, ...]:
    """What an atom speaks of: a property, whatever its value, or one relation."""
    return atom[:2] if atom[0][0] in ".@" else atom


def _toggle(index: Index, key: Value, member: Value) -> None:
    if (members := index.get(key)) is None:
        index[key] = {member}
    elif member not in members:
        members.add(member)
    elif len(members) == 1:
        del index[key]
    else:
        members.remove(member)


class State:
    def __init__(self, atoms: Iterable[Atom] = (), tick: int = 0) -> None:
        """No atom may be given twice."""
        self.tick = tick
        self.forward: dict[str, Index] = defaultdict(dict)
        self.backward: dict[str, Index] = defaultdict(dict)
        self.trail: list[Atom] = []
        self.shift(atoms)

    def __contains__(self, atom: Atom) -> bool:
        return atom[2] in self.forward[atom[0]].get(atom[1], ())

    def __iter__(self) -> Iterator[Atom]:
        return (atom for predicate in list(self.forward) for atom in self.atoms(predicate))

    def atoms(self, predicate: str) -> list[Atom]:
        return [(predicate, subject, value) for subject, values in self.forward[predicate].items() for value in values]

    def about(self, subject: Value) -> list[Atom]:
        return [(name, subject, value) for name, index in self.forward.items() for value in index.get(subject, ())]

    def get(self, predicate: str, subject: Value) -> Value | None:
        for value in self.forward[predicate].get(subject, ()):
            return value
        return None

    def exists(self, entity: Value) -> bool:
        return entity in self.forward[IS]

    def shift(self, atoms: Iterable[Atom]) -> None:
        """Toggle atoms without a trace on the trail."""
        for predicate, subject, value in atoms:
            _toggle(self.forward[predicate], subject, value)
            _toggle(self.backward[predicate], value, subject)

    def toggle(self, atoms: Iterable[Atom]) -> None:
        atoms = list(atoms)
        self.trail += atoms
        self.shift(atoms)

    def assign(self, predicate: str, subject: Value, value: Value | None) -> None:
        """Give a property its one value, or with None take it away."""
        old = self.get(predicate, subject)
        if old != value:
            self.toggle((predicate, subject, each) for each in (old, value) if each is not None)
            if is_property(predicate):
                self.assign(stamp(predicate), subject, self.tick)

    def since(self, mark: int) -> frozenset[Atom]:
        """The net difference since the trail had this length."""
        net: set[Atom] = set()
        for atom in self.trail[mark:]:
            if atom in net:
                net.remove(atom)
            else:
                net.add(atom)
        return frozenset(net)

    def undo(self, mark: int) -> None:
        self.shift(reversed(self.trail[mark:]))
        del self.trail[mark:]

    @contextmanager
    def trial(self) -> Iterator[int]:
        """Whatever is done inside is undone, at the cost of the changes and not of the state. Gives the mark."""
        mark, tick = len(self.trail), self.tick
        try:
            yield mark
        finally:
            self.undo(mark)
            self.tick = tick
