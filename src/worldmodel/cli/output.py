"""Printing. Every line passes through `say`, so stored text can never carry an escape code to the terminal."""

import os
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from typing import Literal, TypeVar

import msgspec

from worldmodel.text import printable

T = TypeVar("T")
Colour = Literal["red", "green", "yellow", "dim", "bold", ""]

_CODES = {"red": 31, "green": 32, "yellow": 33, "dim": 2, "bold": 1}
DECISION_COLOURS: dict[str, Colour] = {"deny": "red", "ask": "yellow", "warn": "yellow", "pass": "green"}


def say(*parts: str | tuple[Colour, str]) -> None:
    """Print one line, its parts apart by a space. Colour is for terminals, unless NO_COLOR is set."""
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    words = []
    for colour, text in (("", part) if isinstance(part, str) else part for part in parts):
        words.append(f"\x1b[{_CODES[colour]}m{printable(text)}\x1b[0m" if colour and coloured else printable(text))
    print(*words)


def add_json(parser: ArgumentParser) -> None:
    """It has no default, with which a subcommand would undo a `--json` that stands before it."""
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print the result as JSON")


def show(args: Namespace, result: T, render: Callable[[T], None]) -> None:
    if "json" in args:
        print(msgspec.json.encode(result).decode())
    else:
        render(result)


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))
