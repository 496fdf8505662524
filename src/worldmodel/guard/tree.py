"""Bounded looks at the disk. A check must not stall on a huge folder, a huge file or a pipe."""

import os
import re
from collections import deque
from collections.abc import Iterator

MAX_ENTRIES = 500
MAX_FILE_SIZE = 8 * 2**20
_LONGEST_PATH = 4096
# What tools fill and refill. A rule on `dist/` or `*.lock` is not about the copies in these.
DISPOSABLE = frozenset(
    {".git", "node_modules", ".venv", "venv", "__pycache__", ".tox", ".next", ".cache", ".gradle", "target", "build"}
)


def can_exist(path: str) -> bool:
    """Whether the system can be asked about it without an error."""
    return len(path) < _LONGEST_PATH and "\0" not in path and (path.isascii() or not re.search("[\ud800-\udfff]", path))


def read_small_file(path: str) -> str | None:
    """The text of a regular file, or None if there is no such file or it is too large."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_FILE_SIZE:
            return None
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return None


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
