"""List the theorems that `prove` has seen, or say whether one states what it is meant to.

A theorem that is proved and reviewed as faithful supports its fact, or with --negates refutes it.
"""

from argparse import ArgumentParser, Namespace
from typing import get_args

from worldmodel.cli.output import add_json, say, show
from worldmodel.cli.theorems import say_theorem
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.verifiers import Faithfulness, ListTheorems, ReviewTheorem, Theorems

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "review"))
    parser.add_argument("name", nargs="?", metavar="[FILE:]NAME")
    parser.add_argument("review", nargs="?", choices=get_args(Faithfulness))
    parser.add_argument("--fact", default="", metavar="ID", help="the fact that it states")
    parser.add_argument("--negates", action="store_true", help="it states the opposite of that fact")
    add_json(parser)


def run(args: Namespace) -> None:
    if args.action == "review" and not args.review:
        raise UserError("Usage: worldmodel theorems review NAME faithful|unfaithful [--fact ID [--negates]]")
    request = (
        ReviewTheorem(args.name, args.review, args.fact, args.negates) if args.action == "review" else ListTheorems()
    )
    with Client() as client:
        show(args, client.call(request), _render)


def _render(found: Theorems) -> None:
    if not found.theorems:
        say("No theorem is known here. Run `worldmodel prove FILE.lean`.")
    for theorem in found.theorems:
        say_theorem(theorem)
        for line in filter(None, (theorem.informal, theorem.statement)):
            say(" " * 7, ("dim", line))
