"""How a state moves on: an operator's effects, then the rules, until none has anything left to do.

Matching is incremental. A rule is tried only for the bindings that a changed atom takes part in, so a change costs
time in proportion to what it affects.
"""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from random import Random

from worldmodel.errors import UserError
from worldmodel.world.definition import Value
from worldmodel.world.engine.laws import Branch, Laws, ReadyRule
from worldmodel.world.engine.matching import Row
from worldmodel.world.engine.state import Atom, State, target
from worldmodel.world.engine.watching import matches, no_seeds

# Rules may fire this often, and this often again for each property or relation that they touch.
MAX_FIRINGS = 10_000
MAX_FIRINGS_PER_TARGET = 200
MAX_FUTURES = 4096

Pinned = Container[tuple[Value, ...]]
"""Properties and relations that were seen, which outranks what any rule concludes about them."""
Luck = Callable[[ReadyRule, Row], bool]
"""Whether a rule that is not certain fires for this match."""


def likeliest(rule: ReadyRule, _: Row) -> bool:
    return rule.accepted


def seeded(seed: int, tick: int) -> Luck:
    """Each draw depends only on what it is for, so a replay with other causes meets the same luck."""
    return lambda rule, row: Random(f"{seed} {tick} {rule.name} {row}").random() < rule.chance


def draw_branch(branches: list[Branch], seed: int, tick: int) -> Branch:
    return Random(f"{seed} {tick}").choices(branches, [branch.probability for branch in branches])[0]


class _Agenda:
    def __init__(self, laws: Laws, state: State, luck: Luck | None, pinned: Pinned) -> None:
        """Timed rules fire only with `luck`, which is given when a tick passes."""
        self._laws, self._state, self._luck, self._pinned = laws, state, luck, pinned
        self._seeds = no_seeds()
        self._had_turn: set[tuple[str, Row]] = set()
        self._targets: set[tuple[object, ...]] = set()
        self._firings = 0
        self._lately: deque[str] = deque(maxlen=4 * len(laws.rules))
        self.fired: dict[str, None] = {}

    def try_everywhere(self, *, timed: bool) -> None:
        for number, rule in enumerate(self._laws.rules):
            if rule.timed == timed:
                self._seeds[number][()].add(())

    def notice(self, atoms: Iterable[Atom]) -> None:
        self._laws.rule_watch.notice(atoms, self._seeds)

    def run(self) -> list[str]:
        """The rule of highest priority fires for all its matches, and then the highest is chosen again."""
        while self._seeds:
            number = min(self._seeds)
            rule, seeds = self._laws.rules[number], self._seeds.pop(number)
            if rule.timed and (self._luck is None or (self._luck is likeliest and not rule.accepted)):
                continue
            rows = matches(rule.query, self._state, seeds)
            mark = len(self._state.trail)
            for row in sorted(rows, key=repr):
                if len(self._state.trail) == mark or rule.query.match(self._state, rule.query.variables, [row]):
                    self._fire(rule, row)
            if len(self._state.trail) > mark:
                self.fired[rule.name] = None
                self._lately.append(rule.name)
        return list(self.fired)

    def _fire(self, rule: ReadyRule, row: Row) -> None:
        if rule.timed:
            if (turn := (rule.name, rule.query.entities(row))) in self._had_turn:
                return
            self._had_turn.add(turn)
        mark = len(self._state.trail)
        try:
            rule.effects.apply(self._state, [row])
        except UserError as error:
            raise UserError(f"the rule {rule.name}: {error}") from None
        if self._pinned:
            self._state.toggle([atom for atom in self._state.since(mark) if target(atom) in self._pinned])
        changes = self._state.since(mark)
        if not changes or (rule.chance < 1 and self._luck and not self._luck(rule, row)):
            self._state.undo(mark)
            return
        self.notice(changes)
        self._targets.update(map(target, changes))
        self._firings += 1
        if self._firings > MAX_FIRINGS + MAX_FIRINGS_PER_TARGET * len(self._targets):
            raise UserError(
                f"these rules never settle: {', '.join(sorted({rule.name, *self._lately}))}. Give them conditions that"
                " stop holding, or set each_tick on one that should fire once in a tick"
            )


def settle(laws: Laws, state: State, changes: Iterable[Atom] | None = None, pinned: Pinned = ()) -> list[str]:
    """Fire the rules that the changes call for, or with None all of them. No time passes. Gives those that fired."""
    agenda = _Agenda(laws, state, None, pinned)
    if changes is None:
        agenda.try_everywhere(timed=False)
    else:
        agenda.notice(changes)
    return agenda.run()


def begin_tick(state: State, branch: Branch, rows: list[Row]) -> frozenset[Atom]:
    """Let a tick pass and apply an operator's own effects."""
    mark = len(state.trail)
    state.tick += 1
    branch.effects.apply(state, rows)
    return state.since(mark)


def end_tick(
    laws: Laws, state: State, changes: Iterable[Atom], luck: Luck = likeliest, pinned: Pinned = ()
) -> list[str]:
    if not laws.rules:
        return []
    agenda = _Agenda(laws, state, luck, pinned)
    agenda.notice(changes)
    agenda.try_everywhere(timed=True)
    agenda.notice(laws.rule_watch.expired(state))
    return agenda.run()


def advance(laws: Laws, state: State, branch: Branch, rows: list[Row], luck: Luck = likeliest) -> list[str]:
    return end_tick(laws, state, begin_tick(state, branch, rows), luck)


class _Script:
    """Luck that follows the given answers and says no after them, and keeps count of how likely that was."""

    def __init__(self, answers: tuple[bool, ...]) -> None:
        self.answers = list(answers)
        self.asked = 0
        self.probability = 1.0

    def __call__(self, rule: ReadyRule, _: Row) -> bool:
        if not rule.chance:
            return False
        if self.asked == len(self.answers):
            self.answers.append(False)
        answer = self.answers[self.asked]
        self.asked += 1
        self.probability *= rule.chance if answer else 1 - rule.chance
        return answer


def futures(laws: Laws, state: State, branch: Branch, rows: list[Row]) -> Iterator[tuple[float, int, list[str]]]:
    """Put the state in each future of one outcome in turn, and give its probability, its mark and the rules fired."""
    scripts: list[tuple[bool, ...]] = [()]
    for given in scripts:
        script = _Script(given)
        with state.trial() as mark:
            fired = advance(laws, state, branch, rows, script)
            if len(scripts) + script.asked - len(given) > MAX_FUTURES:
                raise UserError(f"one step has more than {MAX_FUTURES} possible results; sample it with a seed instead")
            yield branch.probability * script.probability, mark, fired
        scripts += [(*script.answers[:at], True) for at in range(len(given), script.asked)]
