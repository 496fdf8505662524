"""Which folders and files the index is about, and how it tells that one has changed."""

import hashlib
import os
import posixpath
from collections.abc import Iterable

from worldmodel.codebase.languages import is_code
from worldmodel.codebase.reading.manifests import is_manifest

MAX_READ_BYTES = 64_000_000
COARSEST_TICK_SECONDS = 2
NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
# These decide how the whole folder around them is read.
FOLDER_MARKERS = frozenset({".gitignore", ".git", "pyvenv.cfg"})


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def is_wanted(name: str) -> bool:
    """A file with no extension may be a script."""
    return is_code(name) or is_manifest(name) or "." not in name


def stamp_of(status: os.stat_result) -> str:
    """No program can put back a file's change time, as `cp -p` does its modification time."""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def is_settled(stamp: str, now: float) -> bool:
    """A file that is written twice within one tick of its file system's clock may keep its stamp."""
    return abs(now - int(stamp.partition(" ")[0]) / 1e9) > COARSEST_TICK_SECONDS


def is_unchanged(root: str, path: str, stamp: str) -> bool:
    try:
        return stamp_of(os.lstat(f"{root}/{path}")) == stamp
    except OSError:
        return False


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
