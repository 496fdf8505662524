"""Print one line for Claude Code's status line, or for a shell's prompt.

In ~/.claude/settings.json:  "statusLine": {"type": "command", "command": "worldmodel statusline"}
"""

import select
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import msgspec

from worldmodel.cli.output import say
from worldmodel.cli.overview import mode_of
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import GetOverview
from worldmodel.text import counted

GROUP = "Seeing"

INPUT_SECONDS = 0.05


class _Session(msgspec.Struct):
    """What we need of the JSON that Claude Code pipes in."""

    cwd: str = "."


def arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    session = _Session()
    if not sys.stdin.isatty() and select.select([sys.stdin], [], [], INPUT_SECONDS)[0]:
        with suppress(ValueError):
            session = msgspec.json.decode(sys.stdin.buffer.read(), type=_Session)
    try:
        with Client(session.cwd) as client:
            overview = client.call(GetOverview())
    except UserError:  # An error's exit code would blank the line, and so hide the fault.
        say("worldmodel: not answering, run `worldmodel doctor`")
        return
    _, mode = mode_of(overview)
    parts = [
        counted(overview.rules, "rule") if mode == "enforcing" else mode,
        overview.last_day.stopped and f"{overview.last_day.stopped:,} stopped",
        overview.facts and counted(overview.facts, "fact"),
        overview.waiting and f"{overview.waiting:,} to review",
        overview.problems and counted(len(overview.problems), "problem"),
    ]
    say("worldmodel:", " · ".join(str(part) for part in parts if part))
