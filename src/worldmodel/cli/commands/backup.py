"""Copy the whole database while it is in use.

To restore it, stop the daemon, delete worldmodel.db* in the state folder, and copy the backup there as worldmodel.db.
LangGraph's checkpoints, if any, are in a folder beside the backup: copy that there as checkpoints.
"""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.projects import BackUp

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default="", help="by default, a new file in the state folder's backups")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(BackUp(args.path)), lambda done: say(done.message))
