"""Rules on the packages that a call adds to a project."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from worldmodel.guard.actions import Action, Run, Write
from worldmodel.guard.edits import edits_of
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.programs.manifests import (
    MAIN_MANIFESTS,
    MAX_MANIFEST_SIZE,
    Package,
    added_to,
    is_manifest,
    listed_near,
    plain_name,
)
from worldmodel.guard.programs.packages import installed_by
from worldmodel.guard.scene import Scene

_MEMBER_FLAGS = ("--filter", "--workspace", "--package")


class DependencyPattern(BasePattern, frozen=True, tag="dependency"):
    """Adding a package, with a package manager or by editing a manifest.

    Removing one, changing its version and installing what a manifest already lists do not fit. Imports are content.
    """

    names: tuple[str, ...] = ()
    """Compared without regard to case, `-`, `_` or `.`. Each may hold `*`. None means any package."""
    unless: tuple[str, ...] = ()
    """The names that are let through."""
    runtime_only: bool = False
    """Development dependencies are let through."""
    by_hand: bool = False
    """Only by editing a manifest: a package manager may add it."""
    paths: tuple[str, ...] = ()
    """Only to a manifest that fits one of these globs. Empty means any."""

    def describe(self) -> str:
        kind = "runtime dependency" if self.runtime_only else "dependency"
        what = f"the {kind} {' or '.join(self.names)}" if self.names else f"any {kind}"
        exceptions = f" (except {', '.join(self.unless)})" if self.unless else ""
        place = f" in {', '.join(self.paths)}" if self.paths else ""
        return f"adding {what}{place}{' by hand' * self.by_hand}{exceptions}"


class DependencyMatcher:
    sees = frozenset[type]({Run, Write})

    def __init__(self, patterns: Sequence[DependencyPattern]) -> None:
        self._patterns = patterns
        self._paths = GlobIndex([pattern.paths for pattern in patterns])
        self._named: dict[str, list[int]] = {}
        self._globs: list[tuple[str, int]] = []
        for index, pattern in enumerate(patterns):
            for name in map(plain_name, pattern.names or ("*",)):
                if "*" in name:
                    self._globs.append((name, index))
                else:
                    self._named.setdefault(name, []).append(index)

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterator[Hit]:
        manifests: list[Action] = []
        listed: dict[str, set[str]] = {}
        for action in actions:
            if isinstance(action, Write) and is_manifest(action.path) and action.path.startswith(scene.root + "/"):
                manifests.append(action)
            elif isinstance(action, Run):
                for package in installed_by(action):
                    for hit in self._hits(action, package, scene):
                        if not self._patterns[hit.index].names:
                            if action.folder not in listed:
                                listed[action.folder] = listed_near(action.folder, scene.root)
                            if package.is_tool or plain_name(package.name) in listed[action.folder]:
                                continue
                        yield hit
        for edit in edits_of(manifests, scene) if manifests else ():
            if len(edit.after) > MAX_MANIFEST_SIZE:
                detail = "writes a manifest that is too large to check"
                yield from (Hit(index, edit.action, detail) for index in range(len(self._patterns)))
                continue
            for package in added_to(edit.action.path, edit.before or b"", edit.after, whole=edit.whole):
                yield from self._hits(edit.action, package, scene)

    def _hits(self, action: Run | Write, package: Package, scene: Scene) -> Iterator[Hit]:
        names = package.names
        found = {index for name in names for index in self._named.get(name, ())}
        found |= {index for glob, index in self._globs if any(fnmatchcase(name, glob) for name in names)}
        for index in sorted(found):
            pattern = self._patterns[index]
            is_excepted = any(fnmatchcase(name, plain_name(glob)) for glob in pattern.unless for name in names)
            is_excepted = is_excepted or (pattern.by_hand and isinstance(action, Run))
            manifests = _manifests(action) if pattern.paths and not package.is_tool else ()
            if pattern.paths and not any(index in self._paths.matching(path, scene) for path in manifests):
                continue
            if not is_excepted and not (pattern.runtime_only and package.is_dev):
                yield Hit(index, action, f"adds `{package.name}`", package.name)


def _manifests(action: Run | Write) -> list[str]:
    """Where the package may be listed. A member of a workspace is taken to live in a folder of its name."""
    if isinstance(action, Write):
        return [action.path]
    members = [member for flag in _MEMBER_FLAGS for member in action.invocation.flags.get(flag, ()) if member]
    folders = [os.path.normpath(os.path.join(action.folder, member)) for member in members] or [action.folder]
    return [f"{folder}/{name}" for folder in folders for name in MAIN_MANIFESTS]
