"""Which folders and files the index is about, and how it tells that one has changed."""

import os
import posixpath
from collections.abc import Iterable

from worldmodel.codebase.languages import is_code
from worldmodel.codebase.manifests import is_manifest

NEVER_ENTERED = frozenset({".git", ".hg", ".svn", ".jj", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
# These decide how the whole folder around them is read.
FOLDER_MARKERS = frozenset({".gitignore", ".git", "pyvenv.cfg"})


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def is_wanted(name: str) -> bool:
    return is_code(name) or is_manifest(name)


def stamp_of(status: os.stat_result) -> str:
    """No program can put back a file's change time, as `cp -p` does its modification time."""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def is_unchanged(root: str, path: str, stamp: str) -> bool:
    try:
        return stamp_of(os.lstat(f"{root}/{path}")) == stamp
    except OSError:
        return False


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
