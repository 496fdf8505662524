"""List the facts that wait for you to accept or reject them."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import show_facts
from worldmodel.cli.output import add_json
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import ListCandidates

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--limit", type=int, default=50, help="how many (default 50)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show_facts(args, client.call(ListCandidates(args.limit)), "Nothing waits for review.")
