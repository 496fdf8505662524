"""Carry out effects on a state."""

import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from worldmodel.errors import UserError
from worldmodel.world.definition import Value
from worldmodel.world.engine.matching import Row
from worldmodel.world.engine.state import IS, OWN_TYPE, ROOT_TYPE, Atom, State, is_relation
from worldmodel.world.engine.statements import Effect, mentions, spell
from worldmodel.world.strips.grounding import Variable

# So that ten steps of 0.1 make 1.
DECIMALS = 12

ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+=": operator.add, "-=": operator.sub, "*=": operator.mul}
# Removals come first, so that what is both removed and added ends up present.
_ORDER = {"unlink": 0, "unset": 0, "delete": 0, "create": 1}


def lineage(kind: str, parents: Mapping[str, str]) -> list[str]:
    """A type and its ancestors."""
    chain = [kind]
    while kind != ROOT_TYPE:
        kind = parents.get(kind) or ROOT_TYPE
        if kind in chain:
            raise UserError(f"the types form a circle: {' -> '.join([*chain, kind])}")
        chain.append(kind)
    return chain


def birth(entity: Value, kinds: list[str]) -> list[Atom]:
    return [(OWN_TYPE, entity, kinds[0]), *((IS, entity, kind) for kind in kinds)]


def _delete(state: State, entity: Value) -> None:
    state.toggle(state.about(entity))
    for label in filter(is_relation, list(state.backward)):
        state.toggle([(label, subject, entity) for subject in state.backward[label].get(entity, ())])


def _calculate(sign: str, old: Value | None, value: Value) -> Value:
    if isinstance(old, str | bool) or isinstance(value, str | bool):
        raise UserError(f"{sign} needs numbers, and found {spell(0 if old is None else old)} and {spell(value)}")
    result = ARITHMETIC[sign](old or 0, value)
    if abs(result) > sys.float_info.max:
        raise UserError("the result is too large")
    return round(result, DECIMALS)


def _require(state: State, *entities: Value) -> None:
    for entity in entities:
        if not state.exists(entity):
            raise UserError(f"there is no entity {spell(entity)} at that point")


def _apply(state: State, verb: str, atom: Atom, parents: Mapping[str, str]) -> None:
    predicate, subject, value = atom
    if verb == "=" or verb in ARITHMETIC:
        _require(state, subject)
        state.assign(predicate, subject, value if verb == "=" else _calculate(verb, state.get(*atom[:2]), value))
    elif verb == "link" and atom not in state:
        _require(state, subject, value)
        state.toggle([atom])
    elif verb == "unlink" and atom in state:
        state.toggle([atom])
    elif verb == "unset":
        state.assign(predicate, subject, None)
    elif verb == "delete":
        _delete(state, subject)
    elif verb == "create" and not state.exists(subject):
        state.toggle(birth(subject, lineage(str(value), parents)))
    elif verb == "create" and atom not in state:
        raise UserError(f"{spell(subject)} exists already, with another type")


class Effects:
    """Effects that take their variables from the rows of one query."""

    def __init__(self, effects: Iterable[Effect], variables: Sequence[Variable], parents: Mapping[str, str]) -> None:
        self.effects = sorted(effects, key=lambda effect: _ORDER.get(effect.verb, 2))
        self._parents = parents
        self._columns = {name: column for column, name in enumerate(variables)}
        self._depends = []
        for effect in self.effects:
            names = mentions([effect.target, *effect.reads])
            if loose := [name for name in names if name not in self._columns]:
                raise UserError(f"{effect.text!r} uses {loose[0]}, which no parameter or condition binds")
            self._depends.append([self._columns[name] for name in names])

    def apply(self, state: State, rows: Sequence[Row]) -> None:
        """Each effect happens once for each way in which the rows bind its variables."""
        for effect, depends in zip(self.effects, self._depends, strict=True):
            predicate, subject, value = effect.target
            for row in rows if len(rows) == 1 else {tuple(row[at] for at in depends): row for row in rows}.values():
                atom = (
                    predicate,
                    row[self._columns[subject]] if isinstance(subject, Variable) else subject,
                    row[self._columns[value]] if isinstance(value, Variable) else value,
                )
                try:
                    _apply(state, effect.verb, atom, self._parents)
                except UserError as error:
                    raise UserError(f"{effect.text!r}: {error}") from None
