"""List the pairs of facts that cannot both be true."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import say_fact
from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import Contradictions, FindContradictions
from worldmodel.text import counted

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help="only those about this")
    parser.add_argument("-n", "--limit", type=int, default=50, help="how many (default 50)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(FindContradictions(" ".join(args.text), args.limit)), _render)


def _render(found: Contradictions) -> None:
    for pair in found.contradictions:
        say(("bold", pair.reason))
        say_fact(pair.fact_a)
        say_fact(pair.fact_b)
        say()
    advice = " Settle one with: worldmodel resolve KEEP DROP" if found.total else ""
    say(f"{counted(found.total, 'contradiction')}.{advice}")
    if found.unexamined:
        say(f"{counted(found.unexamined, 'imported fact')} still to be compared.")
