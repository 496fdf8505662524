"""Keep the status and the latest happenings on screen, in a pane beside your agent. Ctrl-C ends it."""

import os
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from worldmodel.cli.output import say
from worldmodel.cli.overview import Line, happening_line, status_lines
from worldmodel.errors import UserError
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import GetOverview, GetTimeline

GROUP = "Seeing"

_OPEN_PANE = "\x1b[?1049h\x1b[?25l\x1b[?7l"  # The other screen, no cursor, no wrapping.
_CLOSE_PANE = "\x1b[?7h\x1b[?25h\x1b[?1049l"
_CLEAR = "\x1b[H\x1b[J"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--interval", type=float, default=2, metavar="SECONDS", help="between looks (default 2)")


def run(args: Namespace) -> None:
    if not 0.1 <= args.interval <= 86400:
        raise UserError("The interval must be between 0.1 and 86,400 seconds.")
    is_pane = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    print(_OPEN_PANE * is_pane, end="")
    try:
        with suppress(KeyboardInterrupt):
            for frame in _frames(args.interval):
                print(_CLEAR if is_pane else "\n", end="")
                for line in frame:
                    say(*line)
                sys.stdout.flush()
    finally:
        print(_CLOSE_PANE * is_pane, end="")


def _frames(interval: float) -> Iterator[list[Line]]:
    """Each one that differs from the last. Watching does not restart a daemon that the user has stopped."""
    last: list[Line] = []
    with Client() as client:
        while True:
            frame: list[Line] = [[("yellow", "The daemon is not running.")]]
            if not last or launch.holder(wire.state_folder()):
                frame = _look(client)
            if frame != last:
                yield (last := frame)
            time.sleep(interval)


def _look(client: Client) -> list[Line]:
    try:
        lines = [*status_lines(client.call(GetOverview())), []]
        room = min(max(shutil.get_terminal_size().lines - len(lines) - 1, 1), 200)
        return lines + [happening_line(each) for each in reversed(client.call(GetTimeline(room)).happenings)]
    except UserError as error:
        return [[("red", str(error))]]
