"""The actions of one call, as they are found. Paths are made absolute here, and globs and links are followed."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from msgspec.structs import replace

from worldmodel.guard.actions import FILE_ACTIONS, Action, Delete, Read, Replacement, Write
from worldmodel.guard.patch import read_patch
from worldmodel.guard.programs.find import ANY_DEPTH
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.syntax import MAX_STEPS, Budget
from worldmodel.guard.tree import can_exist, exists, text_of

# A longer file is a program, and running it need not do all that it spells out.
MAX_CREATED_BYTES = 8192
_WILDCARD = re.compile(r"[*?\[]")
_DEVICES = re.compile(r"/dev/(?:null|std\w+|tty|zero|u?random|fd/\d+)|-|")


def _joined(path: str, cwd: str) -> str:
    if path.startswith(UNKNOWN):  # It may be anywhere, so no rule on a place can be held against it.
        return "/" + path
    return "/" + path.lstrip("/") if path.startswith("/") else f"{cwd.rstrip('/')}/{path}"


def absolute(path: str, cwd: str) -> str:
    return os.path.normpath(_joined(path, cwd))


class Ledger:
    def __init__(self, steps: int = MAX_STEPS, real: str = "", created: Collection[str] = ()) -> None:
        self.actions: list[Action] = []
        self.budget = Budget(steps)
        self._contents: dict[str, str] = {}
        self._real_folders = {"": "", real: real}
        self._created = created
        self._links: dict[str, str] = {}

    def note(self, action: Action) -> None:
        """A file is noted under its path as it is spelled and, if links lead elsewhere, under the real one too."""
        if not isinstance(action, FILE_ACTIONS):
            self.actions.append(action)
            return
        path = action.path
        self.budget.spend(4 + path.count("/") // 2, text=len(path) * 16)
        spelled = os.path.normpath(path.replace("\0", UNKNOWN))
        self.actions.append(action if spelled == path else replace(action, path=spelled))
        if can_exist(path):
            folder, _, name = path.rpartition("/")
            real_folder = self.real_folder(folder)
            # Deleting a link leaves its target alone.
            keeps_link = isinstance(action, Delete) and name not in ("", ".", "..")
            real = f"{real_folder}/{name}" if keeps_link else self._step(real_folder, name) or "/"
            if real != spelled:
                self.actions.append(replace(action, path=real))

    def read(self, path: str, cwd: str) -> None:
        for match in self._files(path, cwd):
            self.note(Read(match))

    def delete(self, path: str, cwd: str) -> None:
        matches = self._files(path, cwd)
        if path.rpartition("/")[2] == "*" and _joined(path, cwd) not in matches:
            matches.append(_joined(path, cwd))  # That a folder is being emptied matters in itself.
        for match in matches:
            self.note(Delete(match))

    def write(self, path: str, cwd: str, text: str = UNKNOWN, *, append: bool = False, generated: bool = False) -> None:
        for match in self._files(path, cwd):
            self.note(Write(match, None if text == UNKNOWN else text, append=append, generated=generated))
            key = os.path.normpath(match)
            self._contents[key] = self._contents.get(key, UNKNOWN + "\n") + text if append else text
            self.budget.spend(0, text=len(self._contents[key]))

    def edit(self, path: str, cwd: str, replacements: tuple[Replacement, ...]) -> None:
        for match in self._files(path, cwd):
            self.note(Write(match, replacements=replacements))
            self._contents[os.path.normpath(match)] = UNKNOWN

    def patch(self, text: str, cwd: str) -> None:
        headers = sum(map(text.count, ("\n@@", "*** ", "\ndiff ")))
        self.budget.spend(headers + text.count("\n") // 32, text=len(text))
        for action in read_patch(text, cwd):
            self.note(action)

    def link(self, path: str, target: str, cwd: str) -> None:
        """Note a symbolic link that the call makes, since it is not on the disk yet."""
        path = absolute(path, cwd)
        self._links[path] = absolute(target, os.path.dirname(path))
        self._real_folders = {"": ""}

    def content(self, path: str, cwd: str) -> str:
        """The text of a file that this call has written, or of a short one that its session created."""
        if not (self._contents or self._created):
            return UNKNOWN
        path = absolute(path, cwd)
        if path not in self._contents and path in self._created:
            self.budget.spend(16)
            self._contents[path] = text_of(path, MAX_CREATED_BYTES).replace("\0", "") or UNKNOWN
        return self._contents.get(path, UNKNOWN)

    def glob(self, pattern: str, cwd: str) -> list[str]:
        """What the shell would put in a word's place. One that names a file as it stands may have been quoted."""
        if ANY_DEPTH in pattern:
            at_top = self.glob(pattern.replace(ANY_DEPTH, "/"), cwd) if not pattern.endswith("/?*") else []
            return [*(path for path in at_top if exists(_joined(path, cwd))), pattern]
        if not _WILDCARD.search(pattern) or not can_exist(whole := _joined(pattern, cwd)) or exists(whole):
            return [pattern]
        matches = [""]
        for name in pattern.split("/"):
            if _WILDCARD.search(name):
                self.budget.spend(len(name) * 4)
                matches = [f"{start}{entry}/" for start in matches for entry in self._listed(start, name, cwd)]
            else:
                matches = [f"{start}{name}/" for start in matches]
        return [match[:-1] for match in matches if exists(_joined(match[:-1], cwd))] or [pattern]

    def _listed(self, folder: str, pattern: str, cwd: str) -> list[str]:
        try:
            names = os.listdir(_joined(folder, cwd))
        except OSError:
            names = []
        self.budget.spend(4 + len(names) // 4)
        return sorted(name for name in names if fnmatchcase(name, pattern) and (name[0] != "." or pattern[0] == "."))

    def _files(self, path: str, cwd: str) -> list[str]:
        return [] if _DEVICES.fullmatch(path) else [_joined(match, cwd) for match in self.glob(path, cwd)]

    def real_folder(self, folder: str) -> str:
        """`os.path.realpath` at a fraction of the cost: it is called only where there is a link."""
        known, names = folder, []
        while known not in self._real_folders:
            known, _, name = known.rpartition("/")
            names.append(name)
        real = self._real_folders[known]
        for name in reversed(names):
            known = f"{known}/{name}"
            real = self._real_folders[known] = self._step(real, name)
        return real

    def _step(self, folder: str, name: str) -> str:
        if name in ("", ".", ".."):
            return folder.rpartition("/")[0] if name == ".." else folder
        path = f"{folder}/{name}"
        if path in self._links:
            return self._links[path]
        try:
            os.readlink(path)
        except (OSError, ValueError):
            return path
        return os.path.realpath(path).rstrip("/")
