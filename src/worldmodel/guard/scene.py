"""Where a call happens: all that a matcher may know besides the action."""

from collections.abc import Mapping

from msgspec import Struct

from worldmodel.guard.history import History


class NeedsTime(Exception):
    """Judging this call takes git or a search of the disk, so it must start again where it may block."""


class Scene(Struct, frozen=True):
    root: str
    """The real path of the checkout."""
    home: str
    history: History
    """What this session has done so far."""
    base: str = ""
    """The folder at which globs start, if it is not the checkout: that of a nested instruction file."""
    earlier: Mapping[str, bytes | None] = {}
    """What files held before the actions, where the disk no longer shows it. None if one did not exist."""
    hurried: bool = False
    """Other checks are waiting for this one to end."""

    def take_time(self) -> None:
        """Call this before anything that may take a millisecond."""
        if self.hurried:
            raise NeedsTime
