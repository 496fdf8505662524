"""Show all that has happened to a fact."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import say_fact
from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import FactDetail, ShowFact

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="a fact's id, or enough of its start")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(ShowFact(args.id)), _render)


def _render(detail: FactDetail) -> None:
    say_fact(detail.view)
    for revision in detail.history:
        say(("dim", moment(revision.at)), f"{revision.change:<13}", f"{revision.confidence:>4.0%}", revision.author)
