"""From changed atoms to the bindings for which a query is worth trying again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from worldmodel.world.engine.matching import Query, Row
from worldmodel.world.engine.state import Atom, State, is_relation
from worldmodel.world.engine.statements import Effect, Link, Not, Part, Test, links
from worldmodel.world.strips.grounding import Variable

Seeds = dict[tuple[Variable, ...], set[Row]]
"""Values for some of a query's variables."""


class _Trigger(NamedTuple):
    """A change to an atom of this shape bears on a query. None fits anything."""

    query: int
    subject: object
    value: object
    given: tuple[Variable, ...]
    positions: tuple[int, ...]
    """Where in the atom the values of `given` are."""


def windows(parts: Iterable[Part]) -> set[tuple[str, int]]:
    """The stamps that temporal conditions read, each with how far back it looks."""
    found, previous = set(), None
    for part in parts:
        if isinstance(part, Not):
            found |= windows(part.parts)
        elif isinstance(part, Test) and part.sign == "within" and isinstance(previous, Link):
            found.add((previous.predicate, int(part.right)))
        previous = part
    return found


def _trigger(number: int, link: Link, outer: Sequence[Variable], *, by_value: bool) -> _Trigger:
    terms = {1: link.subject, 2: link.value} if by_value else {1: link.subject}
    given = {term: at for at, term in terms.items() if isinstance(term, Variable) and term in outer}
    constants = {at: term for at, term in terms.items() if not isinstance(term, Variable)}
    return _Trigger(number, constants.get(1), constants.get(2), tuple(given), tuple(given.values()))


def no_seeds() -> dict[int, Seeds]:
    return defaultdict(lambda: defaultdict(set))


def matches(query: Query, state: State, seeds: Seeds) -> set[Row]:
    return {row for given, rows in seeds.items() for row in query.match(state, given, rows)}


class Watch:
    """Over numbered queries. Each may come with effects, and is then also tried again when one of those is undone."""

    def __init__(self, watched: Iterable[tuple[Query, Iterable[Effect]]]) -> None:
        self._windows: set[tuple[str, int]] = set()
        self._triggers: dict[str, set[_Trigger]] = defaultdict(set)
        for number, (query, effects) in enumerate(watched):
            self._windows |= windows(query.parts)
            shapes = [(link, True) for link in links(query.parts)]
            shapes += [(effect.target, is_relation(effect.target.predicate)) for effect in effects]
            for link, by_value in shapes:
                self._triggers[link.predicate].add(_trigger(number, link, query.variables, by_value=by_value))

    def expired(self, state: State) -> Iterator[Atom]:
        """The stamps that this tick has put out of a temporal condition's sight. That counts as a change."""
        for predicate, ticks in self._windows:
            then = state.tick - ticks
            yield from ((predicate, subject, then) for subject in state.backward[predicate].get(then, ()))

    def notice(self, changes: Iterable[Atom], seeds: dict[int, Seeds]) -> None:
        for atom in changes:
            for query, subject, value, given, positions in self._triggers.get(atom[0], ()):
                if subject in (None, atom[1]) and value in (None, atom[2]):
                    seeds[query][given].add(tuple([atom[at] for at in positions]))
