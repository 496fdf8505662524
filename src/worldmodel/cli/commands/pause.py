"""Stop checking and recording, everywhere, until `resume`."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import say
from worldmodel.daemon import control
from worldmodel.hooks_cli import wire

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--observe", action="store_true", help="go on checking, but only log what would be stopped")


def run(args: Namespace) -> None:
    say(control.set_mode(wire.state_folder(), "observing" if args.observe else "paused"))
