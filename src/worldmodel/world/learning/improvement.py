"""Bounded self-improvement: what a world may change in itself, and the critics that each change must pass.

A proposal is a definition to merge in. The learning sandbox judges it, and its gate says when it may be committed.
"""

from collections.abc import Hashable, Iterable, Iterator

import msgspec

from worldmodel.learning.novelty import refusal
from worldmodel.learning.sandbox import Critic, Review, Sandbox, Trial
from worldmodel.world.definition import Definition, Forbidden, Operator, Rule, Snapshot, Step, losses, merged
from worldmodel.world.engine.statements import read_condition, read_effect
from worldmodel.world.learning.blocks import BLOCKS
from worldmodel.world.learning.suites import Score, Suite, own_suite, score
from worldmodel.world.model import World
from worldmodel.world.planning.heuristics import HEURISTICS, find_heuristic
from worldmodel.world.planning.vetoes import forbidden_now

MAX_RULES = 500
# A change may make the suite this many times as costly, beyond a floor under which the count is noise.
MAX_SLOWDOWN = 3
EFFORT_FLOOR = 100

Attempt = Trial[Definition, Snapshot]


def _apply(snapshot: Snapshot, proposal: Definition) -> Snapshot:
    after = Snapshot(merged(snapshot.definition, proposal), snapshot.log)
    find_heuristic(after.definition.heuristic)
    World(after.definition, after.log)
    return after


def constitution(trial: Attempt) -> str | None:
    """The frozen part. A world may add rules and forbidden states and choose its heuristic, and nothing else."""
    before, after = trial.before.definition, trial.after.definition
    frozen = [name for name in losses(before, after) if name != "heuristic"]
    frozen += [name for name in losses(after, before) if name.split(".")[0] not in ("heuristic", "rules", "forbidden")]
    return f"{frozen[0]} is frozen" if frozen else None


def _parts(rule: Rule) -> set[Hashable]:
    return {*(read_condition(text).parts for text in rule.when), *(read_effect(text)[1:] for text in rule.then)}


def novelty(trial: Attempt) -> str | None:
    known = {name: _parts(rule) for name, rule in trial.before.definition.rules.items()}
    for name, rule in trial.proposal.rules.items():
        if reason := refusal(_parts(rule), known, capacity=MAX_RULES):
            return f"the rule {name} is not new: {reason}"
        known[name] = _parts(rule)
    return None


def _forbidden_now(snapshot: Snapshot) -> set[str]:
    return set(forbidden_now(World(snapshot.definition, snapshot.log)))


def consistency(trial: Attempt) -> str | None:
    entered = _forbidden_now(trial.after) - _forbidden_now(trial.before)
    return f"the present would be the forbidden state {min(entered)}" if entered else None


def hits(snapshot: Snapshot) -> int:
    """How many of the steps that were reported from reality this definition predicts."""
    world, count = World(snapshot.definition), 0
    for entry in snapshot.log:
        count += isinstance(entry, Step) and entry.expected is not None and world.foresees(entry)
        world.append(entry)
    return count


def evidence(trial: Attempt) -> str | None:
    before, after = hits(trial.before), hits(trial.after)
    return f"it predicts {after} of the reported steps, where {before} were predicted" if after < before else None


_SWITCH = Definition(
    entities={"lamp": {"lit": False}},
    operators={"flip": Operator(then=("lamp.lit = true",))},
    rules={"glow": Rule(("lamp.lit",), ("lamp.warm = true",))},
    forbidden={"fire": Forbidden(("lamp.burning",), "inviolable")},
)

_TWO_BLOCKS = Definition(
    entities={name: {"type": "block", "clear": True, "on_table": True} for name in "ab"}, goal=("a on b",)
)


class Examiner:
    """The sandbox for one suite. Each definition is scored once."""

    def __init__(self, suite: Suite = own_suite) -> None:
        self._suite = suite
        self._scores: dict[bytes, Score] = {}
        critics = [constitution, novelty, consistency, evidence, self.benchmark, self.resources]
        self.sandbox: Sandbox[Definition, Snapshot] = Sandbox(_apply, critics, self._known_bad)

    def score(self, snapshot: Snapshot) -> Score:
        if (key := msgspec.json.encode(snapshot)) not in self._scores:
            self._scores[key] = score(self._suite, snapshot)
        return self._scores[key]

    def benchmark(self, trial: Attempt) -> str | None:
        before, after = self.score(trial.before), self.score(trial.after)
        worse = [name for name, solved in after.slices.items() if solved < before.slices[name]]
        if not worse:
            return None
        worst = min(worse, key=after.slices.__getitem__)
        return f"the suite's slice {worst!r} falls from {before.slices[worst]:.0%} to {after.slices[worst]:.0%}"

    def resources(self, trial: Attempt) -> str | None:
        before, after = self.score(trial.before).effort, self.score(trial.after).effort
        return f"the suite takes {after} states, not {before}" if after > MAX_SLOWDOWN * before + EFFORT_FLOOR else None

    def _known_bad(self, _: Snapshot) -> Iterator[tuple[Critic[Definition, Snapshot], Snapshot, Definition]]:
        lit = Snapshot(_SWITCH, (Step("flip", expected=1.0, observed=("unset lamp.burning",)),))
        yield constitution, lit, Definition(forbidden={"fire": Forbidden(("lamp.burning",), "advisory")})
        yield novelty, lit, Definition(rules={"again": _SWITCH.rules["glow"]})
        yield consistency, lit, Definition(forbidden={"light": Forbidden(("lamp.lit",))})
        yield evidence, lit, Definition(rules={"burn": Rule(("lamp.warm",), ("lamp.burning = true",))})
        yield (
            self.benchmark,
            Snapshot(merged(BLOCKS, _TWO_BLOCKS)),
            Definition(forbidden={"no-stacking": Forbidden(("?x on ?y",))}),
        )

    def better_heuristic(
        self, snapshot: Snapshot, names: Iterable[str] = HEURISTICS
    ) -> Review[Definition, Snapshot] | None:
        """The review of the heuristic that does best on the suite, if that beats the one in use."""
        if not (baseline := self.score(snapshot)).slices:
            return None
        reviews = [self.sandbox.evaluate(snapshot, Definition(heuristic=name)) for name in names]
        better = [each for each in reviews if each.passed and self.score(each.trial.after).beats(baseline)]
        return max(better, key=lambda each: self.score(each.trial.after).rank, default=None)
