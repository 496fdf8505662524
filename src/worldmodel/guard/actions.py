"""What a tool call would do, whatever the runtime. Every path here is absolute.

A runtime reports `Call`s. Shell text and patches are unfolded into `Action`s, which are all that matchers see.
"""

from typing import Any

from msgspec import Struct


class _Step(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Shell(_Step, frozen=True):
    """Shell text, not yet read."""

    command: str
    cwd: str


class Patch(_Step, frozen=True):
    """A patch in the `apply_patch` or unified format, not yet read."""

    text: str
    cwd: str


class Run(_Step, frozen=True):
    """One program being run. `sudo npm ci` is two of these: sudo, and npm with sudo as its wrapper."""

    program: str
    """The bare name: `npm` for `/usr/bin/npm`."""
    args: tuple[str, ...]
    cwd: str
    wrappers: tuple[str, ...] = ()
    """What it was started through, outermost first: `("timeout", "uv run")`."""


class Replacement(Struct, frozen=True):
    old: str
    new: str
    everywhere: bool = False


class Write(_Step, frozen=True):
    """A file being created or changed. With neither `content` nor `replacements`, the new text is unknown."""

    path: str
    content: str | None = None
    replacements: tuple[Replacement, ...] = ()
    append: bool = False
    """`content` is added to the end of the file and replaces nothing."""


class Delete(_Step, frozen=True):
    """A file being removed, or a folder with everything in it."""

    path: str


class Read(_Step, frozen=True):
    path: str


class UseTool(_Step, frozen=True):
    """A call to an MCP server's tool."""

    server: str
    tool: str
    arguments: dict[str, Any] = {}


class Opaque(_Step, frozen=True):
    """Input that could not be read, or is past a limit. It is never assumed harmless."""

    why: str


Call = Shell | Patch | Write | Delete | Read | UseTool | Opaque
Action = Run | Write | Delete | Read | UseTool | Opaque
