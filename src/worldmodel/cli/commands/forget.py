"""Hide a fact everywhere, or with --purge erase every byte of it."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import ForgetFact

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="a fact's id, or enough of its start")
    parser.add_argument("--purge", action="store_true", help="also erase it from the journal and the backups")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(ForgetFact(args.id, args.purge)), lambda done: say(done.message))
