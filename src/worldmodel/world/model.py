"""A world: its definition, its log, and the state that the two give."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from worldmodel.errors import UserError
from worldmodel.world.definition import Definition, Entry, Snapshot, Step, Value
from worldmodel.world.engine import dynamics
from worldmodel.world.engine.effects import ARITHMETIC, Effects
from worldmodel.world.engine.laws import Laws, ReadyOperator
from worldmodel.world.engine.matching import Row
from worldmodel.world.engine.state import IS, OWN_TYPE, Atom, State, is_property, is_relation, is_stamp, target
from worldmodel.world.engine.statements import Call, Effect, read_call, spell, spell_atom
from worldmodel.world.engine.vocabulary import unknown_name
from worldmodel.world.reports import Change

LONG_LIST = 100


class Blocked(UserError):
    """An operator's conditions do not hold."""


class Transition(NamedTuple):
    step: Step
    own: frozenset[Atom]
    """What the operator itself changed."""
    changes: frozenset[Atom]
    rules: list[str]


def _effect(state: State, atom: Atom) -> str:
    predicate, subject, value = atom
    if predicate == OWN_TYPE:
        return f"create {spell(subject)} is {value}" if atom in state else f"delete {spell(subject)}"
    if predicate == IS or is_stamp(predicate) or not state.exists(subject):
        return ""
    if atom in state:
        return spell_atom(atom)
    if is_relation(predicate):
        return "not " + spell_atom(atom)
    return f"unset {spell(subject)}{predicate}" if state.get(predicate, subject) is None else ""


def describe(state: State, changes: Iterable[Atom]) -> list[str]:
    """The effects that bring these atoms to how they are in this state. A long list has the rarest kinds first."""
    effects = {text: atom[0] for atom in changes if (text := _effect(state, atom))}
    counts = Counter(effects.values() if len(effects) > LONG_LIST else ())
    return sorted(effects, key=lambda text: (counts[effects[text]], text))


def _visible(changes: Iterable[Atom]) -> frozenset[Atom]:
    return frozenset(atom for atom in changes if not is_stamp(atom[0]))


def _targets(effects: Iterable[Effect]) -> set[tuple[Value, ...]]:
    return {target(effect.target) for effect in effects}


class World:
    """Not safe to share between threads: a prediction changes the state and changes it back."""

    def __init__(self, definition: Definition, log: Iterable[Entry] = ()) -> None:
        log = list(log)
        self.definition = definition
        self.laws = Laws(definition, (text for entry in log if isinstance(entry, Step) for text in entry.observed))
        self.state = State(self.laws.vocabulary.start(definition))
        self.opening_rules = dynamics.settle(self.laws, self.state)
        self.state.trail.clear()
        self.log: list[Entry] = []
        self.history: list[Transition] = []
        for entry in log:
            try:
                self.append(entry)
            except UserError as error:
                raise UserError(f"step {len(self.history) + 1} of the history no longer works: {error}") from None

    def snapshot(self) -> Snapshot:
        return Snapshot(self.definition, tuple(self.log))

    def to_json(self) -> bytes:
        return msgspec.json.encode(self.snapshot())

    @classmethod
    def from_json(cls, data: bytes | str) -> "World":
        try:
            snapshot = msgspec.json.decode(data, type=Snapshot)
        except msgspec.DecodeError as error:
            raise UserError(f"this is not a saved world: {error}") from None
        return cls(snapshot.definition, snapshot.log)

    def revised(self, **sections: object) -> "World":
        """A new world with other sections in its definition, in which the same steps have been taken."""
        return World(msgspec.structs.replace(self.definition, **sections), self.log)

    def entity(self, name: str) -> dict[str, Value]:
        """Its properties."""
        if not self.state.exists(name):
            raise unknown_name("entity", name, self.state.forward[IS])
        return {key[1:]: value for key, _, value in sorted(self.state.about(name)) if is_property(key)}

    def written(self) -> set[str]:
        """The predicates that hold, once held, or can come to."""
        names = {IS, *(name for name, index in self.state.forward.items() if index)}
        names.update(atom[0] for transition in self.history for atom in transition.changes)
        return names.union(effect.target.predicate for _, effects in self.laws.causes() for effect in effects.effects)

    def find(self, *conditions: str) -> list[dict[str, Value]]:
        """Each way to bind the variables. Here what is not known to hold counts as false; see `knowledge.ask`."""
        query, _ = self.laws.vocabulary.bind(self.laws.vocabulary.conditions(conditions))
        return [query.name_values(row) for row in sorted(query.match(self.state), key=repr)]

    def prepare(self, call: Call) -> tuple[ReadyOperator, list[Row]]:
        operator = self.laws.operator(call)
        if not (rows := operator.matches(self.state, call)):
            raise Blocked(f"{str(call)!r} needs {operator.obstacle(self.state, call)!r}, which does not hold")
        return operator, rows

    def _change(self, mark: int, rules: list[str], outcome: str = "", probability: float = 1.0) -> Change:
        return Change(describe(self.state, self.state.since(mark)), rules, outcome, round(probability, 12))

    def distribution(self, call: str) -> list[Change]:
        """Each result that a call can have, the likeliest first. Nothing changes."""
        operator, rows = self.prepare(read_call(call))
        merged: dict[tuple[str, frozenset[Atom]], Change] = {}
        for branch in operator.branches:
            for probability, mark, rules in dynamics.futures(self.laws, self.state, branch, rows):
                key = branch.name, _visible(self.state.since(mark))
                earlier = merged[key].probability if key in merged else 0
                merged[key] = self._change(mark, rules, branch.name, earlier + probability)
        return sorted(merged.values(), key=lambda change: -change.probability)

    def predict(self, call: str, *, seed: int | None = None) -> Change:
        """The likeliest result of a call, or with a seed a random one. Nothing changes."""
        with self.state.trial() as mark:
            transition = self.perform(Step(call, seed=seed))
            branch = self.laws.operator(read_call(call)).branch(transition.step.outcome)
            return self._change(mark, transition.rules, branch.name, branch.probability)

    def act(self, call: str, *, seed: int | None = None, actor: str = "") -> Change:
        """Take a step in the model, as `predict` says. Vetoes bind plans: they never falsify the record."""
        return self._record(Step(call, seed=seed, actor=actor))

    def edit(self, *effects: str) -> Change:
        """Change the state by hand. The rules follow, and no time passes."""
        return self._record(Step(observed=effects))

    def report(self, call: str, *observed: str, outcome: str = "", actor: str = "", bad: bool = False) -> Change:
        """Record a step that really happened, with whatever was then seen. The model's prediction is scored by it."""
        step = Step(call, outcome, None, observed, actor, bad)
        expected = self.laws.operator(read_call(call)).branches[0].probability
        return self._record(msgspec.structs.replace(step, expected=expected, right=self.foresees(step)))

    def foresees(self, step: Step) -> bool:
        """Whether the likeliest result of a step's call is what the step says happened."""
        with self.state.trial():
            predicted = self.perform(Step(step.call)).changes
        with self.state.trial():
            return _visible(self.perform(step).changes) == _visible(predicted)

    def _record(self, step: Step) -> Change:
        self.append(step)
        last = self.history[-1]
        return Change(describe(self.state, last.changes), last.rules, last.step.outcome)

    def append(self, entry: Entry) -> None:
        """A step that fails leaves nothing behind."""
        if isinstance(entry, Step):
            with self.state.trial():
                transition = self.perform(entry)
            self.state.shift(transition.changes)
            self.state.tick += bool(entry.call)
            self.history.append(transition)
            self.laws.vocabulary.learn(entry.observed)
        self.log.append(entry)

    def perform(self, step: Step) -> Transition:
        """Run a step on the state without logging it; call it within `state.trial()`."""
        state, mark = self.state, len(self.state.trail)
        observed = self._read_observed(step)
        if not step.call:
            self._impose(observed)
            rules = dynamics.settle(self.laws, state, state.since(mark))
            return Transition(step, frozenset(), state.since(mark), rules)
        operator, rows = self.prepare(read_call(step.call))
        branch = operator.branch(step.outcome)
        if step.seed is not None and not step.outcome:
            branch = dynamics.draw_branch(operator.branches, step.seed, state.tick)
        luck = dynamics.likeliest if step.seed is None else dynamics.seeded(step.seed, state.tick)
        own = dynamics.begin_tick(state, branch, rows)
        before_rules = len(state.trail)
        rules = dynamics.end_tick(self.laws, state, own, luck)
        if surprises := [effect for effect in observed if self._impose([effect])]:
            # The rules must run on what was seen, and not on what the model expected in its place.
            state.undo(before_rules)
            self._impose(surprises)
            rules = dynamics.end_tick(self.laws, state, state.since(mark), luck, _targets(surprises))
            rules += dynamics.settle(self.laws, state, self._impose(observed), _targets(observed))
        return Transition(msgspec.structs.replace(step, outcome=branch.name), own, state.since(mark), rules)

    def _read_observed(self, step: Step) -> list[Effect]:
        effects = self.laws.vocabulary.effects(step.observed)
        for effect in effects:
            if effect.reads or (step.call and effect.verb in ARITHMETIC):
                raise UserError(f"{effect.text!r} should give the value itself")
        return sorted(effects, key=lambda effect: effect.verb != "create")

    def _impose(self, effects: list[Effect]) -> frozenset[Atom]:
        mark = len(self.state.trail)
        Effects(effects, (), self.definition.types).apply(self.state, [()])
        return self.state.since(mark)

    @contextmanager
    def rewound(self, steps: int = 0) -> Iterator[None]:
        """For a while, the state as it was after so many steps."""
        if not 0 <= steps <= len(self.history):
            raise UserError(f"there is no step {steps}; the history has {len(self.history)}")
        with self.state.trial():
            for transition in reversed(self.history[steps:]):
                self.state.toggle(transition.changes)
                self.state.tick -= bool(transition.step.call)
            yield

    def redo(self, transition: Transition) -> None:
        """Move a rewound state on by the next step of the history."""
        self.state.toggle(transition.changes)
        self.state.tick += bool(transition.step.call)

    def diff(self, since: int = 0, until: int | None = None) -> list[str]:
        """The effects that lead from the state after one step to that after another, by default the last."""
        with self.rewound(since):
            mark = len(self.state.trail)
            for transition in self.history[since:until]:
                self.redo(transition)
            return describe(self.state, self.state.since(mark))
