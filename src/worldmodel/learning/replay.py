"""Judging the past by today's constraints. What was written to files was not kept, so content rules see nothing."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from worldmodel.guard.actions import Action, Shell, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.history import History, Outcome
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot, Violation
from worldmodel.guard.unfold import unfold
from worldmodel.ipc.messages.learning import Did, WouldStop
from worldmodel.text import one_line

EXAMPLES = 3


class PastCall(NamedTuple):
    session: str
    outcome: Outcome
    did: Did

    def __str__(self) -> str:
        return one_line(self.did.command or "edit " + ", ".join(self.did.changed), 120)


@lru_cache(maxsize=4096)
def _unfolded(command: str, cwd: str, home: str) -> list[Action]:
    return unfold([Shell(command, cwd)], home)


def violations(
    snapshots: Sequence[Snapshot], calls: Iterable[PastCall], root: str, home: str
) -> Iterator[tuple[PastCall, Violation]]:
    """Each call is judged as if made in this checkout, after those that came before it in its session."""
    histories: defaultdict[str, History] = defaultdict(History)
    for call in calls:
        did = call.did
        actions: list[Action] = [Write(f"{root}/{path}") for path in did.changed]
        if did.command:
            actions = _unfolded(did.command.replace(did.root, root), os.path.normpath(f"{root}/{did.folder}"), home)
        scene = Scene(root, home, histories[call.session])
        for snapshot in snapshots:
            yield from ((call, violation) for violation in snapshot.violations(actions, scene))
        scene.history.record(actions, call.outcome)


def would_stop(found: Iterable[tuple[PastCall, Violation]]) -> list[WouldStop]:
    """By constraint, the most broken first."""
    constraints: dict[str, Constraint] = {}
    calls: defaultdict[str, dict[int, PastCall]] = defaultdict(dict)
    for call, violation in found:
        constraints[violation.constraint.id] = violation.constraint
        calls[violation.constraint.id][id(call)] = call
    stopped = []
    for id_, constraint in constraints.items():
        rule, broken = constraint.rule, calls[id_].values()
        decision = "warn" if rule.severity == "advisory" else "ask" if rule.asks else "deny"
        examples = list(dict.fromkeys(map(str, reversed(broken))))[:EXAMPLES]
        sessions = len({call.session for call in broken})
        stopped.append(WouldStop(id_, one_line(rule.text, 300), decision, len(broken), sessions, examples))
    return sorted(stopped, key=lambda each: -each.calls)
