"""Rules on the files that a call reads, creates, changes or deletes."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal

from worldmodel.guard.actions import Action, Delete, Read, Write
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.scene import Scene
from worldmodel.guard.tree import files_under

Operation = Literal["read", "create", "change", "delete"]
EDITS: tuple[Operation, ...] = ("create", "change", "delete")
_DOING = {"read": "reading", "create": "creating", "change": "changing", "delete": "deleting"}
_MOST_FOLDERS_SEARCHED = 20


class PathPattern(BasePattern, frozen=True, tag="path"):
    """One of some operations on a file that fits one of some globs.

    Globs are gitignore's: `*.lock` and `dist/` hold at any depth, while `/dist` and `src/gen/` start at the checkout.
    One that starts with `~/` starts at the user's home, and one that starts with `//` at the file system's root.
    What a generator or a package manager writes is no action of the agent's, so it never fits.
    """

    globs: tuple[str, ...]
    operations: tuple[Operation, ...] = EDITS
    unless: tuple[str, ...] = ()
    """Globs for the files that are let through."""
    by_hand: bool = False
    """"Do not edit by hand": deleting the file, or redirecting a generator's output into it, is let through."""

    def describe(self) -> str:
        doing = "editing" if set(self.operations) == set(EDITS) else " or ".join(_DOING[o] for o in self.operations)
        manner = " by hand" if self.by_hand else ""
        exceptions = f" (except {', '.join(self.unless)})" if self.unless else ""
        return f"{doing} {', '.join(self.globs)}{manner}{exceptions}"


class PathMatcher:
    def __init__(self, patterns: Sequence[PathPattern]) -> None:
        self._patterns = patterns
        self._globs = GlobIndex([pattern.globs for pattern in patterns])
        self._exceptions = GlobIndex([pattern.unless for pattern in patterns])
        self._watches_reads = any("read" in pattern.operations for pattern in patterns)
        self._watches_deletes = any("delete" in pattern.operations and not pattern.by_hand for pattern in patterns)

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterator[Hit]:
        folders_searched = 0
        for action in actions:
            if isinstance(action, Write) or (isinstance(action, Read) and self._watches_reads):
                yield from self._hits(action, action.path, scene)
            elif isinstance(action, Delete) and self._watches_deletes:
                yield from self._hits(action, action.path, scene)
                if os.path.isdir(action.path) and not os.path.islink(action.path):
                    folders_searched += 1
                    yield from self._hits_inside(action, scene, search=folders_searched <= _MOST_FOLDERS_SEARCHED)

    def _hits(self, action: Write | Delete | Read, path: str, scene: Scene) -> Iterator[Hit]:
        # Whether it is a folder, and whether it exists, is asked of the disk only once a glob may fit.
        found = self._globs.matching(path + "/", scene)
        if not found:
            return
        if os.path.isdir(path):
            found -= self._exceptions.matching(path + "/", scene)
        elif os.path.lexists(path) or not isinstance(action, Delete):
            found &= self._globs.matching(path, scene)
        found -= self._exceptions.matching(path, scene)
        operation = _operation(action, scene)
        shown = path[len(scene.root) + 1 :] if path.startswith(scene.root + "/") else path
        for index in sorted(found):
            pattern = self._patterns[index]
            if operation in pattern.operations and not (pattern.by_hand and _is_regenerating(action)):
                yield Hit(index, action, f"{operation}s `{shown[:200].replace(UNKNOWN, '…')}`", path)

    def _hits_inside(self, action: Delete, scene: Scene, *, search: bool) -> Iterator[Hit]:
        """Deleting a folder deletes what it holds: the paths that globs spell out, and the files near its top."""
        paths = [path for path in self._globs.spelled_under(action.path, scene) if os.path.lexists(path)]
        paths += [f"{folder}/{name}" for folder in paths[:_MOST_FOLDERS_SEARCHED] for name in files_under(folder, 20)]
        if search:
            paths += (f"{action.path}/{name}" for name in files_under(action.path))
        met: set[int] = set()
        for path in paths:
            for hit in self._hits(action, path, scene):
                if hit.index not in met:
                    met.add(hit.index)
                    yield hit


def _operation(action: Write | Delete | Read, scene: Scene) -> Operation:
    if isinstance(action, Write):
        path = action.path
        existed = scene.earlier[path] is not None if path in scene.earlier else os.path.lexists(path)
        return "change" if existed or action.replacements else "create"
    return "read" if isinstance(action, Read) else "delete"


def _is_regenerating(action: Write | Delete | Read) -> bool:
    return isinstance(action, Delete) or (isinstance(action, Write) and action.generated)
