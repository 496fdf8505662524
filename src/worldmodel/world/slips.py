"""Things that are legal in a definition and are probably slips. A forbidden state with a slip in it never matches."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from worldmodel.world.definition import Value
from worldmodel.world.engine.state import IS, OWN_TYPE, is_property, is_stamp
from worldmodel.world.engine.statements import Link, Not, Part, Test, links, spell
from worldmodel.world.model import World
from worldmodel.world.planning.vetoes import forbidden_now
from worldmodel.world.strips.grounding import Variable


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


def _slips(world: World) -> Iterator[str]:
    laws, state = world.laws, world.state
    parts = (*(part for query in laws.queries() for part in query.parts), *laws.goal(world.definition.goal).parts)
    written = {name for name, index in state.forward.items() if index}
    written.update(effect.target.predicate for _, effects in laws.causes() for effect in effects.effects)
    for name in sorted({link.predicate for link in links(parts) if not is_stamp(link.predicate)} - written - {IS}):
        near = "".join(f"; did you mean {each!r}?" for each in get_close_matches(name, sorted(written), n=1))
        yield f"a condition reads {name!r}, which nothing sets{near}"
    expected = defaultdict(set)
    for name, value in _compared(parts):
        if not isinstance(value, Variable) and is_property(name) and name != OWN_TYPE:
            expected[name].add(_kind(value))
    for name, kinds in expected.items():
        if odd := [value for value in state.backward[name] if _kind(value) not in kinds]:
            yield f"{name!r} is compared with {min(kinds)}, but has the value {spell(min(odd, key=str))}"
    for one, other in pairwise(sorted(map(str, laws.vocabulary.types), key=lambda name: (name.casefold(), name))):
        if one.casefold() == other.casefold():
            yield f"the types {one!r} and {other!r} differ only in case"


def warnings(world: World) -> list[str]:
    return [*_slips(world), *(f"the forbidden state {name} holds already" for name in forbidden_now(world))]
