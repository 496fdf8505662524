"""What was understood of one instruction file."""

from typing import Literal

from msgspec import Struct

from worldmodel.guard.constraints import Rule


class Line(Struct, frozen=True):
    """One directive. A line of the file may hold several, and one may run on over several lines."""

    number: int
    text: str
    status: Literal["enforced", "advice", "broken"]
    rule: Rule | None = None
    """Set exactly when it is enforced."""
    why: str = ""
    """Why it is broken, or why it stays advice."""


class Reading(Struct, frozen=True):
    lines: tuple[Line, ...] = ()
    imports: tuple[str, ...] = ()
    """The paths that `@` imports name, as written."""
    globs: tuple[str, ...] = ()
    """The files to which the front matter limits the rules (`globs`, `paths`, `applyTo`). Empty means all."""
