"""Where a call happens: all that a matcher may know besides the action."""

from msgspec import Struct

from worldmodel.guard.history import History


class Scene(Struct, frozen=True):
    root: str
    """The real path of the checkout."""
    home: str
    history: History
    """What this session has done so far."""
