"""The pieces of a script, as they are written."""

from typing import Literal

from msgspec import Struct


class Unreadable(Exception):
    """The text is not valid shell, or is past a limit."""


class Parameter(Struct, frozen=True):
    """`$name`, or `${name:-argument}` with any operator."""

    name: str
    quoted: bool
    operator: str = ""
    argument: "Word" = ""


class Substitution(Struct, frozen=True):
    """`$(script)`, backquotes, or `<(script)`, which stands for a file's name and not for the output."""

    script: "Script"
    quoted: bool
    is_file: bool = False


class Braces(Struct, frozen=True):
    """`{a,b}`"""

    choices: list[str]


Part = str | Parameter | Substitution | Braces
Word = str | tuple[Part, ...]
"""A plain string has nothing left to expand."""


class Redirect(Struct):
    descriptor: str
    operator: str
    target: Word
    """A path, or for `<<` and `<<<` the text itself."""


class Command(Struct):
    words: list[Word] = []
    assignments: list[tuple[str, Word]] = []
    redirects: list[Redirect] = []


class Compound(Struct):
    kind: Literal["pipeline", "subshell", "loop", "function", "block"]
    """A `block` is any other: braces, `if`, `while` or `case`."""
    steps: "Script" = []
    words: list[Word] = []
    """A function's name, or a loop's variable, `in` and values."""
    redirects: list[Redirect] = []


Script = list[Command | Compound]
"""Steps that happen in turn."""


# A script of 3,000 lines has about 20,000 words. Past these limits a call is not read, and so the user is asked.
MAX_STEPS = 100_000
MAX_NESTING = 40
MAX_TEXT = 64 * 2**20
_TEXT_PER_STEP = MAX_TEXT // MAX_STEPS


class Budget:
    """The work that one call may still cause. As a context manager it counts one level of nesting."""

    __slots__ = ("_depth", "_steps")

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self._steps = steps
        self._depth = 0

    def spend(self, steps: int = 1, text: int = 0) -> None:
        self._steps -= steps + text // _TEXT_PER_STEP
        if self._steps < 0:
            raise Unreadable(f"it has more than {MAX_STEPS:,} words and files, or expands past {MAX_TEXT >> 20} MB")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self._steps = -1
            raise Unreadable(f"it is nested more than {MAX_NESTING} deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
