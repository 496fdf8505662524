"""From schemas with variables to the ground actions that can be reached.

Reachability ignores deletes, which makes it a Datalog program. It is run semi-naively, with hash joins.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeVar

from worldmodel.world.strips.budget import Budget, OutOfBudget

MAX_ROWS = 2_000_000

T = TypeVar("T")
Atom = tuple[Hashable, ...]
"""A predicate, then its arguments."""
Row = tuple[Hashable, ...]


class Variable(str):
    """A name such as `?x`, told apart from a constant by its type."""

    __slots__ = ()


class Schema(NamedTuple):
    """An action with variables. Each variable occurs in `needs`."""

    name: str
    parameters: Sequence[Variable]
    needs: Sequence[Atom]
    forbids: Sequence[Atom]
    adds: Sequence[Atom]
    deletes: Sequence[Atom]
    free: bool = False
    """Taking it does not count as a step."""


class Problem(NamedTuple):
    schemas: Sequence[Schema]
    start: Sequence[Atom]
    goal: Sequence[Atom]
    goal_forbids: Sequence[Atom] = ()


class Instance(NamedTuple):
    schema: Schema
    arguments: Row
    needs: list[Atom]
    forbids: list[Atom]
    adds: list[Atom]
    deletes: list[Atom]


def variables(atoms: Iterable[Atom]) -> list[Variable]:
    return list(dict.fromkeys(term for atom in atoms for term in atom if type(term) is Variable))


def columns(positions: Sequence[int]) -> Callable[[tuple[T, ...]], tuple[T, ...]]:
    """Like `itemgetter`, but it gives a tuple for any number of positions."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


class _Table:
    """The reached atoms that fit one pattern, cut down to the pattern's variables."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        """`shape` gives, for each position of the pattern, where its variable first stands, or -1 for a constant."""
        self.rows: list[Row] = []
        self.users: list[tuple[_Join, int]] = []
        self._project = columns([at for at, first in enumerate(shape) if at == first])
        self._repeats = [(at, first) for at, first in enumerate(shape) if 0 <= first < at]
        self._indexes: dict[tuple[int, ...], tuple[Callable[[Row], Row], dict[Row, list[Row]]]] = {}

    def extend(self, atoms: list[Atom]) -> list[Row]:
        for at, first in self._repeats:
            atoms = [atom for atom in atoms if atom[at] == atom[first]]
        rows = list(map(self._project, atoms))
        self.rows += rows
        for key, index in self._indexes.values():
            for row in rows:
                index[key(row)].append(row)
        return rows

    def index(self, positions: tuple[int, ...]) -> dict[Row, list[Row]]:
        if positions not in self._indexes:
            key, index = self._indexes[positions] = columns(positions), defaultdict(list)
            for row in self.rows:
                index[key(row)].append(row)
        return self._indexes[positions][1]


_JoinStep = tuple[Callable[[Row], Row], dict[Row, list[Row]]]


class _Join:
    """Finds the bindings of one schema. It sleeps until each of its tables has a row."""

    def __init__(self, schema: Schema, tables: list[_Table]) -> None:
        self.schema = schema
        self.tables = tables
        self.empty_tables = len(tables)
        self.awake = False
        self.bindings: dict[Row, None] = {}
        self.variables = variables(schema.needs)
        self._plans: dict[int, tuple[list[_JoinStep], Callable[[Row], Row]]] = {}

    def run(self, first: int, rows: list[Row]) -> list[Row]:
        """The new bindings in which precondition number `first` is one of `rows`."""
        if first not in self._plans:
            self._plans[first] = self._plan(first)
        steps, binding = self._plans[first]
        for key, index in steps:
            if len(rows) * len(index.get((), ())) > MAX_ROWS or len(rows) > MAX_ROWS:
                raise OutOfBudget(f"the action {self.schema.name} has more than {MAX_ROWS:,} instances")
            rows = [row + more for row in rows for more in index.get(key(row), ())]
        fresh = dict.fromkeys(found for found in map(binding, rows) if found not in self.bindings)
        self.bindings.update(fresh)
        return list(fresh)

    def _plan(self, first: int) -> tuple[list[_JoinStep], Callable[[Row], Row]]:
        """Filters come first, then joins on a shared variable, and products last."""
        pending = {at: variables([atom]) for at, atom in enumerate(self.schema.needs)}
        layout = pending.pop(first, [])
        steps: list[_JoinStep] = []

        def cost(at: int) -> tuple[bool, bool, int, int]:
            unbound = sum(name not in layout for name in pending[at])
            return unbound > 0, unbound == len(pending[at]), unbound - len(pending[at]), len(self.tables[at].rows)

        pending = {at: names for at, names in pending.items() if names}
        while pending:
            at = min(pending, key=cost)
            names = pending.pop(at)
            shared = tuple(column for column, name in enumerate(names) if name in layout)
            steps.append((columns([layout.index(names[column]) for column in shared]), self.tables[at].index(shared)))
            layout += names
        return steps, columns([layout.index(name) for name in self.variables])

    def fill(self, templates: Sequence[Atom], bindings: list[Row]) -> list[list[Atom]]:
        """For each template, its atom under each binding."""
        filled = []
        for template in templates:
            if Variable not in map(type, template):
                filled.append([template] * len(bindings))
                continue
            width = len(self.variables)
            pick = columns(
                [
                    self.variables.index(term) if type(term) is Variable else width + at
                    for at, term in enumerate(template)
                ]
            )
            filled.append([pick(binding + template) for binding in bindings])
        return filled


class _Reach:
    def __init__(self, problem: Problem) -> None:
        self.changing = {atom[0] for schema in problem.schemas for atom in (*schema.adds, *schema.deletes)}
        self.reached = dict.fromkeys(problem.start)
        # By predicate, then by where the pattern has constants, then by those constants.
        self._tables: dict[Hashable, dict[tuple[int, ...], dict[Row, _Table]]] = defaultdict(dict)
        self.joins = [_Join(schema, [self._table(atom) for atom in schema.needs]) for schema in problem.schemas]
        for join in self.joins:
            for at, table in enumerate(join.tables):
                table.users.append((join, at))

    def _table(self, pattern: Atom) -> _Table:
        shape = tuple([pattern.index(term) if type(term) is Variable else -1 for term in pattern])
        constants = tuple([term for term in pattern if type(term) is not Variable])
        tables = self._tables[pattern[0]].setdefault(shape, {})
        if constants not in tables:
            tables[constants] = _Table(shape)
        return tables[constants]

    def _distribute(self, atoms: Iterable[Atom]) -> dict[_Table, list[Atom]]:
        by_predicate, arrivals = defaultdict(list), defaultdict(list)
        for atom in atoms:
            by_predicate[atom[0]].append(atom)
        for predicate, group in by_predicate.items():
            for shape, tables in self._tables[predicate].items():
                constants = columns([at for at, first in enumerate(shape) if first < 0])
                for atom in group:
                    if table := tables.get(constants(atom)):
                        arrivals[table].append(atom)
        return arrivals

    def _work(self, atoms: Iterable[Atom]) -> list[tuple[_Join, int, list[Row]]]:
        """Take in new atoms, and list the joins that they call for."""
        work, woken = [], []
        for table, arrivals in self._distribute(atoms).items():
            was_empty = not table.rows
            if not (rows := table.extend(arrivals)):
                continue
            for join, at in table.users:
                join.empty_tables -= was_empty
                if join.awake:
                    work.append((join, at, rows))
                elif was_empty and not join.empty_tables:
                    woken.append(join)
        for join in woken:
            join.awake = True
            widest = max(range(len(join.tables)), key=lambda at: len(join.tables[at].rows[0]))
            work.append((join, widest, join.tables[widest].rows))
        return work

    def _allowed(self, join: _Join, bindings: list[Row]) -> list[Row]:
        """Without the bindings that a forbidden atom rules out for good."""
        for template in join.schema.forbids:
            if template[0] not in self.changing:
                [atoms] = join.fill([template], bindings)
                bindings = [row for row, atom in zip(bindings, atoms, strict=True) if atom not in self.reached]
        return bindings

    def run(self, budget: Budget) -> dict[_Join, list[Row]]:
        found: dict[_Join, list[Row]] = defaultdict(list)
        work = self._work(self.reached) + [(join, 0, [()]) for join in self.joins if not join.tables]
        while work:
            fresh: dict[Atom, None] = {}
            for join, first, rows in work:
                if bindings := self._allowed(join, join.run(first, rows)):
                    budget.check_time()
                    found[join] += bindings
                    for atoms in join.fill(join.schema.adds, bindings):
                        fresh.update((atom, None) for atom in atoms if atom not in self.reached)
            self.reached.update(fresh)
            work = self._work(fresh)
        return found


def ground(problem: Problem, budget: Budget) -> list[Instance]:
    """Each action that may ever apply. Conditions on predicates that never change are settled here, and left out."""
    reach = _Reach(problem)
    instances = []
    for join, bindings in reach.run(budget).items():
        budget.check_time()
        schema = join.schema
        parts = []
        for templates in (schema.needs, schema.forbids, schema.adds, schema.deletes):
            filled = join.fill([atom for atom in templates if atom[0] in reach.changing], bindings)
            parts.append(map(list, zip(*filled, strict=True)) if filled else ([] for _ in bindings))
        arguments = map(columns([join.variables.index(name) for name in schema.parameters]), bindings)
        instances += [Instance(schema, *fields) for fields in zip(arguments, *parts, strict=True)]
    return instances
