"""Walk a worktree for the files that the index wants. Links are never followed, so there are no loops."""

import os
import posixpath
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from worldmodel.codebase.reading.scope import NEVER_ENTERED, is_wanted, settled_stamp, stamp_at, stamp_of
from worldmodel.errors import UserError
from worldmodel.git import Git, GitError

MAX_ENTRIES = 1_000_000


class Entry(Struct, frozen=True, gc=False):
    stamp: str = ""
    skipped: str = ""
    """Why it is not read at all."""
    in_submodule: bool = False


class _Place(Struct, frozen=True):
    """What holds inside a folder."""

    rules: tuple[tuple[str, GitIgnoreSpec], ...]
    """Each with the prefix of the folder that it is for, the strongest first."""
    ignored: bool = False
    in_submodule: bool = False


@lru_cache(maxsize=1024)
def _spec(text: str) -> GitIgnoreSpec:
    patterns: list[GitIgnoreSpecPattern] = []
    for line in text.splitlines():
        with suppress(ValueError):  # git passes over a malformed line too
            patterns.append(GitIgnoreSpecPattern(line))
    return GitIgnoreSpec(patterns)


def _rules(prefix: str, file: str) -> tuple[tuple[str, GitIgnoreSpec], ...]:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return ()
    return ((prefix, _spec(Path(file).read_text("utf-8-sig", errors="replace"))),)


def _git(root: str, *args: str) -> str:
    with suppress(GitError):  # without git's word, .gitignore files still apply
        return os.fsdecode(Git(root).run(*args)).rstrip("\n")
    return ""


@lru_cache(maxsize=64)
def _top_rule_files(root: str, has_git: bool) -> list[str]:
    local = _git(root, "rev-parse", "--git-path", "info/exclude") if has_git else ""
    user = _git(root, "config", "--path", "core.excludesFile") or os.path.expanduser("~/.config/git/ignore")
    return [os.path.join(root, file) for file in (".gitignore", local, user)]


def suspects(root: str, stamps: Iterable[tuple[str, str]]) -> list[str]:
    """The paths to survey again, from the stamps of an earlier survey's entries and marks. It is far quicker."""
    changed = (path for path, stamp in stamps if stamp_at(path if path[:1] == "/" else f"{root}/{path}") != stamp)
    return ["" if path[:1] == "/" else f"/{path}".removesuffix("/.gitignore")[1:] for path in changed]


class Survey:
    """The entries and the folders at or under some paths of a worktree. The empty path is the whole of it."""

    def __init__(self, root: str, scopes: Iterable[str]) -> None:
        self._root = root
        self._seen = 0
        self.entries: dict[str, Entry] = {}
        self.folders: list[str] = []
        self.marks: dict[str, str] = {}
        """The stamps of all that decides which entries there are: folders, ignore files, and would-be scripts."""
        rule_files = _top_rule_files(root, os.path.exists(f"{root}/.git"))
        top = _Place(tuple(rule for file in rule_files for rule in _rules("", file)))
        for scope in scopes:
            if not scope:
                self.marks |= {file: settled_stamp(file) for file in map(os.path.realpath, rule_files)}
                self._walk("", top)
            elif (place := self._reach(posixpath.dirname(scope), top)) and (inner := self._visit(scope, place)):
                self._walk(scope, inner)

    @cached_property
    def _tracked_though_ignored(self) -> set[str]:
        """With the folders above them."""
        paths = _git(self._root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard").split("\0")[:-1]
        return {*paths, *(str(parent) for path in paths for parent in Path(path).parents)}

    def _reach(self, folder: str, top: _Place) -> _Place | None:
        if not folder:
            return top
        outer = self._reach(posixpath.dirname(folder), top)
        return outer and self._visit(folder, outer)

    def _walk(self, start: str, place: _Place) -> None:
        pending = [(start, place)]
        while pending:
            folder, place = pending.pop()
            self._mark(folder)
            try:
                with os.scandir(f"{self._root}/{folder}") as listing:
                    children = list(listing)
            except OSError:
                self.entries[folder] = Entry(skipped="unreadable")
                continue
            self.folders.append(folder)
            self._seen += len(children)
            if self._seen > MAX_ENTRIES:
                raise UserError(f"{self._root} holds over {MAX_ENTRIES:,} files. List the bulk in .gitignore.")
            prefix = f"{folder}/" if folder else ""
            for child in children:
                path = prefix + child.name
                if child.name == ".gitignore":
                    self._mark(path)
                elif (is_wanted(child.name) or not child.is_file(follow_symlinks=False)) and (
                    inner := self._visit(path, place)
                ):
                    pending.append((path, inner))

    def _mark(self, path: str) -> None:
        self.marks[path] = settled_stamp(f"{self._root}/{path}")

    def _visit(self, path: str, place: _Place) -> _Place | None:
        """Record a file, or give the place inside a folder that is to be entered."""
        name, full = path.rpartition("/")[2], f"{self._root}/{path}"
        try:
            status = os.lstat(full)
        except OSError:
            return None
        is_folder = stat.S_ISDIR(status.st_mode)
        if name in NEVER_ENTERED or not (is_folder or is_wanted(name) or os.path.isdir(full)):
            return None
        printable = path.encode(errors="replace").decode()
        ignored = place.ignored or _is_ignored(f"{printable}/" if is_folder else printable, place)
        if ignored and path not in self._tracked_though_ignored:
            return None
        if printable != path:
            self.entries[printable] = Entry(skipped="name is not UTF-8")
        elif is_folder:
            return self._enter(path, _Place(place.rules, ignored, place.in_submodule))
        elif stat.S_ISREG(status.st_mode):
            if "." in name or _is_script(full):
                self.entries[path] = Entry(stamp_of(status), in_submodule=place.in_submodule)
            else:
                self._mark(path)
        else:
            self.entries[path] = Entry(skipped="symbolic link" if stat.S_ISLNK(status.st_mode) else "not a file")
        return None

    def _enter(self, path: str, place: _Place) -> _Place | None:
        full = f"{self._root}/{path}"
        in_submodule = place.in_submodule
        if path.rpartition("/")[2] == "node_modules" or os.path.exists(f"{full}/pyvenv.cfg"):
            self.entries[path] = Entry(skipped="installed packages")
            return None
        if os.path.exists(f"{full}/.git"):
            in_submodule = in_submodule or path in self._submodules
            if not in_submodule:
                self.entries[path] = Entry(skipped="another repository")
                return None
        return _Place(_rules(f"{path}/", f"{full}/.gitignore") + place.rules, place.ignored, in_submodule)

    @cached_property
    def _submodules(self) -> set[str]:
        lines = _git(self._root, "ls-files", "-z", "--stage").split("\0")
        return {line.partition("\t")[2] for line in lines if line.startswith("160000 ")}


def _is_script(file: str) -> bool:
    with suppress(OSError), open(file, "rb") as opened:
        return opened.read(2) == b"#!"
    return False


def _is_ignored(path: str, place: _Place) -> bool:
    for prefix, spec in place.rules:
        if (verdict := spec.check_file(path[len(prefix) :]).include) is not None:
            return verdict
    return False
