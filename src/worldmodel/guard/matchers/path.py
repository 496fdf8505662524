"""Rules on the files that a call reads, creates, changes or deletes."""

from collections.abc import Iterable, Sequence
from typing import Literal

from worldmodel.guard.actions import Action
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.scene import Scene

Operation = Literal["read", "create", "change", "delete"]
EDITS: tuple[Operation, ...] = ("create", "change", "delete")
_DOING = {"read": "reading", "create": "creating", "change": "changing", "delete": "deleting"}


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

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterable[Hit]:
        return ()
