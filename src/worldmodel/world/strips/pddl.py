"""Read PDDL: STRIPS with types, constants, equality and negative conditions. Anything more is refused by name."""

from collections.abc import Container

from worldmodel.world.strips.grounding import Atom, Problem, Schema, Variable, variables
from worldmodel.world.strips.sexpr import Node, Source

# A requirement that is declared and never used does no harm, so features are refused where they are used.
_UNSUPPORTED = {
    word: feature
    for feature, words in {
        "disjunctive conditions": "or imply",
        "quantifiers": "forall exists",
        "conditional effects": "when",
        "numeric fluents and action costs": ":functions :metric increase decrease assign scale-up scale-down < > <= >=",
        "durative actions": ":durative-action",
        "derived predicates": ":derived :axiom",
        "preferences and trajectory constraints": "preference :constraints",
        "uncertain effects": "probabilistic oneof",
        "processes and events": ":process :event",
        "task hierarchies": ":task :method :htn",
    }.items()
    for word in words.split()
}

Types = tuple[str, ...]
"""One type, or the alternatives of an `either`."""


def _unknown(node: Node, kind: str) -> Exception:
    if feature := _UNSUPPORTED.get(node.head):
        return node.error(f"{feature} ({node.head}) are not supported; the planner reads STRIPS with types")
    return node.error(f"unknown {kind} {node.head!r}" if node.head else f"expected the name of a {kind}")


def _sections(source: Source, kind: str, known: Container[str]) -> tuple[str, dict[str, list[Node]], Node]:
    top = source.read()
    # Files of the first competitions open with a Lisp package declaration.
    forms = [form for form in top if isinstance(form, str) or form.head != "in-package"]
    define = forms[0] if forms else ""
    if isinstance(define, str) or define.head != "define" or len(define) < 2:
        raise top.error(f"expected (define ({kind} NAME) ...)")
    if len(forms) > 1:
        raise (define if isinstance(forms[1], str) else forms[1]).error("there is more text after the definition's end")
    title, *rest = define.lists(1)
    if title.head != kind or len(title) != 2:
        raise title.error(f"expected ({kind} NAME); the domain file comes first, then the problem file")
    sections: dict[str, list[Node]] = {}
    for section in rest:
        if section.head not in known:
            raise _unknown(section, "section")
        sections.setdefault(section.head, []).append(section)
    return str(title[1]), sections, define


def _typed_list(node: Node, start: int) -> list[tuple[str, Types]]:
    typed: list[tuple[str, Types]] = []
    names: list[str] = []
    items = iter(node[start:])
    for item in items:
        if not isinstance(item, str):
            raise item.error("expected a name, found a list")
        if not item.startswith("-"):
            names.append(item)
            continue
        kind = item[1:] or next(items, "")
        if not kind or (isinstance(kind, Node) and kind.head != "either"):
            raise node.error("expected a type after '-'")
        typed += [(name, (kind,) if isinstance(kind, str) else tuple(map(str, kind[1:]))) for name in names]
        names = []
    return typed + [(name, ("object",)) for name in names]


class _Reader:
    def __init__(self) -> None:
        self.parents: dict[str, set[str]] = {"object": set()}
        self.objects: dict[str, set[str]] = {}
        self.arities: dict[str, int] = {"=": 2}
        self.parameter_types: dict[Types, None] = {}

    def read_types(self, node: Node) -> None:
        for name, parents in _typed_list(node, 1):
            self.parents.setdefault(name, set()).update(parents)
            for parent in parents:
                self.parents.setdefault(parent, set())

    def _typed(self, node: Node, start: int) -> list[tuple[str, Types]]:
        typed = _typed_list(node, start)
        for name, types in typed:
            for kind in types:
                if kind not in self.parents:
                    raise node.error(f"{name} has the type {kind!r}, which :types does not declare")
        return typed

    def read_objects(self, node: Node) -> None:
        for name, types in self._typed(node, 1):
            kinds, queue = self.objects.setdefault(name, {"object"}), list(types)
            while queue:
                if (kind := queue.pop()) not in kinds:
                    kinds.add(kind)
                    queue += self.parents[kind]

    def read_predicates(self, node: Node) -> None:
        for predicate in node.lists(1):
            self.arities[predicate.head] = len(self._typed(predicate, 1))

    def _atom(self, node: Node, scope: dict[str, Variable]) -> Atom:
        predicate = node.head
        if (arity := self.arities.get(predicate)) is None:
            raise _unknown(node, "predicate")
        if len(node) != arity + 1:
            raise node.error(f"{predicate} takes {arity} arguments, not {len(node) - 1}")
        atom = [predicate]
        for term in node[1:]:
            if not isinstance(term, str):
                raise term.error("functions and numeric fluents are not supported; expected an object or a parameter")
            if term not in self.objects and term not in scope:
                raise node.error(f"unknown {'parameter' if term[0] == '?' else 'object'} {term!r}")
            atom.append(scope.get(term, term))
        return tuple(atom)

    def literals(self, nodes: list[Node], scope: dict[str, Variable]) -> tuple[list[Atom], list[Atom]]:
        """The positive and the negated atoms of a conjunction."""
        positive, negated = [], []
        for node in nodes:
            head = node.head
            if head == "and":
                nodes += node.lists(1)
            elif head == "not":
                if len(node) != 2 or (inner := node.as_list(node[1])).head in ("and", "not"):
                    raise node.error("not takes a single atom; negated formulas are not supported")
                negated.append(self._atom(inner, scope))
            elif node:
                positive.append(self._atom(node, scope))
        return positive, negated

    def action(self, node: Node) -> Schema:
        if len(node) % 2 or not isinstance(name := node[1], str):
            raise node.error("expected (:action NAME :parameters (...) :precondition (...) :effect (...))")
        parts: dict[str, list[Node]] = {":parameters": [], ":precondition": [], ":effect": []}
        for key, value in zip(node[2::2], node[3::2], strict=True):
            if not isinstance(key, str) or key not in parts:
                raise node.error(f"the action {name} has {key!r}, where one of {', '.join(parts)} belongs")
            parts[key].append(node.as_list(value))
        typed = [pair for parameters in parts[":parameters"] for pair in self._typed(parameters, 0)]
        scope = {parameter: Variable(parameter) for parameter, _ in typed if parameter.startswith("?")}
        if len(scope) != len(typed):
            raise node.error(f"the parameters of {name} must start with ? and differ from each other")
        needs, forbids = self.literals(parts[":precondition"], scope)
        adds, deletes = self.literals(parts[":effect"], scope)
        if any(atom[0] == "=" for atom in adds + deletes):
            raise node.error(f"the effect of {name} cannot change equality")
        bound = variables(needs)
        for parameter, types in typed:
            if types != ("object",) or parameter not in bound:
                self.parameter_types[types] = None
                needs.append((types, scope[parameter]))
        return Schema(name, list(scope.values()), needs, forbids, adds, deletes)

    def implied_atoms(self) -> list[Atom]:
        """Types and equality, as predicates that never change."""
        atoms: list[Atom] = [("=", name, name) for name in self.objects]
        for types in self.parameter_types:
            atoms += [(types, name) for name, kinds in self.objects.items() if not kinds.isdisjoint(types)]
        return atoms


def read_pddl(domain: Source, problem: Source) -> Problem:
    reader = _Reader()
    name, sections, _ = _sections(domain, "domain", (":requirements", ":types", ":constants", ":predicates", ":action"))
    for node in sections.get(":types", ()):
        reader.read_types(node)
    for node in sections.get(":constants", ()):
        reader.read_objects(node)
    for node in sections.get(":predicates", ()):
        reader.read_predicates(node)
    schemas = [reader.action(node) for node in sections.get(":action", ())]

    _, sections, define = _sections(
        problem, "problem", (":domain", ":requirements", ":objects", ":init", ":goal", ":length")
    )
    for node in sections.get(":domain", ()):
        if node[1:] != [name]:
            raise node.error(f"this problem is not for the domain {name!r} that {domain.name} defines")
    if ":goal" not in sections:
        raise define.error("the problem has no (:goal ...)")
    for node in sections.get(":objects", ()):
        reader.read_objects(node)
    start, _ = reader.literals([atom for node in sections.get(":init", ()) for atom in node.lists(1)], {})
    goal, goal_forbids = reader.literals([part for node in sections[":goal"] for part in node.lists(1)], {})
    return Problem(schemas, start + reader.implied_atoms(), goal, goal_forbids)
