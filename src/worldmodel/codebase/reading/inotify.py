"""Watching a worktree on Linux, at no cost while nothing changes.

The kernel queues an inotify event before the write that caused it returns. So once the queue has been read, no change
is unknown. The portable watchers cannot promise that, since they deliver events from a thread, after a delay.
"""

import os
import posixpath
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags, parse_events

from worldmodel.codebase.reading.scope import FOLDER_MARKERS, NEVER_ENTERED, is_wanted
from worldmodel.codebase.reading.watch import News, Watch
from worldmodel.files import is_within

# About a hundred events, which take half a millisecond.
READ_BYTES = 4096
_LONGEST_EVENT = 272
# Another machine can write to these unseen.
_REMOTE = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "drvfs", "ceph", "afs", "lustre", "fakeowner")
_GONE = flags.DELETE_SELF | flags.MOVE_SELF
_WRITTEN = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_LISTED = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO


class InotifyWatch(Watch):
    queue: int

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._inotify = INotify(nonblocking=True)
        self.queue, self.is_exact = self._inotify.fileno(), True
        self._folders: dict[int, str] = {}
        self._git_folders: set[int] = set()

    def add(self, folders: str) -> bool:
        added = False
        for folder in folders.split("\0")[:-1]:
            number = self._add(f"{self._root}/{folder}")
            if number is not None and self._folders.get(number) != folder:
                self._folders[number] = folder
                added = True
        return added

    def add_git(self, git_folder: str) -> bool:
        numbers = {self._add(git_folder), self._add(f"{git_folder}/reftable")}
        new = {number for number in numbers if number is not None} - self._git_folders
        self._git_folders |= new
        return super().add_git(git_folder) or bool(new)

    def _add(self, path: str) -> int | None:
        try:
            events = _GONE | _WRITTEN | _LISTED | flags.ONLYDIR | flags.DONT_FOLLOW
            return int(self._inotify.add_watch(path, events)) if self.is_exact else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:  # the user's allowance of watches is spent
            self.is_exact = False
            return None

    def read(self, also: Container[str]) -> News:
        news, data = News() if self.is_exact else super().read(also), b""
        with suppress(BlockingIOError):
            data = os.read(self.queue, READ_BYTES)
        news.has_more = len(data) > READ_BYTES - _LONGEST_EVENT
        for number, mask, _, name in parse_events(data):
            if mask & flags.Q_OVERFLOW:
                news.paths.add("")
                news.moved_head = True
            elif number in self._git_folders:
                news.moved_head |= name.startswith(("HEAD", "shallow", "tables.list"))
            if (folder := self._folders.get(number)) is None:
                continue
            path = posixpath.join(folder, name)
            if mask & (_GONE | flags.IGNORED) or name in FOLDER_MARKERS:
                news.paths.add(folder)
                news.moved_head |= not folder
                if mask & flags.IGNORED:
                    del self._folders[number]
            elif name not in NEVER_ENTERED and (mask & flags.ISDIR or is_wanted(name) or path in also):
                news.paths.add(path)
        return news

    def close(self) -> None:
        self._inotify.close()


def _is_local(root: str) -> bool:
    mounts = [line.split()[1:3] for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()]
    around = [(point, kind) for point, kind in mounts if is_within(root, point.replace("\\040", " "))]
    return not max(reversed(around), key=lambda mount: len(mount[0]), default=("", ""))[1].startswith(_REMOTE)


def open_watch(root: str) -> Watch:
    with suppress(OSError):
        if _is_local(root):
            return InotifyWatch(root)
    return Watch(root)
