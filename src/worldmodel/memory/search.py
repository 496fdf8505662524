"""What the daemon asks of the librarian."""

from msgspec import Struct

from worldmodel.memory.facts import Kind, Layer

MAX_QUERY = 8000
"""Characters. The rest of a longer query is not read."""


class Search(Struct, frozen=True, kw_only=True):
    project: str | None
    """None means all of them."""
    text: str
    limit: int = 10
    kinds: tuple[Kind, ...] = ()
    layers: tuple[Layer, ...] = ()
    worktree: str = ""
    history: bool = False
    as_of: float | None = None
    explain: bool = False
    unasked: bool = False
    """No one asked for this, so only what clearly bears on the text is returned."""
