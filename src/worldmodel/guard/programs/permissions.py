"""The files that a command would put out of their owner's reach."""

import os
import re

from worldmodel.guard.actions import Run
from worldmodel.guard.tree import can_exist

# An octal mode whose owner's digit is under 4, or a clause that takes `r` from the owner or sets a mode without it.
_NO_READING = re.compile(
    r"[0-7]?[0-3][0-7]{2}|[0-7]{1,2}|(?:.*,)?(?:[go]*[ua][ugoa]*)?(?:-[wxX]*r\w*|=[wxXst]*)(?:,.*)?"
)


def made_unreadable(run: Run) -> list[str]:
    """Their real paths, which may hold wildcards."""
    if run.program != "chmod":
        return []
    words = [arg[:256] for arg in run.args if arg not in ("-R", "--recursive", "-v", "-f", "--")]
    if not words or not _NO_READING.fullmatch(words[0]):
        return []
    return [os.path.realpath(path) for word in words[1:] if can_exist(path := os.path.join(run.cwd, word))]
