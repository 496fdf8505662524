"""Honest answers about a world. A property that was never set is unknown, not false."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import compress

from worldmodel.belief.calibration import Calibration, calibration
from worldmodel.world.definition import Value
from worldmodel.world.engine.matching import Query, Row, bound_by, unbound
from worldmodel.world.engine.state import IS, ROOT_TYPE, State, is_property, is_relation
from worldmodel.world.engine.statements import Condition, Link, Not, Part, links, spell
from worldmodel.world.model import World
from worldmodel.world.reports import Knowledge
from worldmodel.world.strips.grounding import Variable

MAX_LISTED = 50


def _properties(parts: Iterable[Part]) -> list[Link]:
    return [link for link in links(parts) if is_property(link.predicate)]


def _parts(conditions: Sequence[Condition]) -> list[Part]:
    return [part for condition in conditions for part in condition.parts]


def _unheard_of(world: World, conditions: Sequence[Condition]) -> str:
    """A name about which the world has nothing to say either way."""
    labels = world.written().union(link.predicate for query in world.laws.queries() for link in links(query.parts))
    for link in links(_parts(conditions)):
        if is_relation(link.predicate) and link.predicate not in labels:
            return f"the world says nothing of the relation {link.predicate!r}"
    return ""


def _settled_by(link: Link, outer: Sequence[Variable]) -> bool:
    """Whether it is about one entity in each match, and not about anything at all."""
    return link.subject in outer or not isinstance(link.subject, Variable)


def _unset(state: State, reads: list[Link], values: dict[Value, Value]) -> str:
    for predicate, term, _ in reads:
        if state.get(predicate, entity := values.get(term, term)) is None:
            return f"{spell(entity)}{predicate}"
    return ""


def _open_property(state: State, conditions: Sequence[Condition]) -> str:
    """An unset property on which the answer depends: the conditions that do not read it can all be met."""
    outer = bound_by(_parts(conditions))
    reads = [[link for link in _properties(each.parts) if _settled_by(link, outer)] for each in conditions]
    frame = [part for part in _parts(conditions) if isinstance(part, Link) and part.predicate[0] not in ".@"]
    frame += dict.fromkeys(Link(IS, link.subject, ROOT_TYPE) for each in reads for link in each)
    candidates = Query(frame)
    by_kept: dict[tuple[bool, ...], dict[Row, str]] = defaultdict(dict)
    for row in candidates.match(state):
        values: dict[Value, Value] = dict(zip(candidates.variables, row, strict=True))
        if any(unset := [_unset(state, each, values) for each in reads]):
            by_kept[tuple(not name for name in unset)][row] = max(unset)
    for kept, rows in by_kept.items():
        rest = list(compress(conditions, kept))
        bound = bound_by([*frame, *_parts(rest)])
        query = Query([*frame, *_parts([each for each in rest if not unbound(each.parts, bound)])])
        if found := query.match(state, candidates.variables, rows):
            return min(rows[row[: len(candidates.variables)]] for row in found)
    return ""


def evaluate(world: World, conditions: Sequence[Condition]) -> Knowledge:
    """Whether the conditions can all be met, in three-valued logic, from the state alone."""
    if reason := _unheard_of(world, conditions):
        return Knowledge("unknown", 0.0, reason)
    parts, state = _parts(conditions), world.state
    outer = bound_by(parts)
    # A negated condition on a property is known to hold only if that property is set, on all that it is about.
    known: list[Link] = []
    doubts: list[Condition] = []
    for negation in (part for part in parts if isinstance(part, Not)):
        for link in _properties(negation.parts):
            if _settled_by(link, outer):
                known.append(link._replace(value=Variable(f"?{spell(link.subject)}{link.predicate}")))
            else:
                doubts.append(Condition("", (link._replace(value=Variable("?.")),)))
    query = Query([*parts, *known])
    rows = query.match(state)
    for questions in [[doubt] for doubt in doubts] if rows else [conditions]:
        if name := _open_property(state, questions):
            return Knowledge("unknown", 0.0, f"{name} is not set")
    matches = [query.name_values(row) for row in nsmallest(MAX_LISTED, rows, key=repr)]
    return Knowledge("yes" if rows else "no", 1.0, "", list(filter(None, matches)), len(rows))


def calibration_of(world: World) -> Calibration:
    """Of the model's predictions for the steps that were reported from reality."""
    return calibration([(step.expected, step.right) for step, *_ in world.history if step.expected is not None])
