"""Lift one rule for one call, for a session or for a time."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import say
from worldmodel.durations import seconds_in
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.guard import LiftConstraint

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("code", help="as the stopped call or `constraints list` shows it")
    how_long = parser.add_mutually_exclusive_group()
    how_long.add_argument("--once", action="store_true", help="for the next call within an hour (the default)")
    how_long.add_argument("--session", action="store_true", help="for the session that it last stopped")
    how_long.add_argument("--for", dest="duration", metavar="TIME", help="such as 30m or 2h")


def run(args: Namespace) -> None:
    request = LiftConstraint(args.code, "session" if args.session else "once")
    if args.duration:
        request = LiftConstraint(args.code, "timed", seconds_in(args.duration))
    with Client() as client:
        say(client.call(request).message)
