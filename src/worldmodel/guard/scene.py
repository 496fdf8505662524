"""Where a call happens: all that a matcher may know besides the action."""

from collections.abc import Mapping

from msgspec import Struct

from worldmodel.guard.history import History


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
