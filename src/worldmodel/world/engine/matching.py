"""Find the bindings that meet a set of conditions, by joins over the state's indexes.

Bindings travel as a list of rows, and each condition is one pass over that list. A row starts with the query's
constants, so every term is a column.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from worldmodel.errors import UserError
from worldmodel.world.definition import Value
from worldmodel.world.engine.state import State, is_relation
from worldmodel.world.engine.statements import Link, Not, Part, Term, Test, mentions
from worldmodel.world.strips.grounding import Variable, columns

MAX_MATCHES = 5_000_000

T = TypeVar("T")
Row = tuple[Value, ...]
_Pass = Callable[[State, list[Row]], list[Row]]
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def compare(sign: str, left: Value, right: Value, tick: int) -> bool:
    """Only numbers have an order."""
    if sign in ("==", "!="):
        return (left == right) == (sign == "==")
    if isinstance(left, str) or isinstance(right, str):
        return False
    return tick - left < right if sign == "within" else _ORDERINGS[sign](left, right)


def _refuse_beyond_limit(count: int) -> None:
    if count > MAX_MATCHES:
        raise UserError(f"the conditions have more than {MAX_MATCHES:,} matches; tie their variables together")


def _keep_tested(sign: str, left: int, right: int, state: State, rows: list[Row]) -> list[Row]:
    return [row for row in rows if compare(sign, row[left], row[right], state.tick)]


def _keep_linked(predicate: str, subject: int, value: int, state: State, rows: list[Row]) -> list[Row]:
    values = state.forward[predicate].get
    return [row for row in rows if row[value] in values(row[subject], ())]


def _keep_any(predicate: str, forward: bool, known: int, state: State, rows: list[Row]) -> list[Row]:
    index = (state.forward if forward else state.backward)[predicate]
    return [row for row in rows if row[known] in index]


def _follow(predicate: str, forward: bool, known: int, state: State, rows: list[Row]) -> list[Row]:
    others = (state.forward if forward else state.backward)[predicate].get
    if len(rows) * len((state.backward if forward else state.forward)[predicate]) > MAX_MATCHES:
        _refuse_beyond_limit(sum([len(others(row[known], ())) for row in rows]))
    return [(*row, other) for row in rows for other in others(row[known], ())]


def _scan(predicate: str, state: State, rows: list[Row]) -> list[Row]:
    pairs = [(subject, value) for subject, values in state.forward[predicate].items() for value in values]
    _refuse_beyond_limit(len(rows) * len(pairs))
    return [row + pair for row in rows for pair in pairs]


def _keep_unmet(passes: list[_Pass], state: State, rows: list[Row]) -> list[Row]:
    width = len(rows[0])
    met = {row[:width] for row in _run(passes, state, rows)}
    return [row for row in rows if row not in met] if met else rows


def _run(passes: list[_Pass], state: State, rows: list[Row]) -> list[Row]:
    for step in passes:
        if not rows:
            break
        rows = step(state, rows)
    return rows


class _Planner:
    """Orders the conditions for one set of variables that are known beforehand."""

    def __init__(self, layout: list[tuple[type, Term]], outer: Sequence[Variable]) -> None:
        self.layout = layout
        self._outer = outer

    def column(self, term: Term) -> int:
        return self.layout.index((type(term), term))

    def _knows(self, term: Term) -> bool:
        return (type(term), term) in self.layout

    def _rank(self, part: Part) -> int:
        """Filters, then steps along an edge from a known entity, then look-ups by a constant, then scans."""
        if not isinstance(part, Link):
            needed = [name for name in mentions([part]) if isinstance(part, Test) or name in self._outer]
            return 1 if all(map(self._knows, needed)) else 9
        known = [term for term in (part.subject, part.value) if self._knows(term)]
        if len(known) != 1:
            return 0 if known else 6
        if not is_relation(part.predicate):
            return 2 if self._knows(part.subject) else 5
        return 3 if isinstance(known[0], Variable) else 4

    def _link(self, link: Link, *, only_existence: bool) -> list[_Pass]:
        predicate, subject, value = link
        forward = self._knows(subject)
        if forward and self._knows(value):
            return [partial(_keep_linked, predicate, self.column(subject), self.column(value))]
        if forward or self._knows(value):
            known, other = (subject, value) if forward else (value, subject)
            self.layout.append((Variable, other))
            return [partial(_keep_any if only_existence else _follow, predicate, forward, self.column(known))]
        self.layout += [(Variable, subject), (Variable, value)]
        same = partial(_keep_tested, "==", len(self.layout) - 2, len(self.layout) - 1)
        return [partial(_scan, predicate), same] if subject == value else [partial(_scan, predicate)]

    def plan(self, parts: Iterable[Part], first: Link | None = None, *, negated: bool = False) -> list[_Pass]:
        pending, passes = list(parts), []
        while pending:
            part = min(pending, key=self._rank)
            if first and self._rank(part) > 1:
                part, first = first, None
            pending.remove(part)
            if isinstance(part, Link):
                passes += self._link(part, only_existence=negated and not pending)
            elif isinstance(part, Test):
                passes.append(partial(_keep_tested, part.sign, self.column(part.left), self.column(part.right)))
            else:
                inner = _Planner(self.layout.copy(), self._outer).plan(part.parts, negated=True)
                passes.append(partial(_keep_unmet, inner))
        return passes


class _Plan(NamedTuple):
    passes: list[_Pass]
    result: Callable[[Row], Row]


def bound_by(parts: Iterable[Part]) -> list[Variable]:
    """The variables that a match gives values to."""
    return mentions(part for part in parts if isinstance(part, Link))


def unbound(parts: Sequence[Part], given: Iterable[Variable] = ()) -> list[Variable]:
    """The variables that are only compared, and so could be anything."""
    bound = [*given, *bound_by(parts)]
    loose = [name for name in mentions(part for part in parts if isinstance(part, Test)) if name not in bound]
    return loose + [name for part in parts if isinstance(part, Not) for name in unbound(part.parts, bound)]


def _constants(parts: Iterable[Part]) -> list[Term]:
    nested = (_constants(part.parts) if isinstance(part, Not) else part[1:] for part in parts)
    return [term for terms in nested for term in terms if not isinstance(term, Variable)]


class Query:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)
        if loose := unbound(self.parts):
            raise UserError(f"nothing says what {loose[0]} is; add a condition such as '{loose[0]} is TYPE'")
        found = [part for part in self.parts if isinstance(part, Link)]
        self._links = [link for link in found if mentions([link])]
        self.variables = tuple(bound_by(self.parts))
        ends = {end for link in found for end in link[1 : 2 + is_relation(link.predicate)]}
        self._entities = [at for at, name in enumerate(self.variables) if name in ends]
        self._constants = tuple(_constants(self.parts))
        self._plans: dict[tuple[tuple[Variable, ...], Link | None], _Plan] = {}

    def _narrowest(self, state: State) -> Link | None:
        def size(link: Link) -> int:
            if not isinstance(link.subject, Variable):
                return len(state.forward[link.predicate].get(link.subject, ()))
            if not isinstance(link.value, Variable):
                return len(state.backward[link.predicate].get(link.value, ()))
            return 2 * len(state.forward[link.predicate])

        return min(self._links, key=size, default=None)

    def match(self, state: State, given: tuple[Variable, ...] = (), seeds: Iterable[Row] = ((),)) -> list[Row]:
        """Rows of values for `variables`, in no order, that extend one of the `seeds`, which are values for `given`."""
        first = self._narrowest(state) if not given and len(self._links) > 1 else None
        if (plan := self._plans.get((given, first))) is None:
            planner = _Planner([(type(term), term) for term in (*self._constants, *given)], self.variables)
            passes = planner.plan(self.parts, first)
            plan = self._plans[given, first] = _Plan(passes, columns([planner.column(v) for v in self.variables]))
        return list(map(plan.result, _run(plan.passes, state, [self._constants + seed for seed in seeds])))

    def entities(self, row: tuple[T, ...]) -> tuple[T, ...]:
        """A match, cut down to who takes part in it."""
        return tuple([row[at] for at in self._entities])

    def name_values(self, row: Row) -> dict[str, Value]:
        """A match by the variables that its author wrote."""
        return {name: value for name, value in zip(self.variables, row, strict=True) if "." not in name}
