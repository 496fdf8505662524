"""The kinds of tool that runtimes have. Each names its arguments, as `Fields` finds them, and gives its calls."""

import os
import shlex
from collections.abc import Iterator

from msgspec import Struct

from worldmodel.guard.actions import Call, Delete, Patch, Read, Replacement, Shell, UseTool, Write
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.payload import absolute

_SPLITS = 6


class Runs(Struct, frozen=True):
    command: str = "command"
    cwd: str = ""
    each: str = ""
    """A list of commands."""
    interpreter: str = ""
    """The text is a program for this, and not for a shell."""

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        folder = os.path.normpath(absolute(given.text(self.cwd), cwd))
        for item in given.each(self.each):
            if (command := item.find(self.command, str)) is not None:
                if self.interpreter:
                    command = f"{self.interpreter} {shlex.quote(command)}"
                elif self.each and (args := item.find("args", list)):
                    command = shlex.join(map(str, (command, *args)))
                yield Shell(command, folder)


class Writes(Struct, frozen=True):
    """A whole file, or replacements in one."""

    path: str
    content: str = ""
    old: str = ""
    new: str = ""
    everywhere: str = ""
    each: str = ""
    """A list of replacements."""
    inserts: str = ""
    """If this is given, the content is added to the file."""

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        changes: dict[str, list[Replacement]] = {}
        for item in given.each(self.each):
            if (old := item.find(self.old, str)) is not None:
                change = Replacement(old, item.text(self.new), item.find(self.everywhere) is True)
                changes.setdefault(given.text(self.path) or item.text(self.path), []).append(change)
        yield from (Write(absolute(path, cwd), None, tuple(edits)) for path, edits in changes.items() if path)
        if not changes and (path := given.text(self.path)):
            content = given.find(self.content, str)
            yield Write(absolute(path, cwd), content, append=bool(content) and given.find(self.inserts) is not None)


class Patches(Struct, frozen=True):
    text: str

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        if text := given.text(self.text):
            yield Patch(text, cwd)


class Reads(Struct, frozen=True):
    path: str
    each: str = ""

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        return (Read(absolute(path, cwd)) for item in given.each(self.each) if (path := item.text(self.path)))


class Deletes(Struct, frozen=True):
    path: str

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        if path := given.text(self.path):
            yield Delete(absolute(path, cwd))


class Either(Struct, frozen=True):
    """A tool with two modes, which its arguments tell apart."""

    first: "Tool"
    second: "Tool"

    def calls(self, given: Fields, cwd: str) -> Iterator[Call]:
        yield from self.first.calls(given, cwd)
        yield from self.second.calls(given, cwd)


Tool = Runs | Writes | Patches | Reads | Deletes | Either


def mcp_calls(name: str, spelling: str, arguments: object) -> list[UseTool]:
    """`spelling` is like `mcp_{server}_{tool}`. A name that can be split in several ways is judged in each."""
    prefix, _, rest = spelling.partition("{server}")
    joint = rest.removesuffix("{tool}")
    if not name.startswith(prefix):
        return []
    parts = name.removeprefix(prefix).split(joint, _SPLITS)
    given = arguments if isinstance(arguments, dict) else {}
    return [UseTool(joint.join(parts[:at]), joint.join(parts[at:]), given) for at in range(1, len(parts))]
