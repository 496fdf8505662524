"""Copy a constraint to other projects, or to all of them."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import say
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import PromoteConstraint

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="the constraint's code")
    parser.add_argument("projects", nargs="*", help="names, ids or paths (default: every project)")


def run(args: Namespace) -> None:
    with Client() as client:
        say(client.call(PromoteConstraint(args.id, args.projects)).message)
