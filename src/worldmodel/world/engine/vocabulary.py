"""Read statements against the names that a world knows, so that a slip of the pen is an error with a place."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TypeVar

from worldmodel.errors import UserError
from worldmodel.world.definition import Definition, Value
from worldmodel.world.engine.effects import Effects, birth, lineage
from worldmodel.world.engine.matching import Query
from worldmodel.world.engine.state import BEGINNING, IS, ROOT_TYPE, Atom, is_relation
from worldmodel.world.engine.statements import NAME, Condition, Effect, Link, links, read_condition, read_effect, spell
from worldmodel.world.strips.grounding import Variable

MAX_STATEMENT_LENGTH = 2000
MAX_CONDITIONS = 500

Statement = TypeVar("Statement", Condition, Effect)


class PlacedError(UserError):
    """An error in a definition. `landmarks` are pieces of text that lead to its place in a file, in order."""

    def __init__(self, message: str, landmarks: tuple[str, ...]) -> None:
        super().__init__(message)
        self.landmarks = landmarks


@contextmanager
def placed(*path: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        inner = error.landmarks if isinstance(error, PlacedError) else ()
        raise PlacedError(f"{'.'.join(path)}: {error}", (*path, *inner)) from None


def unknown_name(kind: str, name: object, known: Iterable[object]) -> UserError:
    near = get_close_matches(str(name), [str(each) for each in known][:5000], n=1)
    return UserError(f"there is no {kind} {name!r}" + (f"; did you mean {near[0]!r}?" if near else ""))


def require_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot be a name; use letters, digits, '_' and '-'")


def _read(text: str, reader: Callable[[str], Statement], check: Callable[[Statement], None]) -> Statement:
    try:
        if len(text) > MAX_STATEMENT_LENGTH:
            raise UserError(f"a statement may have at most {MAX_STATEMENT_LENGTH} characters")
        statement = reader(text)
        check(statement)
    except UserError as error:
        raise PlacedError(f"{text[:200]!r}: {error}", (text,)) from None
    return statement


def read_conditions(texts: Iterable[str], check: Callable[[Condition], None] = lambda _: None) -> list[Condition]:
    found = [_read(text, read_condition, check) for text in texts]
    if len(found) > MAX_CONDITIONS:
        raise UserError(f"there may be at most {MAX_CONDITIONS} conditions in one list")
    return found


def _creations(texts: Iterable[str]) -> list[Link]:
    effects = (_read(text, read_effect, lambda _: None) for text in texts if text.lstrip().startswith("create"))
    return [effect.target for effect in effects if effect.verb == "create"]


def _required(effects: list[Effect]) -> list[Value]:
    """The entities, named outright, to which these effects add something without creating them."""
    ends = []
    for _, verb, (_, subject, value), _ in effects:
        if verb not in ("unlink", "unset", "delete", "create"):
            ends += [subject, value] if verb == "link" else [subject]
    created = {effect.target.subject for effect in effects if effect.verb == "create"}
    return [end for end in dict.fromkeys(ends) if not isinstance(end, Variable) and end not in created]


class Vocabulary:
    """The types and entities that exist or can be created."""

    def __init__(self, definition: Definition) -> None:
        self.parents = definition.types
        self.entities: set[Value] = set(definition.entities)
        self.types: set[Value] = {ROOT_TYPE, *self.parents, *self.parents.values()}
        self.types.update(properties.get("type", ROOT_TYPE) for properties in definition.entities.values())
        for kind in self.parents:
            with placed("types", kind):
                lineage(kind, self.parents)

    def learn(self, texts: Iterable[str]) -> None:
        """Take note of what these effects create."""
        for _, entity, kind in _creations(texts):
            self.entities.add(entity)
            self.types.add(kind)

    def _check(self, found: Iterable[Link], new: Container[Value] = ()) -> None:
        for predicate, subject, value in found:
            for term in (subject, value) if is_relation(predicate) else (subject,):
                if not (
                    isinstance(term, Variable) or term in self.entities or term in new or predicate == BEGINNING[0]
                ):
                    hint = "" if is_relation(predicate) else f" (for text, write {spell(f'{term}{predicate}')})"
                    raise UserError(f"{unknown_name('entity', term, self.entities)}{hint}")
            if predicate == IS and value and not (isinstance(value, Variable) or value in self.types or subject in new):
                raise unknown_name("type", value, self.types)

    def conditions(self, texts: Iterable[str]) -> list[Condition]:
        return read_conditions(texts, lambda each: self._check(links(each.parts)))

    def effects(self, texts: Sequence[str]) -> list[Effect]:
        new = {link.subject for link in _creations(texts)}
        return [_read(text, read_effect, lambda each: self._check([each.target, *each.reads], new)) for text in texts]

    def bind(self, conditions: Iterable[Condition], *branches: list[Effect]) -> tuple[Query, list[Effects]]:
        """The query for the conditions. It also reads what the effects copy, and needs the entities that they name."""
        effects = [effect for branch in branches for effect in branch]
        parts = [*(part for each in conditions for part in each.parts), *(link for e in effects for link in e.reads)]
        query = Query([*parts, *(Link(IS, entity, ROOT_TYPE) for entity in _required(effects))])
        return query, [Effects(branch, query.variables, self.parents) for branch in branches]

    def start(self, definition: Definition) -> list[Atom]:
        atoms = [BEGINNING]
        lineages: dict[Value, list[str]] = {}
        for entity, properties in definition.entities.items():
            kind = properties.get("type", ROOT_TYPE)
            if kind not in lineages:
                with placed("entities", entity):
                    require_name(kind if isinstance(kind, str) else f"type = {kind}")
                lineages[kind] = lineage(str(kind), self.parents)
            atoms += birth(entity, lineages[kind])
            for name, value in properties.items():
                if not NAME.fullmatch(name) or (isinstance(value, float) and not math.isfinite(value)):
                    with placed("entities", entity, name):
                        require_name(name)
                        raise UserError("a number must be finite")
                if name != "type":
                    atoms.append(("." + name, entity, value))
        with placed("relations"):
            atoms += {_read(text, read_effect, self._check_relation).target for text in definition.relations}
        return atoms

    def _check_relation(self, effect: Effect) -> None:
        if effect.verb != "link" or Variable in map(type, effect.target):
            raise UserError("expected ENTITY LABEL ENTITY")
        self._check([effect.target])
