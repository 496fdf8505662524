"""Show what changing a file or a symbol touches.

Each file comes with a score from 0 to 1 for the strength of the evidence, and with that evidence.
"""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.codebase.reports import Impact
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import SimulateChange

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="")
    parser.add_argument("--symbol", default="", help="only this definition")
    parser.add_argument("-n", "--limit", type=int, default=10, help="how many of each (default 10)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(SimulateChange(args.file, args.symbol, limit=args.limit)), _render)


def _render(impact: Impact) -> None:
    lists = {
        f"Dependants ({impact.total_dependants:,} in all)": impact.dependants,
        "Usually changed with it": impact.partners,
        "Tests at risk": impact.tests,
    }
    for title, entries in lists.items():
        say(("bold", f"{title}:"), *([] if entries else ["none found"]))
        for entry in entries:
            say(f"  {entry.file}", ("dim", f"(score {entry.score:.2f}: {entry.reason})"))
    if impact.note:
        say(("dim", impact.note))
