"""Noticing that a file changed, and reading or replacing one safely."""

import os
import tempfile
from pathlib import Path

from worldmodel.errors import UserError

Stamp = tuple[int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """A value that changes when the file, or the folder's listing, does. None if there is nothing there."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_ctime_ns, found.st_size, found.st_ino


def inode(path: str | Path) -> int:
    """It changes when the file is replaced, and is 0 if there is none."""
    return (stamp(path) or (0,))[-1]


def read_small(path: str, limit: int) -> bytes:
    """A file that someone named. A pipe or a device is refused, since reading it might never end."""
    try:
        if not os.path.isfile(path):
            raise UserError(f"There is no file {path}.")
        if os.path.getsize(path) > limit:
            raise UserError(f"{path} is larger than {limit / 1e6:g} MB.")
        return Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def replace_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Write all of it or none. A symlink stays a symlink, and a file that exists keeps its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), path.stat().st_mode & 0o7777 if path.exists() else mode)
            os.fsync(file.fileno())
            os.replace(file.name, path)
        except OSError:
            os.unlink(file.name)
            raise
