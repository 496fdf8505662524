"""A fixed set of constraints, ready to be checked. A change makes a new snapshot, so a check needs no lock."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Delete, Finish, Read, Run, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.irreversible import is_irreversible
from worldmodel.guard.matchers import MATCHERS
from worldmodel.guard.matchers.base import BasePattern, Hit, Matcher
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.scene import Scene


class Violation(Struct, frozen=True):
    constraint: Constraint
    action: Action
    detail: str
    """What broke it, in a few words: "runs `npm install`"."""
    hits: tuple[Hit, ...] = ()
    """Every way in which the call breaks it. Asking for a commit is not asking for the push that follows."""


def violation_of(constraint: Constraint, hits: list[Hit]) -> Violation:
    firsts = {id(hit.action): hit for hit in reversed(hits)}.values()
    gravest = next((hit for hit in firsts if len(firsts) > 1 and is_irreversible(hit.action)), hits[0])
    return Violation(constraint, gravest.action, gravest.detail, tuple(hits))


class Snapshot:
    """`folder` is that of a nested instruction file: its rules hold under it, and its globs start there.

    `globs` limits the rules to some files. They then hold for a command once the session has touched such a file,
    which is when a runtime shows them to the model.
    """

    def __init__(self, constraints: Sequence[Constraint], folder: str = "", globs: Sequence[str] = ()) -> None:
        self.constraints = tuple(constraints)
        self.folder = folder
        self._files = GlobIndex([globs]) if globs else None
        kinds: dict[type[BasePattern], tuple[list[BasePattern], list[int]]] = {}
        for number, constraint in enumerate(self.constraints):
            for pattern in constraint.rule.patterns:
                patterns, owners = kinds.setdefault(type(pattern), ([], []))
                patterns.append(pattern)
                owners.append(number)
        self.looks_back = OrderPattern in kinds or bool(globs)
        """Its verdicts depend on what the session has done."""
        self._matchers: list[tuple[Matcher[Any], list[int]]] = [
            (MATCHERS[kind](patterns), owners) for kind, (patterns, owners) in kinds.items()
        ]

    def violations(self, actions: Sequence[Action], scene: Scene) -> list[Violation]:
        """One violation for each constraint that is broken, in the constraints' order."""
        if self.folder:
            if not any(self._is_in_folder(action) for action in actions):
                return []
            scene = replace(scene, base=self.folder)
        found: dict[int, list[Hit]] = {}
        kinds = set(map(type, actions))
        for matcher, owners in self._matchers:
            for hit in () if kinds.isdisjoint(matcher.sees) else matcher.hits(actions, scene):
                if self._is_in_folder(hit.action) and self._is_about_files(hit.action, scene):
                    found.setdefault(owners[hit.index], []).append(hit)
        return [violation_of(self.constraints[number], found[number]) for number in sorted(found)] if found else []

    def _is_in_folder(self, action: Action) -> bool:
        if not self.folder or isinstance(action, Finish):
            return True
        if isinstance(action, Run):
            return is_within(action.folder, self.folder)
        if isinstance(action, Delete) and is_within(self.folder, action.path):
            return True
        return isinstance(action, Write | Delete | Read) and is_within(action.path, self.folder)

    def _is_about_files(self, action: Action, scene: Scene) -> bool:
        if self._files is None:
            return True
        if isinstance(action, Write | Delete | Read):
            paths = [action.path, action.path + "/"]
        else:
            paths = [*scene.history.changes, *scene.history.reads]
            if isinstance(action, Run):
                paths += (f"{action.folder}/{operand}" for operand in ("", *action.invocation.targets))
        return any(self._files.matching(path, scene) for path in paths)
