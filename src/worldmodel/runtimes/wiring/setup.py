"""How this installation is started by an agent, and the pieces that installing adds to an agent's configuration."""

import shlex
import sys
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

import worldmodel

SERVER = "worldmodel"
MARK = "worldmodel.hooks_cli"
"""In every command that we write, which is how we know it again."""


class Setup(Struct, frozen=True, kw_only=True):
    home: Path
    state_folder: Path
    cwd: Path
    hooks: Literal["relay", "command"] = "relay"
    project: Path | None = None
    """The checkout to install into, in place of the user's own settings."""

    def client(self, module: str, runtime: str, *options: str) -> list[str]:
        """`-c` and not a script: Python exits 2 when a script is missing, and that would block every tool call."""
        packages = str(Path(worldmodel.__file__).parent.parent)
        code = f"import sys;sys.path.append(sys.argv.pop(1));from {MARK}.{module} import main;main()"
        moved = [f"--home={self.state_folder}"] if self.state_folder != self.home / ".worldmodel" else []
        return [sys.executable, "-I", "-S", "-c", code, packages, runtime, *options, *moved]

    def hook_argv(self, runtime: str, *options: str) -> list[str]:
        return self.client("hook", runtime, *options)

    def hook_command(self, runtime: str, *options: str) -> str:
        return shlex.join(self.hook_argv(runtime, *options))

    def server_argv(self, runtime: str) -> list[str]:
        return self.client("relay", runtime)

    def server(self, runtime: str) -> dict[str, object]:
        """The usual `{command, args}` entry for an MCP server."""
        command, *args = self.server_argv(runtime)
        return {"command": command, "args": args}


class Wire(Protocol):
    """One addition to one file. A file that is absent has the text "", and one that is left as "" is removed."""

    @property
    def file(self) -> Path: ...

    def add(self, text: str) -> str:
        """Add it or bring it up to date, changing no other byte. Raises ValueError if the text cannot be read."""
        ...

    def remove(self, text: str) -> str: ...


class Finding(Struct, frozen=True):
    level: Literal["ok", "note", "fault"]
    text: str
