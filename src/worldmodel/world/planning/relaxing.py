"""Translate a world into a STRIPS problem that is never harder, for the heuristics to work on.

Rules become actions that cost nothing. A condition that STRIPS cannot say, such as one on a sum or on time, is dropped.
What is left of such a goal is that something it speaks of must be touched.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from worldmodel.world.definition import Value
from worldmodel.world.engine.effects import ARITHMETIC, birth, lineage
from worldmodel.world.engine.laws import Goal, Laws, ReadyOperator
from worldmodel.world.engine.state import IS, ROOT_TYPE, State, is_property, is_relation, is_stamp
from worldmodel.world.engine.statements import Effect, Link, Not, Part, Test, links, mentions
from worldmodel.world.strips.grounding import Atom, Problem, Schema, Variable, variables

MAX_COUNTEREXAMPLES = 500

_SAME = "="


def touched(predicate: str, subject: Value) -> Atom:
    """The fact that this is no longer as it was at the start."""
    return ("touched", predicate), subject


def _denied(parts: Iterable[Part]) -> Iterator[Link]:
    for part in parts:
        match part:
            case Not((Link(predicate, _, value) as link,)):
                if is_relation(predicate) or (is_property(predicate) and not isinstance(value, Variable)):
                    yield link


class _Translator:
    def __init__(self, laws: Laws, goal: Goal) -> None:
        self._laws = laws
        effects = [(effect, query.parts) for query, each in laws.causes() for effect in each.effects]
        self._deletes_entities = any(effect.verb == "delete" for effect, _ in effects)
        # Predicates whose values cannot be listed beforehand. That spreads to whatever copies them.
        self._opaque: set[str] = set()
        while spread := {each[0].target.predicate for each in effects if not self._can_follow(*each)} - self._opaque:
            self._opaque |= spread
        self.sees_every_touch = not self._deletes_entities and all(
            self._binds(parts, effect.target._replace(value="")) for effect, parts in effects
        )
        self._denied_values: dict[str, dict[Value, None]] = defaultdict(dict)
        for link in _denied([*goal.parts, *(part for query, _ in laws.causes() for part in query.parts)]):
            self._denied_values[link.predicate][link.value] = None

    def _binds(self, parts: Sequence[Part], part: Part) -> bool:
        return set(mentions([part])) <= set(variables(self._needs(parts)))

    def _can_follow(self, effect: Effect, parts: Sequence[Part]) -> bool:
        return effect.verb == "delete" or (effect.verb not in ARITHMETIC and self._binds(parts, effect.target))

    def _needs(self, parts: Sequence[Part]) -> list[Atom]:
        needs: list[Atom] = []
        for part in parts:
            if isinstance(part, Link) and not is_stamp(part.predicate):
                needs.append((IS, part.subject, ROOT_TYPE) if part.predicate in self._opaque else tuple(part))
        return list(dict.fromkeys(needs))

    def _forbids(self, parts: Sequence[Part]) -> list[Atom]:
        unequal = [part for part in parts if isinstance(part, Test) and part.sign == "!="]
        denied = (
            [] if self._deletes_entities else [each for each in _denied(parts) if each.predicate not in self._opaque]
        )
        return [(_SAME, test.left, test.right) for test in unequal if self._binds(parts, test)] + [
            tuple(link) for link in denied if self._binds(parts, link)
        ]

    def schema(self, name: str, parts: Sequence[Part], effects: Iterable[Effect]) -> Schema:
        adds: list[Atom] = []
        deletes: list[Atom] = []
        for _, verb, (predicate, subject, value), _ in effects:
            if self.sees_every_touch and (predicate in self._opaque or verb not in ("=", "link")):
                adds.append(touched(predicate, subject))
            if verb == "create":
                adds += birth(subject, lineage(str(value), self._laws.definition.types))
            elif verb != "delete" and predicate not in self._opaque:
                if verb != "unset":
                    (deletes if verb == "unlink" else adds).append((predicate, subject, value))
                if is_property(predicate):
                    deletes += [(predicate, subject, old) for old in self._denied_values[predicate] if old != value]
        return Schema(name, (), self._needs(parts), self._forbids(parts), adds, deletes, free=True)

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


def _to_touch(goal: Goal, state: State) -> Iterator[list[tuple[str, Value]]]:
    """For each way in which the goal is unmet now, the things of which at least one must change."""
    for group, against in zip(goal.groups, goal.counterexamples, strict=True):
        found = list(links(group.parts))
        if any(is_stamp(link.predicate) for link in found):
            continue
        if against:
            for row in sorted(against.match(state), key=repr)[:MAX_COUNTEREXAMPLES]:
                values: dict[Value, Value] = dict(zip(against.variables, row, strict=True))
                yield [(link.predicate, values.get(link.subject, link.subject)) for link in found]
        elif not any(isinstance(link.subject, Variable) for link in found) and not group.match(state):
            yield [link[:2] for link in found]


def _touching(goal: Goal, state: State) -> Problem:
    """The goals of touching, and the free actions by which any value that was not there at the start does that."""
    schemas: list[Schema] = []
    met: list[Atom] = []
    predicates: dict[str, None] = {}
    for options in _to_touch(goal, state):
        met.append((("touch", len(met)),))
        schemas += [Schema("goal", (), [touched(*option)], [], [met[-1]], [], free=True) for option in options]
        predicates.update((predicate, None) for predicate, _ in options)
    subject, value = Variable("?subject"), Variable("?value")
    for name in predicates:
        now, before = (name, subject, value), (("start", name), subject, value)
        schemas.append(Schema("touch", (), [now], [before], [touched(name, subject)], [], free=True))
    return Problem(schemas, [(("start", name), *atom[1:]) for name in predicates for atom in state.atoms(name)], met)


def relax(laws: Laws, state: State, goal: Goal, *, likeliest_only: bool) -> Problem:
    translator = _Translator(laws, goal)
    touching = _touching(goal, state) if translator.sees_every_touch else Problem((), (), ())
    schemas, start, met = list(touching.schemas), list(touching.start), list(touching.goal)
    rules = [rule for rule in laws.rules if rule.accepted or not likeliest_only]
    schemas += [translator.schema(rule.name, rule.query.parts, rule.effects.effects) for rule in rules]
    for operator in laws.operators.values():
        schemas += translator.operator(operator, likeliest_only=likeliest_only)
    for group in goal.groups:
        met.append((("goal", len(met)),))
        schemas.append(translator.schema("goal", group.parts, ())._replace(adds=[met[-1]]))
    read = {str(atom[0]) for schema in schemas for atom in (*schema.needs, *schema.forbids)}
    start += [atom for name in sorted(read.intersection(state.forward)) for atom in sorted(state.atoms(name), key=repr)]
    if _SAME in read:
        start += [(_SAME, entity, entity) for entity in state.forward[IS]]
    return Problem(schemas, start, met)
