"""Which folders and files the index is about, and how it tells that one has changed."""

import hashlib
import os
import posixpath
import time
from collections.abc import Iterable

from worldmodel.codebase.languages import is_code
from worldmodel.codebase.reading.manifests import is_manifest

MAX_READ_BYTES = 64_000_000
COARSEST_TICK_SECONDS = 2
NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
# These decide how the whole folder around them is read.
FOLDER_MARKERS = frozenset({".gitignore", ".git", "pyvenv.cfg"})


def is_wanted(name: str) -> bool:
    """A file with no extension may be a script."""
    return is_code(name) or is_manifest(name) or "." not in name


def stamp_of(status: os.stat_result) -> str:
    """No program can put back a file's change time, as `cp -p` does its modification time."""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def settled(stamp: str) -> str:
    """Empty if it is too recent to trust: a file that is written twice within one tick of the clock may keep it."""
    return stamp if abs(time.time() - int(stamp.partition(" ")[0]) / 1e9) > COARSEST_TICK_SECONDS else ""


def stamp_at(path: str) -> str:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return "0 absent"


def settled_stamp(path: str) -> str:
    return settled(stamp_at(path))


def read_file(path: str) -> bytes | None:
    """None if it is too large. A link or a pipe that has taken the file's place is neither followed nor waited for."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
        return file.read() if os.fstat(file.fileno()).st_size <= MAX_READ_BYTES else None


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that lie under none of the others."""
    kept: set[str] = set()
    for path in sorted(paths, key=len):
        above = path
        while above and above not in kept:
            above = posixpath.dirname(above)
        if above not in kept:
            kept.add(path)
    return sorted(kept)
