"""Know which paths of a worktree may have changed."""

from collections.abc import Container

from msgspec import Struct

from worldmodel.codebase.reading.scope import settled_stamp


class News(Struct):
    paths: set[str] = set()
    """The empty path is the whole worktree."""
    moved_head: bool = False
    has_more: bool = False


class Watch:
    """With no help from the kernel, it knows only that git's folder changes with each commit and checkout.

    Opening, adding to and closing a watch may block for milliseconds, so they belong in a thread.
    """

    is_exact = False
    """Whether `read` names every change. If not, the caller compares the files' stamps."""
    queue: int | None = None
    """A file descriptor that is readable when there is news."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._git_stamps = {f"{root}/.git": ""}

    def add(self, folders: str) -> bool:
        """Watch folders, each ended by a zero. True if any is new, since what happened there until now was missed."""
        return False

    def add_git(self, git_folder: str) -> bool:
        """Watch for commits and checkouts. True if that is new."""
        is_new = f"{git_folder}/reftable" not in self._git_stamps
        self._git_stamps = dict.fromkeys((git_folder, f"{git_folder}/reftable"), "") | self._git_stamps
        return is_new

    def read(self, also: Container[str]) -> News:
        """The code, and the files in `also`, that may have changed since the last call."""
        before, self._git_stamps = self._git_stamps, {path: settled_stamp(path) for path in self._git_stamps}
        return News(moved_head=before != self._git_stamps or not all(before.values()))

    def close(self) -> None:
        pass
