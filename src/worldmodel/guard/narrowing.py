"""Exceptions that the user has made to a constraint, without rewording the line that it came from."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from worldmodel.guard.actions import Action, Delete, Read, Run, Write
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.overrides import Override
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Violation, violation_of


def spelled(run: Run) -> str:
    return " ".join((run.program, *run.args))


def narrowed(violations: Sequence[Violation], overrides: Sequence[Override], scene: Scene) -> list[Violation]:
    """An exempt action does not excuse the others in its call."""
    left = []
    for violation in violations:
        constraint = violation.constraint
        exceptions = [each for each in overrides if each.rule == constraint.id and each.exception]
        if not (exceptions and violation.hits) or constraint.rule.severity == "inviolable":
            left.append(violation)
        elif hits := [hit for hit in violation.hits if not any(_spares(e, hit.action, scene) for e in exceptions)]:
            left.append(violation_of(constraint, hits))
    return left


def _spares(exception: Override, action: Action, scene: Scene) -> bool:
    if exception.command:
        only_stars = exception.command.replace("[", "[[]").replace("?", "[?]")
        return isinstance(action, Run) and fnmatchcase(spelled(action), only_stars)
    return isinstance(action, Write | Delete | Read) and bool(_glob(exception.path).matching(action.path, scene))


@lru_cache(maxsize=256)
def _glob(path: str) -> GlobIndex:
    return GlobIndex([[path]])
