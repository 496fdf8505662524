"""Translate a world into a STRIPS problem that is never harder, for the heuristics to work on.

Rules become actions that cost nothing. A condition that STRIPS cannot say, such as one on a sum or on time, is dropped.
"""

from collections.abc import Iterable, Iterator, Sequence

from worldmodel.world.effects import ARITHMETIC, birth, lineage
from worldmodel.world.laws import Goal, Laws, ReadyOperator
from worldmodel.world.planning.grounding import Atom, Problem, Schema, Variable, variables
from worldmodel.world.state import IS, ROOT_TYPE, State, is_relation, is_stamp
from worldmodel.world.statements import Effect, Link, Not, Part, Test, mentions

_SAME = "="


class _Translator:
    def __init__(self, laws: Laws) -> None:
        self._laws = laws
        laws_effects = [(rule.query, rule.effects.effects) for rule in laws.rules]
        laws_effects += [
            (each.query, branch.effects.effects) for each in laws.operators.values() for branch in each.branches
        ]
        self._deletes_entities = any(effect.verb == "delete" for _, effects in laws_effects for effect in effects)
        # Predicates whose values cannot be listed beforehand. That spreads to whatever copies them.
        self._opaque: set[str] = set()
        while spread := {
            effect.target.predicate
            for query, effects in laws_effects
            for effect in effects
            if effect.target.predicate not in self._opaque and not self._can_follow(effect, query.parts)
        }:
            self._opaque |= spread

    def _can_follow(self, effect: Effect, parts: Sequence[Part]) -> bool:
        if effect.verb in ("delete", "unset"):
            return True
        return effect.verb not in ARITHMETIC and set(mentions([effect.target])) <= set(variables(self._needs(parts)))

    def _needs(self, parts: Sequence[Part]) -> list[Atom]:
        needs: list[Atom] = []
        for part in parts:
            if isinstance(part, Link) and not is_stamp(part.predicate):
                needs.append((IS, part.subject, ROOT_TYPE) if part.predicate in self._opaque else tuple(part))
        return list(dict.fromkeys(needs))

    def _forbids(self, parts: Sequence[Part], bound: Sequence[Variable]) -> Iterator[Atom]:
        for part in parts:
            if not set(mentions([part])) <= set(bound):
                continue
            match part:
                case Test("!=", left, right):
                    yield _SAME, left, right
                case Not((Link() as link,)) if is_relation(link.predicate) and link.predicate not in self._opaque:
                    if not self._deletes_entities:
                        yield tuple(link)

    def schema(self, name: str, parts: Sequence[Part], effects: Iterable[Effect]) -> Schema:
        needs = self._needs(parts)
        adds: list[Atom] = []
        deletes: list[Atom] = []
        for _, verb, link, _ in effects:
            if verb == "create":
                adds += birth(link.subject, lineage(str(link.value), self._laws.definition.types))
            elif verb in ("link", "unlink", "=") and link.predicate not in self._opaque:
                (deletes if verb == "unlink" else adds).append(tuple(link))
        return Schema(name, (), needs, list(self._forbids(parts, variables(needs))), adds, deletes, free=True)

    def operator(self, operator: ReadyOperator, *, likeliest_only: bool) -> Iterator[Schema]:
        for branch in operator.branches[:1] if likeliest_only else operator.branches:
            whole = self.schema(operator.name, operator.query.parts, branch.effects.effects)
            paid = whole._replace(parameters=operator.parameters, free=False)
            if set(variables([*whole.adds, *whole.deletes])) <= set(operator.parameters):
                yield paid
            else:
                # One call has effects for many matches. It is paid for once, and then each of them is free.
                token = ((operator.name, branch.name), *operator.parameters)
                yield paid._replace(adds=[token], deletes=[])
                yield whole._replace(needs=[*whole.needs, token])


def relax(laws: Laws, state: State, goal: Goal, *, likeliest_only: bool) -> Problem:
    translator = _Translator(laws)
    rules = [rule for rule in laws.rules if rule.accepted or not likeliest_only]
    schemas = [translator.schema(rule.name, rule.query.parts, rule.effects.effects) for rule in rules]
    for operator in laws.operators.values():
        schemas += translator.operator(operator, likeliest_only=likeliest_only)
    met: list[Atom] = [(("goal", number),) for number in range(len(goal.groups))]
    for atom, group in zip(met, goal.groups, strict=True):
        schemas.append(translator.schema("goal", group.parts, ())._replace(adds=[atom]))
    read = {str(atom[0]) for schema in schemas for atom in (*schema.needs, *schema.forbids)}
    start: list[Atom] = [
        atom for name in sorted(read.intersection(state.forward)) for atom in sorted(state.atoms(name), key=repr)
    ]
    if _SAME in read:
        start += [(_SAME, entity, entity) for entity in state.forward[IS]]
    return Problem(schemas, start, met)
