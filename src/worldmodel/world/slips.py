"""Things that are legal in a definition and are probably slips of the pen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from unicodedata import normalize

from worldmodel.errors import UserError
from worldmodel.world.definition import Value
from worldmodel.world.engine.state import IS, OWN_TYPE, is_property, is_stamp
from worldmodel.world.engine.statements import Link, Not, Part, Test, links, spell
from worldmodel.world.engine.vocabulary import PlacedError, placed
from worldmodel.world.model import World
from worldmodel.world.planning.vetoes import forbidden_now
from worldmodel.world.strips.grounding import Variable

SOMEWHAT_LIKE, ALL_BUT_THE_SAME = 0.6, 0.8


def _kind(value: Value) -> str:
    return "text" if isinstance(value, str) else "true or false" if isinstance(value, bool) else "a number"


def _compared(parts: tuple[Part, ...]) -> Iterator[tuple[str, Value]]:
    """Each property with a constant that it is compared with."""
    names = {part.value: part.predicate for part in parts if isinstance(part, Link)}
    for part in parts:
        if isinstance(part, Not):
            yield from _compared(part.parts)
        elif isinstance(part, Link):
            yield part.predicate, part.value
        elif isinstance(part, Test) and part.left in names:
            yield names[part.left], part.right


def _unwritten(parts: Iterable[Part], written: set[str], likeness: float) -> Iterator[tuple[str, str]]:
    """Each predicate that is read and never set, with a question about the one that is most like it."""
    for name in sorted({link.predicate for link in links(parts) if not is_stamp(link.predicate)} - written):
        near = get_close_matches(name.casefold(), sorted(written), 1, likeness)
        yield name, "".join(f"; did you mean {each!r}?" for each in near)


def refuse_blind_spots(world: World) -> None:
    """With such a slip a forbidden state would never match, and a plan would pass that should be vetoed."""
    written = world.written()
    for ban in world.laws.bans:
        for name, question in _unwritten(ban.query.parts, written, ALL_BUT_THE_SAME):
            if question:
                with placed("forbidden", ban.name):
                    raise UserError(f"it reads {name!r}, which nothing sets{question}")
    spellings: dict[str, str] = {}
    for kind in sorted(map(str, world.laws.vocabulary.types)):
        if (other := spellings.setdefault(normalize("NFKC", kind).casefold(), kind)) != kind:
            raise PlacedError(f"the types {other!r} and {kind!r} look like one; spell them alike", (other,))


def _slips(world: World) -> Iterator[str]:
    laws, state = world.laws, world.state
    parts = (*(part for query in laws.queries() for part in query.parts), *laws.goal(world.definition.goal).parts)
    for name, question in _unwritten(parts, world.written(), SOMEWHAT_LIKE):
        yield f"a condition reads {name!r}, which nothing sets{question}"
    expected = defaultdict(set)
    for name, value in _compared(parts):
        if not isinstance(value, Variable) and is_property(name) and name != OWN_TYPE:
            expected[name].add(_kind(value))
    for name, kinds in expected.items():
        if odd := [value for value in state.backward[name] if _kind(value) not in kinds]:
            yield f"{name!r} is compared with {min(kinds)}, but has the value {spell(min(odd, key=str))}"
    asked_for = {str(link.value) for link in links(parts) if link.predicate == IS}
    for kind in sorted(set(map(str, laws.vocabulary.types)) - asked_for - world.definition.types.keys()):
        for near in get_close_matches(kind, asked_for, 1, ALL_BUT_THE_SAME):
            yield f"no condition asks for the type {kind!r}; did you mean {near!r}?"


def warnings(world: World) -> list[str]:
    return [*_slips(world), *(f"the forbidden state {name} holds already" for name in forbidden_now(world))]
