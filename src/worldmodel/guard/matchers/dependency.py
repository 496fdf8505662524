"""Rules on the packages that a call adds to a project."""

from collections.abc import Iterable, Sequence

from worldmodel.guard.actions import Action
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.scene import Scene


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

    def describe(self) -> str:
        kind = "runtime dependency" if self.runtime_only else "dependency"
        what = f"the {kind} {' or '.join(self.names)}" if self.names else f"any {kind}"
        return f"adding {what}" + (f" (except {', '.join(self.unless)})" if self.unless else "")


class DependencyMatcher:
    def __init__(self, patterns: Sequence[DependencyPattern]) -> None:
        self._patterns = patterns

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterable[Hit]:
        return ()
