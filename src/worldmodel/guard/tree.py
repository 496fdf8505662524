"""Bounded looks at the disk. A check must not stall on a huge folder, a huge file or a pipe."""

import os
import re
from collections import deque
from collections.abc import Iterator

from worldmodel.guard.edits import MAX_FILE_BYTES, read_file

MAX_ENTRIES = 500
_LONGEST_PATH = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")
# What tools fill and refill. A rule on `dist/` or `*.lock` is not about the copies in these.
DISPOSABLE = frozenset(
    {".git", "node_modules", ".venv", "venv", "__pycache__", ".tox", ".next", ".cache", ".gradle", "target", "build"}
)


def can_exist(path: str) -> bool:
    """Whether the system can be asked about it without an error."""
    return len(path) < _LONGEST_PATH and "\0" not in path and (path.isascii() or not _SURROGATE.search(path))


def exists(path: str) -> bool:
    """`os.path.lexists` without its exception, which costs more than the question."""
    return can_exist(path) and os.access(path, os.F_OK, follow_symlinks=False)


def text_of(path: str, limit: int = MAX_FILE_BYTES) -> str:
    """Nothing, unless it is a readable regular file of a sensible size."""
    return (read_file(path, limit) or b"").decode("utf-8-sig", errors="replace")


def files_under(folder: str, most: int = MAX_ENTRIES) -> Iterator[str]:
    """The relative paths of the files nearest the top of a folder, until so many entries have been seen."""
    pending = deque([""] if os.path.isdir(folder) and os.path.basename(folder) not in DISPOSABLE else [])
    seen = 0
    while pending:
        start = pending.popleft()
        try:
            with os.scandir(f"{folder}/{start}") as entries:
                for entry in entries:
                    if (seen := seen + 1) > most:
                        return
                    if not entry.is_dir(follow_symlinks=False):
                        yield start + entry.name
                    elif entry.name not in DISPOSABLE:
                        pending.append(f"{start}{entry.name}/")
        except OSError:
            continue
