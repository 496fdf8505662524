"""Show all that has happened to a fact."""

from argparse import Namespace

from worldmodel.cli.facts import id_arguments, say_fact, show_detail
from worldmodel.cli.output import moment, say
from worldmodel.ipc.messages.memory import FactDetail

GROUP = "Memory"

arguments = id_arguments


def run(args: Namespace) -> None:
    show_detail(args, _render)


def _render(detail: FactDetail) -> None:
    say_fact(detail.view)
    for revision in detail.history:
        say(("dim", moment(revision.at)), f"{revision.change:<13}", f"{revision.confidence:>4.0%}", revision.author)
