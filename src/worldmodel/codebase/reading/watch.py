"""Know which paths of a worktree may have changed, at no cost while none has.

The kernel queues an inotify event before the write that caused it returns. So once the queue has been read, no change
is unknown, which a watcher with a thread and a delay of its own cannot promise. Where inotify is missing or blind,
`is_exact` is false, and the caller compares files' stamps instead.
"""

import posixpath
import sys
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

from worldmodel.codebase.reading.scope import FOLDER_MARKERS, NEVER_ENTERED, is_under, is_wanted

_EVENTS = (
    flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
) | (flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW)
_GONE = flags.DELETE_SELF | flags.MOVE_SELF | flags.IGNORED
# Another machine can write to these unseen.
_REMOTE = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "drvfs", "ceph", "afs", "lustre", "fakeowner")


def _is_local(root: str) -> bool:
    mounts = [line.split()[1:3] for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()]
    around = [(point, kind) for point, kind in mounts if is_under(root, point.replace("\\040", " ").rstrip("/"))]
    return not max(reversed(around), key=lambda mount: len(mount[0]), default=("", ""))[1].startswith(_REMOTE)


class Watch:
    """Opening, adding and closing block for milliseconds, so they belong in a thread."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[int, str] = {}
        self._git_folders: set[int] = set()
        self.queue: INotify | None = None
        with suppress(OSError):
            if sys.platform == "linux" and _is_local(root):
                self.queue = INotify(nonblocking=True)
        self.is_exact = self.queue is not None

    def add(self, folders: str) -> bool:
        """Watch folders, each ended by a zero. True if any is new, since what happened there until now was missed."""
        added = False
        for folder in folders.split("\0")[:-1]:
            number = self._add(f"{self._root}/{folder}")
            if number is not None and self._folders.get(number) != folder:
                self._folders[number] = folder
                added = True
        return added

    def add_git(self, git_folder: str) -> bool:
        """Watch for commits and checkouts. True if that is new."""
        numbers = {self._add(git_folder), self._add(f"{git_folder}/reftable")}
        new = {number for number in numbers if number is not None} - self._git_folders
        self._git_folders |= new
        return bool(new)

    def _add(self, path: str) -> int | None:
        if self.queue is None or not self.is_exact:
            return None
        try:
            return int(self.queue.add_watch(path, _EVENTS))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:  # the user's allowance of watches is spent
            self.is_exact = False
            return None

    def read(self, also: Container[str]) -> tuple[set[str], bool]:
        """The code, and the files in `also`, that may have changed since the last call; and whether HEAD has."""
        paths: set[str] = set()
        moved_head = False
        for number, mask, _, name in self.queue.read(timeout=0) if self.queue else ():
            if mask & flags.Q_OVERFLOW:
                paths.add("")
                moved_head = True
            elif number in self._git_folders:
                moved_head |= name.startswith(("HEAD", "shallow", "tables.list"))
            if (folder := self._folders.get(number)) is None:
                continue
            path = posixpath.join(folder, name)
            if mask & _GONE or name in FOLDER_MARKERS:
                paths.add(folder)
                moved_head |= not folder
                if mask & flags.IGNORED:
                    del self._folders[number]
            elif name not in NEVER_ENTERED and (mask & flags.ISDIR or is_wanted(name) or path in also):
                paths.add(path)
        return paths, moved_head

    def close(self) -> None:
        if self.queue:
            self.queue.close()
